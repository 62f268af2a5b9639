"""What the shipped models are trained on, and how often they see each source."""

import logging
import math
import random
from collections.abc import Callable, Iterable
from pathlib import Path

from samesense.sense.heads import one_way_pair
from samesense.training import answers, claims, public, teachers, unlabelled
from samesense.training.examples import Example
from samesense.training.generators.dressing import dressed, smuggled
from samesense.training.generators.edits import from_edits
from samesense.training.generators.families import (
    EVERYDAY,
    PLAIN,
    from_families,
    in_company,
    read_families,
)
from samesense.training.generators.noise import roughened
from samesense.training.generators.points import marked_answers
from samesense.training.generators.templates import from_templates
from samesense.training.generators.terse import terse_examples
from samesense.training.splits import read_split

ROUGH_SHARE = 0.08
ONE_WAY_SHARE = 0.3  # kept for the small model, whose main job is comparing
LONGEST = 700  # characters a pair; the few above it cost more than they teach

# No example shares a text with these. For answers, the text is the answer with its question.
REPORTED_PAIRS = (
    *(f"pairs/{name}/test" for name in ("stsb", "qqp", "paws", "cannot", "medical_questions")),
    *(f"pairs/{name}/test" for name in ("parade", "apt", "abt_buy", "semantoneg", "mrpc", "sick")),
    *("intents/banking77/test_pairs", "cases/everyday", "cases/pairs", "cases/symbols"),
)
REPORTED_ANSWERS = (
    *(f"grading/{name}/test_ua" for name in ("scientsbank", "beetle", "saf", "asap_sas")),
    *("answers/evouna/test_uq", "grading/powergrading/all", "cases/answers"),
)

# A name, how many passes are made over it (a half is half of its examples), and one pass.
Source = tuple[str, float, Callable[[], list[Example]]]

log = logging.getLogger(__name__)


def training_mix(
    data: Path, work: Path, times: float = 1, teacher: Path | None = None
) -> list[Example]:
    """Return the examples in training order. Each source's passes are spread over the run.

    `times` multiplies the passes. A teacher labels every example, and unlabelled pairs too.
    """
    rng, reserved = random.Random(0), reported_texts(data)
    sources = english_sources(data, work, rng)
    extra = _unlabelled(data, work, rng) if teacher else []
    examples = in_order(spread(sources, times, reserved, rng) + spread(extra, 1, reserved, rng))
    if teacher:
        examples = [x for x in examples if not x.is_one_way or rng.random() < ONE_WAY_SHARE]
        examples = teachers.taught(examples, teacher, work)
    return [varied(each, rng) for each in examples]


def spread(
    sources: list[Source],
    times: float,
    reserved: set[str],
    rng: random.Random,
    longest: int = LONGEST,
) -> list[tuple[float, Example]]:
    """Give each example its moment in the run, from 0 to 1."""
    timed: list[tuple[float, Example]] = []
    for name, share, source in sources:
        before, passes = len(timed), share * times
        for number in range(math.ceil(passes)):
            usable = (each for each in source() if len(each.a) + len(each.b) <= longest)
            placed = (((number + rng.random()) / passes, e) for e in unlike(reserved, usable))
            timed += (item for item in placed if item[0] < 1)
        log.info("%s: %d examples", name, len(timed) - before)
    return timed


def in_order(timed: list[tuple[float, Example]]) -> list[Example]:
    return [each for _, each in sorted(timed, key=lambda item: item[0])]


def english_sources(
    data: Path, work: Path, rng: random.Random, *, with_paws: bool = True
) -> list[Source]:
    stsb, cannot = public.stsb(data, work), public.cannot(data, work)
    paws = public.paws(data) if with_paws else []
    qqp, medical = public.duplicates(data, "qqp"), public.duplicates(data, "medical_questions")
    apt, negated = public.duplicates(data, "apt", conflict=None), public.cannot_sources(data)
    mnli = public.inference(data, "mnli/dev_matched", "mnli/dev_mismatched")
    scoped = public.inference(data, "scone/train", "monli/train")
    captions = public.inference(data, "snli_counterfactual/train")
    plain, everyday = read_families(*PLAIN), read_families(*EVERYDAY)
    statements = read_families("statements.txt", "logic.txt")
    denied = [family for family in statements if family.contradiction != "-"]
    natural = [each.a for each in stsb + cannot + qqp[:5000] + medical if len(each.a) < 130]
    short = [family for family in plain if len(family.text) < 70]
    bare = from_families(short, rng) + [each for each in qqp[:3000] if len(each.a) < 70]
    decided = [e for e in paws + apt + cannot if e.same == 1 or e.conflict] + paws[::2]

    def scored(name: str, named: bool = True) -> list[Example]:
        return answers.scored(data, name, rng, named=named)

    return [
        ("qqp", 1, lambda: qqp),
        ("stsb", 3.5, lambda: stsb),
        ("paws", 2.5, lambda: paws),
        ("cannot", 1.3, lambda: cannot),
        ("cannot_sources", 0.15, lambda: negated),
        ("medical_questions", 3, lambda: medical),
        ("parade", 0.7, lambda: public.parade(data)),
        ("apt", 0.7, lambda: apt),
        ("abt_buy", 1, lambda: public.products(data, rng)),
        ("answer_similarity", 0.7, lambda: public.short_answers(data)),
        ("banking77", 1, lambda: public.banking(data, work, rng)),
        ("clinc150", 0.3, lambda: public.clinc(data, work, rng)),
        ("snli_counterfactual", 0.12, lambda: captions),
        ("mnli", 0.4, lambda: mnli),
        ("mnli, as claims", 0.8, lambda: claims.from_inference(mnli)),
        ("scone and monli", 0.1, lambda: scoped),
        ("scientsbank and beetle", 1.5, lambda: answers.students(data, rng)),
        ("evouna", 0.85, lambda: answers.balanced(scored("answers/evouna"), 1.4, rng)),
        ("college_recall", 0.6, lambda: answers.balanced(scored("grading/college_recall"), 1, rng)),
        ("truthfulqa", 0.25, lambda: answers.balanced(scored("answers/truthfulqa"), 1, rng)),
        ("kpqa", 1, lambda: scored("answers/kpqa")),
        ("selfcode", 0.7, lambda: scored("grading/selfcode", named=False)),
        ("nn_exam", 1, lambda: scored("grading/nn_exam")),
        ("saf", 1, lambda: scored("grading/saf")),
        ("asap_sas", 0.15, lambda: scored("grading/asap_sas", named=False)),
        ("pairs, as claims", 1, lambda: claims.among_others(decided, 1400, rng)),
        ("generated: plain", 1, lambda: from_families(plain, rng)),
        ("generated: everyday", 1, lambda: from_families(everyday, rng)),
        ("generated: in company", 1, lambda: in_company(short, 600, rng)),
        ("generated: dressed", 1, lambda: dressed(bare, 2600, rng)),
        ("generated: templates", 1, lambda: from_templates(4500, rng)),
        ("generated: edits", 1, lambda: from_edits(natural, 2400, rng)),
        ("generated: quizzes", 2, lambda: answers.quizzes(rng)),
        ("generated: ellipsis", 2.5, lambda: answers.quizzes(rng, answers.ELLIPSIS)),
        ("generated: evasions", 1, lambda: answers.evasions(data, 400, rng)),
        ("generated: answers", 1, lambda: answers.invented(statements, 900, rng)),
        ("generated: replies", 2, lambda: claims.replies(rng)),
        ("generated: summaries", 1.5, claims.summaries),
        ("generated: statements", 1, lambda: claims.from_statements(statements, 1000, rng)),
        ("generated: extracts", 1, lambda: claims.extracts(data, 900, rng)),
        ("generated: terse", 1, lambda: terse_examples(denied, 2000, rng)),
        ("generated: details", 1, lambda: claims.details(denied, natural, 1500, rng)),
        ("generated: key points", 4, lambda: answers.key_points(marked_answers(rng), rng)),
        ("generated: chatty", 1, lambda: claims.chatty(data, 1000, rng)),
        ("generated: smuggled", 1, lambda: smuggled(short, 1500, rng)),
    ]


def _unlabelled(data: Path, work: Path, rng: random.Random) -> list[Source]:
    medical, stsb = public.duplicates(data, "medical_questions"), public.stsb(data, work)
    qqp, paws = public.duplicates(data, "qqp"), public.paws(data)
    clinc = [Example(*pair) for pair, _ in public.requests(data, "clinc150", work, rng)]
    families = read_families()
    alike = [each for each in medical * 6 + stsb + paws + qqp[:9000] if (each.same or 0) > 0.5]

    def near(examples: list[Example], count: int) -> Callable[[], list[Example]]:
        return lambda: unlabelled.neighbours(examples, count, work, rng)

    return [
        ("near qqp", 1, near(qqp, 22000)),
        ("near medical_questions", 1, near(medical, 5000)),
        ("near stsb", 1, near(stsb, 9000)),
        ("near banking77", 1, near(public.banking(data, work, rng), 8000)),
        ("near clinc150", 1, near(clinc, 5000)),
        ("near parade", 1, near(public.parade(data), 3000)),
        ("near generated", 1, near(from_families(families, rng), 4000)),
        ("within families", 0.6, lambda: unlabelled.within_families(families)),
        ("perturbed", 1, lambda: unlabelled.perturbed(alike, 18000, rng)),
    ]


def reported_texts(data: Path) -> set[str]:
    pairs = (row for name in REPORTED_PAIRS for row in read_split(data, name))
    graded = (row for name in REPORTED_ANSWERS for row in read_split(data, name))
    texts = [row[side] for row in pairs for side in ("text_a", "text_b")]
    texts += (one_way_pair(row["answer"], "", row["question"])[0] for row in graded)
    return set(map(letters, texts))


def unlike(reserved: set[str], examples: Iterable[Example]) -> list[Example]:
    """Drop any example that holds a text whose letters are among these."""
    return [
        each
        for each in examples
        if reserved.isdisjoint(map(letters, (each.a, each.a.removeprefix("Answer: "), each.b)))
    ]


def letters(text: str) -> str:
    return "".join(filter(str.isalnum, text.casefold()))


def varied(example: Example, rng: random.Random) -> Example:
    if example.is_directional:
        return example
    if rng.random() < ROUGH_SHARE:
        example = roughened(example, rng)
    return example.swapped() if rng.random() < 0.5 else example
