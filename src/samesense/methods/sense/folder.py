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


def read_settings(folder: Path) -> ModelSettings:
    missing = [name for name in (SETTINGS, ADAPTER, RULES) if not (folder / name).is_file()]
    if missing:
        raise SamesenseError(
            f"{folder} has no {missing[0]}. Give a whole folder that `samesense train` wrote. "
            "A folder of embedding weights goes to `--method cosine --encoder`.",
            code="no-model",
        )
    try:
        stored = json.loads((folder / SETTINGS).read_bytes())
        if stored["format"] != FORMAT:
            raise SamesenseError(
                f"{folder} has format {stored['format']!r}, and this samesense reads format "
                f"{FORMAT}. Upgrade samesense.",
                code="newer-format",
            )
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
