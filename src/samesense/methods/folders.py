"""What every method's model folder has: a settings file that names the format and the method."""

import json
import math
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from dataclasses import asdict, fields
from pathlib import Path
from typing import Any, TypeVar

from samesense.errors import SamesenseError
from samesense.methods import TRAINABLE

FORMAT = 1
SETTINGS, ADAPTER = "samesense.json", "adapter.safetensors"

Stored = TypeVar("Stored")


def settings_json(method: str, settings: Any) -> str:
    return json.dumps({"format": FORMAT, "method": method, **asdict(settings)}, indent=2) + "\n"


def method_in(folder: Path) -> str:
    require(folder, [SETTINGS])
    with _reading(folder) as stored:
        for key, known in (("format", (FORMAT,)), ("method", TRAINABLE)):
            if stored[key] not in known:
                raise SamesenseError(
                    f"{folder} has the {key} {stored[key]!r}, and this samesense reads "
                    f"{' or '.join(map(repr, known))}. Upgrade samesense.",
                    code="newer-format",
                )
        return str(stored["method"])


def read_folder(folder: Path, method: str, kind: type[Stored], files: Iterable[str]) -> Stored:
    """Return the settings as `kind`, a dataclass of texts, numbers and flags."""
    if (found := method_in(folder)) != method:
        raise SamesenseError(
            f"{folder} holds a model for {found}, not {method}. Load it without a method.",
            code="no-model",
        )
    require(folder, files)
    with _reading(folder) as stored:
        values = {}
        for field in fields(kind):  # type: ignore[arg-type]
            values[field.name] = value = stored[field.name]
            if not (math.isfinite(value) if field.type is float else type(value) is field.type):
                raise ValueError(f"{field.name} is {value!r}")
        return kind(**values)


def require(folder: Path, files: Iterable[str]) -> None:
    for name in files:
        if not (folder / name).is_file():
            raise SamesenseError(
                f"{folder} has no {name}. Give a whole folder that `samesense train` wrote. "
                "A folder of embedding weights goes to `--method cosine --encoder`.",
                code="no-model",
            )


@contextmanager
def _reading(folder: Path) -> Iterator[Any]:
    try:
        yield json.loads((folder / SETTINGS).read_bytes())
    except (OSError, ValueError, KeyError, TypeError, OverflowError, RecursionError) as error:
        raise SamesenseError(
            f"{folder / SETTINGS} is damaged ({type(error).__name__}: {error}). Restore it, or "
            "run `samesense train` again.",
            code="damaged-model",
        ) from error
