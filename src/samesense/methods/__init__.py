"""The built-in methods by name. Each is imported when it is first asked for."""

import inspect
import os
from pathlib import Path
from typing import TYPE_CHECKING, Any, NamedTuple

from samesense.errors import SamesenseError
from samesense.methods.folders import method_in

if TYPE_CHECKING:
    from samesense.methods.base import BaseMethod

_MODELS = Path(__file__).parents[1] / "sense" / "models"


class Entry(NamedTuple):
    """Classes and functions are named as `module:attribute`, under samesense."""

    method: str
    train: str | None = None
    model: Path | None = None  # the folder, where it is not the method's own default
    one_way: str | None = None  # the entry that stands in for marking and checking
    learns_grades: bool = False  # where a table has labels too

    def method_class(self) -> "type[BaseMethod]":
        import pkgutil

        found: type[BaseMethod] = pkgutil.resolve_name(f"samesense.{self.method}")
        return found

    def options(self) -> list[str]:
        """Return the keyword arguments of the method's constructor."""
        names = inspect.signature(self.method_class()).parameters
        return [name for name in names if name != "model"]

    def open(self, options: dict[str, Any]) -> "BaseMethod":
        return self.method_class()(**options, **({"model": self.model} if self.model else {}))


_SENSE = Entry("sense:Sense", "training.custom:train_on")
MULTILINGUAL = "sense-multilingual"
METHODS = {
    "sense": _SENSE._replace(model=_MODELS / "small", one_way="sense-large"),
    "sense-small": _SENSE._replace(model=_MODELS / "small"),
    "sense-large": _SENSE._replace(model=_MODELS / "large"),
    MULTILINGUAL: _SENSE._replace(model=_MODELS / "multilingual"),
    "cosine": Entry("methods.cosine:Cosine"),
    "mcesta": Entry("papers.mcesta.method:Mcesta", "papers.mcesta.training:train_on"),
    "mnet": Entry("papers.mnet.method:Mnet"),
    "nas": Entry("papers.nas.method:Nas", "papers.nas.training:train_on", learns_grades=True),
}
DEFAULT = "sense"
TRAINABLE = [name for name, entry in METHODS.items() if entry.train]


def find_method(method: str | os.PathLike[str]) -> tuple[str, Entry]:
    """Return the name and the entry that a method's name or a model folder stands for."""
    if isinstance(method, str) and method in METHODS:
        return method, METHODS[method]
    folder = Path(method).expanduser()
    if not folder.is_dir():
        raise SamesenseError(
            f"{os.fspath(method)!r} is neither a method nor a model folder. Use "
            f"{', '.join(METHODS)}, or a folder that `samesense train` wrote.",
            code="unknown-method",
        )
    name = method_in(folder, known=TRAINABLE)
    return name, METHODS[name]._replace(model=folder, one_way=None)
