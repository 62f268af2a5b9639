"""What the default model is trained on, and how often it sees each source."""

import random
from collections.abc import Callable, Iterable
from pathlib import Path

from samesense.training import answers, public
from samesense.training.examples import Example
from samesense.training.generators.edits import from_edits
from samesense.training.generators.families import from_families, in_company, read_families
from samesense.training.generators.noise import roughened
from samesense.training.generators.templates import from_templates
from samesense.training.splits import Row, read_split

BUDGET = 0.82  # scales every source's passes; this much takes an hour on two cores
ROUGH_SHARE = 0.08
LONGEST = 900  # characters a pair; the few above it cost more than they teach


def training_mix(data: Path, work: Path) -> list[Example]:
    """Return the examples in training order. Each source's passes are spread over the run."""
    rng = random.Random(0)
    stsb, qqp, cannot = public.stsb(data, work), public.qqp(data, work), public.cannot(data, work)
    natural = [each.a for each in stsb + cannot + qqp[:5000] if len(each.a) < 130]
    families, statements = read_families(), read_families("statements.txt", "logic.txt")
    short = [family for family in families if len(family.text) < 70]
    sources: list[tuple[float, Callable[[], list[Example]]]] = [
        (2, lambda: qqp),
        (4, lambda: stsb),
        (1, lambda: public.recombined(data, work)),
        (3, lambda: public.paws(data, work)),
        (2, lambda: cannot),
        (0.5, lambda: public.cannot_sources(data, work)),
        (0.4, lambda: public.inference(data, work)),
        (3, lambda: from_families(families, rng)),
        (1, lambda: in_company(short, 1500, rng)),
        (1, lambda: from_templates(16000, rng)),
        (1, lambda: from_edits(natural, 7000, rng)),
        (3, lambda: answers.students(data, rng)),
        (2, lambda: answers.quizzes(rng)),
        (1, lambda: answers.evasions(data, 700, rng)),
        (1, lambda: answers.invented(statements, 3000, rng)),
    ]
    timed: list[tuple[float, Example]] = []
    for passes, source in sources:
        for number in range(max(1, round(passes))):
            timed += [((number + rng.random()) / passes, example) for example in source()]
    ordered = (each for time, each in sorted(timed, key=lambda item: item[0]) if time < BUDGET)
    fitting = (each for each in ordered if len(each.a) + len(each.b) <= LONGEST)
    return [_varied(each, rng) for each in unlike(read_split(data, "cases/everyday"), fitting)]


def unlike(cases: list[Row], examples: Iterable[Example]) -> list[Example]:
    """Drop any example that holds a text of these cases: a template can make one by chance."""
    reserved = {_letters(row[side]) for row in cases for side in ("text_a", "text_b")}
    return [each for each in examples if reserved.isdisjoint(map(_letters, (each.a, each.b)))]


def _letters(text: str) -> str:
    return "".join(filter(str.isalnum, text.casefold()))


def _varied(example: Example, rng: random.Random) -> Example:
    if example.is_directional:
        return example
    if rng.random() < ROUGH_SHARE:
        example = roughened(example, rng)
    return example.swapped() if rng.random() < 0.5 else example
