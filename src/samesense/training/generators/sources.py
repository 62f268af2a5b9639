"""The generators' data files."""

from importlib.resources import files


def data_text(name: str) -> str:
    """Return a data file without its comments."""
    text = (files("samesense.training.generators") / "data" / name).read_text("utf-8")
    return "\n".join(line for line in text.splitlines() if not line.startswith("#")).strip()
