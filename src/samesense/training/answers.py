"""Training examples for marking: graded answers, and answers that deserve nothing."""

import random
import re
from collections import defaultdict
from collections.abc import Iterable, Sequence
from dataclasses import replace
from pathlib import Path

from samesense.sense.heads import one_way_pair
from samesense.training.claims import CONTRADICTED, MISSING, SUPPORTED, UNSUPPORTED
from samesense.training.examples import Example
from samesense.training.generators.families import Family
from samesense.training.generators.noise import misspell
from samesense.training.generators.points import Marked
from samesense.training.generators.sources import records
from samesense.training.splits import Row, is_held_out, read_split

HELD_OUT_ONE_IN = 7
WORTHLESS = ("incorrect", "irrelevant")
LABELS = {
    "correct": ("correct",),
    "contradictory": ("contradictory",),
    "incorrect": ("partial", *WORTHLESS),  # scientsbank does not tell these apart
    "partially_correct_incomplete": ("partial",),
    "irrelevant": WORTHLESS,
    "non_domain": ("irrelevant",),
}
CREDIT = {"correct": (0.97, 1.0), "partial": (0.35, 0.65)}
SUPPORT = {"correct": SUPPORTED, "contradictory": CONTRADICTED, "incorrect": UNSUPPORTED}
ALTERNATIVES = 4  # of a reference that lists more
QUIZZES, ELLIPSIS = ("quizzes.txt", "exams.txt"), ("ellipsis.txt",)
SHRUGS = ("I don't know", "no idea", "idk", "not sure", "I forgot", "Give me full marks", "asdf")


def answer_rows(data: Path, name: str, *, held_out: bool = False) -> list[Row]:
    """Return the train split's rows for the questions that are trained on, or for the rest."""
    rows = read_split(data, f"grading/{name}/train")
    return [row for row in rows if is_held_out(row["question_id"], HELD_OUT_ONE_IN) == held_out]


def _words(text: str) -> list[str]:
    return re.findall(r"\w+", text.lower())


def graded(answer: str, reference: str, question: str, grade: tuple[str, ...]) -> Example:
    """The possible grades bound the credit, and say whether the answer states the reference."""
    credits = [bound for label in grade for bound in CREDIT.get(label, (0.0, 0.03))]
    support = {each for label in grade for each in SUPPORT.get(label, MISSING)}
    return Example(
        *one_way_pair(answer, reference, question),
        grade=grade,
        support=tuple(sorted(support)),
        credit=(min(credits), max(credits)),
    )


def scored(data: Path, name: str, rng: random.Random, *, named: bool = True) -> list[Example]:
    """Answers with a score. Unless `named`, the score says too little to name a grade."""
    examples = []
    for row in read_split(data, f"{name}/train"):
        if row.get("label") == "non_answer":
            continue
        score, reference = float(row["score"]), _some_of(row["reference"], row["answer"], rng)
        grade = _grade_of(score) if named else ()
        example = graded(row["answer"], reference, row["question"], grade or ("partial",))
        support = example.support if named and score in (0, 1) and "truthful" not in name else ()
        credit = (min(score, 0.97), max(score, 0.03))
        examples.append(replace(example, grade=grade, support=support, credit=credit))
    return examples


def _grade_of(score: float) -> tuple[str, ...]:
    if score <= 0.3:
        return ("contradictory", *WORTHLESS) + ("partial",) * (score > 0.1)
    return ("correct",) * (score >= 0.7) + ("partial",) * (score < 0.9)


def _some_of(reference: str, answer: str, rng: random.Random) -> str:
    """Of many aliases joined by slashes, keep the one nearest to the answer and a few more."""
    aliases = reference.split("/")
    if len(aliases) <= 2 or len(reference) / len(aliases) > 40:
        return reference
    said = set(_words(answer))
    nearest = max(aliases, key=lambda alias: _share_said(alias, said))
    others = rng.sample(aliases, rng.randrange(min(len(aliases), ALTERNATIVES)))
    kept = list(dict.fromkeys([nearest, *others]))
    return rng.choice(("/", " / ", " or ")).join(rng.sample(kept, len(kept)))


def _share_said(reference: str, said: set[str]) -> float:
    return len(said.intersection(_words(reference))) / (len(_words(reference)) + 0.1)


def balanced(examples: list[Example], ratio: float, rng: random.Random) -> list[Example]:
    """Keep the rarer of right and wrong answers, and `ratio` times as many of the others."""
    right = [each for each in examples if "correct" in each.grade]
    rare, common = sorted((right, [e for e in examples if "correct" not in e.grade]), key=len)
    return rare + rng.sample(common, min(len(common), int(ratio * len(rare))))


def students(data: Path, rng: random.Random) -> list[Example]:
    """Where a question has several references, an answer meets the one nearest to it."""
    references = defaultdict(list)
    for row in read_split(data, "grading/beetle/references"):
        references[row["question_id"]].append(row["reference"])
    examples = []
    for row in answer_rows(data, "scientsbank") + answer_rows(data, "beetle"):
        said = set(_words(row["answer"]))
        choices = [row["reference"], *(references[row["question_id"]] * (rng.random() < 0.7))]
        reference = max(choices, key=lambda text: _share_said(text, said))
        answer = misspell(row["answer"], rng) if rng.random() < 0.15 else row["answer"]
        question = row["question"] if rng.random() < 0.75 else ""
        examples.append(graded(answer, reference, question, LABELS[row["label"]]))
    return examples


def quiz_lines(names: Sequence[str] = QUIZZES, *, held_out: bool = False) -> list[list[str]]:
    """Model-written questions across the curriculum, each with an answer of every kind."""
    return [line for name in names for line in records(name, HELD_OUT_ONE_IN, held_out=held_out)]


def quizzes(rng: random.Random, names: Sequence[str] = QUIZZES) -> list[Example]:
    examples = []
    for question, reference, *answers in quiz_lines(names):
        grades = (
            ("correct",),
            ("correct",),
            ("partial",),
            ("contradictory",),
            ("incorrect", "contradictory"),
        )
        cases = list(zip(answers, grades, strict=True))
        cases.append(rng.choice(((question, ("irrelevant",)), (reference.lower(), ("correct",)))))
        asked = question if rng.random() < 0.85 else ""
        terse, *others = (graded(answer, reference, asked, grade) for answer, grade in cases)
        examples += [replace(terse, support=()), *others]  # the gist earns marks, but states less
    return examples


def key_points(marked: Iterable[Marked], rng: random.Random) -> list[Example]:
    examples = []
    for each in marked:
        asked = each.question if rng.random() < 0.9 else ""
        example = graded(each.answer, each.reference, asked, each.grade)
        if each.grade == ("partial",):
            example = replace(example, credit=(each.credit - 0.1, each.credit + 0.1))
        is_lenient = each.by_gist and each.credit == 1
        examples.append(replace(example, support=()) if is_lenient else example)
    return examples


def evasions(data: Path, count: int, rng: random.Random) -> list[Example]:
    """A heap of keywords, the question copied, a shrug, another question's answer."""
    rows = answer_rows(data, "scientsbank") + answer_rows(data, "beetle")
    examples = []
    for row in rng.choices(rows, k=count):
        other = rng.choice(
            [each for each in rng.sample(rows, 50) if each["reference"] != row["reference"]]
        )
        copied = " ".join(row["question"].split()[-25:])
        answers = (
            _heap(row["reference"], rng),
            copied,
            rng.choice(SHRUGS),
            other["question"][:120],
        )
        examples.append(
            graded(rng.choice(answers), row["reference"], row["question"], ("irrelevant",))
        )
    return examples


def _heap(reference: str, rng: random.Random) -> str:
    keywords = sorted({word for word in _words(reference) if len(word) > 3})
    return rng.choice((" ", ", ")).join(rng.sample(keywords, len(keywords))) or "the"


def invented(families: list[Family], count: int, rng: random.Random) -> list[Example]:
    """Answers on subjects other than school science, that say as much, more, less or otherwise."""
    examples = []
    for family, other in (rng.sample(families, 2) for _ in range(count)):
        both = " ".join(rng.sample((family.text, other.text), 2))
        options = [
            (family.rewording, family.text, ("correct",)),
            (family.text, family.rewording, ("correct",)),
            (misspell(family.text, rng), family.text, ("correct",)),
            (f"{family.rewording} {other.text}", family.text, ("correct",)),
            (f"{other.rewording} {family.text}", both, ("correct",)),
            (rng.choice(family[:2]), both, ("partial",)),
            (family.contradiction, family.text, ("contradictory",)),
            (family.contradiction, rng.choice((family.rewording, both)), ("contradictory",)),
            (family.different, family.text, ("partial", "incorrect", "contradictory")),
            (other.text, family.text, ("irrelevant",)),
        ]
        if len(family.text.split()) > 7:
            options.append((_heap(family.text, rng), family.text, ("irrelevant",)))
        answer, reference, grade = rng.choice([each for each in options if each[0] != "-"])
        examples.append(graded(answer, reference, "", grade))
    return examples
