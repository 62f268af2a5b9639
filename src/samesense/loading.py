"""`load`: from a method's name or a model folder to a `Scorer`."""

import importlib
import inspect
import os
from pathlib import Path
from typing import Any

from samesense.errors import SamesenseError
from samesense.methods import METHODS
from samesense.methods.folders import method_in
from samesense.results import Method
from samesense.scorer import Scorer


def load(method: str | os.PathLike[str] | Method = "sense", **options: Any) -> Scorer:
    """Return a scorer for a method's name, a folder that `train` wrote, or your own `Method`."""
    if not isinstance(method, str | os.PathLike):
        if isinstance(method, type) or not isinstance(method, Method) or options:
            raise SamesenseError(
                "Give load a method's name, a model folder, or (with no options) an object that "
                "has `signature` and `compare(pairs, *, explain)`.",
                code="bad-method",
            )
        return Scorer(method)
    name = method_name(method)
    fixed = {} if name == method else {"model": Path(method).expanduser()}
    if unknown := sorted(options.keys() - set(method_options(name))):
        raise SamesenseError(
            f"The method {name} has no option {unknown[0]!r}. It takes: "
            f"{', '.join(method_options(name))}.",
            code="bad-option",
        )
    return Scorer(_method_class(name)(**fixed, **options))


def method_name(method: str | os.PathLike[str]) -> str:
    """Return the method that a name or a model folder stands for."""
    if isinstance(method, str) and method in METHODS:
        return method
    if not Path(method).expanduser().is_dir():
        raise SamesenseError(
            f"{os.fspath(method)!r} is neither a method nor a model folder. Use "
            f"{', '.join(METHODS)}, or a folder that `samesense train` wrote.",
            code="unknown-method",
        )
    return method_in(Path(method).expanduser())


def method_options(name: str) -> list[str]:
    return [
        option for option in inspect.signature(_method_class(name)).parameters if option != "model"
    ]


def _method_class(name: str) -> Any:
    module, _, attribute = METHODS[name].partition(":")
    return getattr(importlib.import_module(module), attribute)
