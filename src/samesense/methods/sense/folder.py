"""A model folder: an adapter, rules and settings. The shipped model is one too."""

import json
import math
from dataclasses import asdict, dataclass, fields
from pathlib import Path

from samesense.errors import SamesenseError

FORMAT = 1
SHIPPED = Path(__file__).parent / "model"
SETTINGS, ADAPTER, RULES = "samesense.json", "adapter.safetensors", "sense.rules"


@dataclass(frozen=True)
class ModelSettings:
    cross_encoder: str  # name@revision of the model that the adapter changes
    encoder: str
    slope: float  # with the intercept, turns the log-odds of the rules' score into a probability
    intercept: float
    threshold: float
    unsure_within: float  # of the threshold, in log-odds
    cosine_share: float  # of `similarity`; the rest is the cross-encoder's closeness

    def to_json(self) -> str:
        return json.dumps({"format": FORMAT, "method": "sense", **asdict(self)}, indent=2) + "\n"


def _require(folder: Path, name: str) -> None:
    if not (folder / name).is_file():
        raise SamesenseError(
            f"{folder} has no {name}. Give a whole folder that `samesense train` wrote. "
            "A folder of embedding weights goes to `--method cosine --encoder`.",
            code="no-model",
        )


def read_settings(folder: Path) -> ModelSettings:
    _require(folder, SETTINGS)
    try:
        stored = json.loads((folder / SETTINGS).read_bytes())
        for key, ours in (("format", FORMAT), ("method", "sense")):
            if stored[key] != ours:
                raise SamesenseError(
                    f"{folder} has the {key} {stored[key]!r}, and this samesense reads {ours!r}. "
                    "Upgrade samesense.",
                    code="newer-format",
                )
        _require(folder, ADAPTER)
        _require(folder, RULES)
        values = {each.name: stored[each.name] for each in fields(ModelSettings)}
        for name, value in values.items():
            if not (isinstance(value, str) if name.endswith("encoder") else math.isfinite(value)):
                raise ValueError(f"{name} is {value!r}")
        return ModelSettings(**values)
    except (OSError, ValueError, KeyError, TypeError) as error:
        raise SamesenseError(
            f"{folder / SETTINGS} is damaged ({type(error).__name__}: {error}). Restore it, or "
            "run `samesense train` again.",
            code="damaged-model",
        ) from error
