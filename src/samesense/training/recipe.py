"""`python -m samesense.training --data DIR`: train the shipped models again, from their sources."""

import argparse
import logging
import shutil
from collections.abc import Callable
from dataclasses import asdict, dataclass, replace
from pathlib import Path
from tempfile import TemporaryDirectory

from samesense.errors import SamesenseError
from samesense.files import atomic_path
from samesense.fitting.outcome import require_torch, write_tensors
from samesense.methods.base import Calibration
from samesense.runtime import hub
from samesense.runtime.building import read_tokenizer
from samesense.runtime.checkpoint import read_checkpoint, read_tensors
from samesense.sense import Sense, folder, heads
from samesense.text.reading import ANY
from samesense.training import fitting, marking, multilingual
from samesense.training.examples import Example
from samesense.training.mix import training_mix

PRUNING_PAIRS = 4000

log = logging.getLogger("samesense.training")


@dataclass(frozen=True)
class Recipe:
    base: str
    learning_rate: float
    batch_tokens: int
    passes: float = 1  # over the mix
    rank: int = 32
    width: int | None = None  # the feed-forward neurons that a layer keeps, on average
    frozen: int = 4  # sparing the lowest layers saves a fifth of the work
    teacher: str | None = None
    mix: Callable[[Path, Path, float, Path | None], list[Example]] = training_mix
    encoder: str = hub.MINILM
    language: str = "en"
    floors: tuple[float, float] = 0.5, 0.7  # under which lie a tenth and a third of rewordings


RECIPES = {
    "large": Recipe(hub.DEBERTA_BASE, learning_rate=4e-4, batch_tokens=448, passes=1.5),
    "small": Recipe(
        hub.DEBERTA,
        learning_rate=3.5e-4,
        batch_tokens=448,
        passes=1.7,
        rank=64,
        width=704,  # of 1,536
        teacher="large",
    ),
    "multilingual": Recipe(
        hub.MDEBERTA,
        learning_rate=4e-4,
        batch_tokens=448,
        teacher="large",
        mix=multilingual.multilingual_mix,
        encoder=hub.MULTILINGUAL,
        language=ANY,
        floors=(0.3, 0.6),  # a short text can be far from its own translation
    ),
}


def train(
    size: str, data: Path, work: Path, teacher: Path | None = None, start: Path | None = None
) -> Path:
    """Return the model's folder. Each step is skipped, or resumed, if it was begun before."""
    recipe, out = RECIPES[size], work / size
    out.mkdir(parents=True, exist_ok=True)
    if not (out / folder.ADAPTER).exists():
        if recipe.teacher:
            teacher = teacher or train(recipe.teacher, data, work)
        _train_adapter(recipe, data, work, out, teacher if recipe.teacher else None, start)
    if not (out / folder.SETTINGS).exists():
        _calibrate(recipe, data, out)
    return out


def _train_adapter(
    recipe: Recipe, data: Path, work: Path, out: Path, teacher: Path | None, start: Path | None
) -> None:
    require_torch()
    from samesense.training.network import first_adapter
    from samesense.training.pruning import prune
    from samesense.training.trainer import digest, train_adapter

    adapter = read_tensors(start) if start else {}
    if any(x.shape[1] > recipe.rank for name, x in adapter.items() if name.endswith(".down")):
        raise SamesenseError(
            f"{start} has a rank above this size's {recipe.rank}. Start from another adapter.",
            code="bad-option",
        )
    examples = recipe.mix(data, work, recipe.passes, teacher)
    files = hub.find(recipe.base).folder()
    base, tokenizer = read_checkpoint(files), read_tokenizer(files)
    if recipe.width:
        sample = [(each.a, each.b) for each in examples[:PRUNING_PAIRS]]
        pruned = work / f"pruned-{digest(adapter, sample, recipe.width)}.safetensors"
        if not pruned.exists():  # a resumed run needs the very same
            with atomic_path(pruned) as scratch:
                write_tensors(prune(base, adapter, tokenizer, sample, recipe.width), scratch)
        adapter = read_tensors(pruned)
    log.info("Training %s on %d examples", out.name, len(examples))
    adapter = train_adapter(
        base,
        tokenizer,
        first_adapter(base, recipe.rank, recipe.frozen, adapter),
        examples,
        learning_rate=recipe.learning_rate,
        batch_tokens=recipe.batch_tokens,
        checkpoint=work / f"{out.name}.pt",
    )
    with atomic_path(out / folder.ADAPTER) as scratch:
        write_tensors(adapter, scratch)


def _calibrate(recipe: Recipe, data: Path, out: Path) -> None:
    log.info("Fitting the rules and the calibration")
    start = replace(
        folder.read_settings(folder.SMALL),
        cross_encoder=hub.find(recipe.base).address,
        encoder=hub.find(recipe.encoder).address,
        languages=[recipe.language],
        heads=list(heads.ALL),
        candidate_floors=list(recipe.floors),
        marking={},
        checking=Calibration(),
    )
    with TemporaryDirectory() as name:
        draft = Path(name)
        shutil.copy(out / folder.ADAPTER, draft)
        shutil.copy(folder.SMALL / folder.RULES, draft)
        (draft / folder.SETTINGS).write_text(start.to_json(), "utf-8")
        model = Sense(model=draft)
    dev = fitting.dev_pairs(data, out.parent)
    if recipe.language == ANY:
        dev |= multilingual.dev_pairs(data)
    rules, settings = fitting.fit(fitting.measured(model, dev), start)
    settings = replace(settings, checking=fitting.fit_checking(model, data))
    graded, features = marking_dev(model, data)
    settings = replace(settings, marking=asdict(marking.fit_marking(model, graded, features)))
    for file, text in ((folder.RULES, rules), (folder.SETTINGS, settings.to_json())):
        with atomic_path(out / file) as scratch:
            scratch.write_text(text, "utf-8")


def marking_dev(
    model: Sense, data: Path
) -> tuple[dict[str, list[marking.Question]], dict[str, tuple[str, ...]]]:
    """Return the questions that this model's marking is fitted on, and the features."""
    graded = marking.dev_sets(data)
    if ANY in model.languages:
        return graded | multilingual.dev_answers(data), multilingual.MARKING_FEATURES
    return graded, marking.FEATURES


def main() -> None:
    parser = argparse.ArgumentParser(prog="python -m samesense.training", description=__doc__)
    parser.add_argument("--data", type=Path, required=True, metavar="DIR", help="the public sets")
    parser.add_argument(
        "--work",
        type=Path,
        default=Path("samesense-training"),
        metavar="DIR",
        help="holds the teachers' labels, the checkpoints, and a folder for each model",
    )
    parser.add_argument(
        "--size", choices=RECIPES, default="small", help="the others first train large, to teach"
    )
    parser.add_argument("--teacher", type=Path, metavar="DIR", help="a large model to use instead")
    parser.add_argument("--start", type=Path, metavar="FILE", help="an adapter to go on from")
    args = parser.parse_args()
    logging.basicConfig(format="%(asctime)s %(message)s")
    log.setLevel(logging.INFO)
    try:
        log.info("Wrote %s", train(args.size, args.data, args.work, args.teacher, args.start))
    except (SamesenseError, OSError) as error:
        parser.exit(2, f"{error}\n")
