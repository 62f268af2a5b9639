"""The size on disk of the default install, beside sentence-transformers with CPU torch."""

from importlib.metadata import distribution
from pathlib import Path

from packaging.requirements import Requirement
from packaging.utils import canonicalize_name

import samesense


def needed(name, extras, found):
    for each in map(Requirement, distribution(name).requires or ()):
        wanted = not each.marker or any(each.marker.evaluate({"extra": x}) for x in ("", *extras))
        if wanted and (key := (canonicalize_name(each.name), *each.extras)) not in found:
            found.add(key)
            needed(each.name, each.extras, found)
    return {canonicalize_name(name)} | {key[0] for key in found}


def megabytes(name, *extras):
    """Bytecode is left out, since not every installer writes it."""
    files = {x.locate() for each in needed(name, extras, set()) for x in distribution(each).files}
    if name == "samesense":  # an editable install lists none of its own
        files |= set(Path(samesense.__file__).parent.rglob("*"))
    return sum(x.stat().st_size for x in files if x.is_file() and x.suffix != ".pyc") / 1e6


if any(name.startswith("nvidia") for name in needed("torch", (), set())):
    raise SystemExit("This torch is built for CUDA. Install the CPU build to compare with.")
theirs = megabytes("sentence-transformers")
print(f"sentence-transformers: {theirs:,.0f} MB")
for extras in ((), ("parquet",)):
    ours = megabytes("samesense", *extras)
    print(f"{' with '.join(('samesense', *extras))}: {ours:,.0f} MB, {ours / theirs:.0%} of that")
