"""The multilingual model's own examples: other languages, and pairs across two of them."""

import random
import re
from collections import defaultdict
from collections.abc import Iterator
from dataclasses import replace
from functools import partial
from pathlib import Path

from samesense.results import Pair, Verdict
from samesense.sense.heads import one_way_pair
from samesense.text import read
from samesense.text.normalise import normalise_pair
from samesense.training import answers, claims, marking, public, teachers
from samesense.training.examples import Example, duplicate, labelled
from samesense.training.fitting import family_pairs, with_gold, with_sameness
from samesense.training.generators.desks import desk_pairs
from samesense.training.generators.families import HELD_OUT, Family, from_families
from samesense.training.generators.points import scheme_answers
from samesense.training.generators.sources import records
from samesense.training.mix import (
    Source,
    english_sources,
    in_order,
    letters,
    reported_texts,
    spread,
    varied,
)
from samesense.training.splits import Row, is_held_out, read_split

ENGLISH_SHARE = 0.4  # of the English mix's passes
KEPT_WHOLE = ("qqp",)  # its pairs are short, and only Chinese has real duplicates of its own
FAMILIES, QUIZZES, REPLIES = (f"languages/{x}.txt" for x in ("families", "quizzes", "replies"))
ANSWERS = ("saf_de", "ar_asag", "id_essay", "zh_logistics")
# Three of those sets have scores and no grades, so only the credit head learnt their part marks.
MARKING_FEATURES = marking.FEATURES | {"worth": ("credit", "cosine", "wrong value")}
REPORTED_PAIRS = ("stsb_multi", "jsts", "assin", "lcqmc", "negation_minpairs")
# Of each language's rows, which translate one file in one order.
PAWSX = {"train": (0, 0.75), "dev": (0.75, 0.8), "test": (0.8, 1)}
VERDICTS: tuple[Verdict, ...] = ("same", "contradiction", "different")
LONGEST = 1000  # characters a pair: saf_de's references alone have several hundred
# Negations that leave a sentence whole when they are cut. French loses its "ne" too.
_REMOVABLE = {"nicht": "", "kein": "ein", "keine": "eine", "keinen": "einen", "not": ""}
_REMOVABLE |= dict.fromkeys(("no", "não", "pas", "不"), "")
_FRENCH_PARTICLE = re.compile(r"\bn(?:e |['’])(?=(?:\S+ ){1,3}$)")


def multilingual_mix(data: Path, work: Path, times: float, teacher: Path | None) -> list[Example]:
    """The teacher reads only English, so it labels that, and translations of it.

    paws/dev is left out, since pawsx is its translation.
    """
    rng, reserved = random.Random(0), reported_texts(data) | _reported(data)
    sources = [
        (name, passes if name in KEPT_WHOLE else passes * ENGLISH_SHARE, source)
        for name, passes, source in english_sources(data, work, rng, with_paws=False)
    ]
    timed = spread(sources, times, reserved, rng)
    stsb = public.stsb(data, work)
    if teacher:
        moments, examples = zip(*timed, strict=True)
        timed = list(zip(moments, teachers.taught(examples, teacher, work), strict=True))
        stsb = teachers.taught(stsb, teacher, work)
    timed += spread(_sources(data, stsb, reserved, rng), times, reserved, rng, LONGEST)
    return [varied(each, rng) for each in in_order(timed)]


def _sources(
    data: Path, stsb: list[Example], reserved: set[str], rng: random.Random
) -> list[Source]:
    similar = [
        [english, *(_worded(english, row) for row in rows)]
        for number, rows in translations(read_split(data, "pairs/stsb_multi/train")).items()
        # Nor is a translation of a reported text trained on.
        if reserved.isdisjoint(map(letters, ((english := stsb[int(number)]).a, english.b)))
    ]
    xnli = read_split(data, "pairs/xnli/dev")
    inferred = [[*map(public.inferred, rows)] for rows in translations(xnli).values()]
    inference = [each for versions in inferred for each in versions]
    short = [(row["text_b"], row["language"]) for row in xnli]
    families = written_families()
    denied = [family for family in families if family.contradiction != "-"]

    def scored(name: str) -> list[Example]:
        return answers.scored(data, f"grading/{name}", rng, named=name == "saf_de")

    return [
        ("stsb_multi", 0.7, lambda: [each for versions in similar for each in versions[1:]]),
        ("stsb_multi, across", 1.5, lambda: [_across(each, rng) for each in similar]),
        ("jsts", 0.25, lambda: _rated(data, "jsts", 0)),
        ("assin", 0.6, lambda: _rated(data, "assin", 1)),
        ("lcqmc", 1.5, lambda: _duplicates(lcqmc(data, held_out=False))),
        ("pawsx", 1.5, lambda: [*map(public.scrambled, pawsx(data, "train"))]),
        ("xnli", 0.08, lambda: inference),
        ("xnli, across", 0.6, lambda: [_across(each, rng) for each in inferred]),
        ("xnli, as claims", 0.08, lambda: claims.from_inference(inference)),
        *((name, 2.0, partial(scored, name)) for name in ANSWERS),
        ("generated: translations", 0.5, lambda: [_translated(x, rng) for x in similar + inferred]),
        ("generated: negations", 1, lambda: [*without_negations(short)]),
        ("generated: families", 2, lambda: from_families([*families], rng)),
        ("generated: families, across", 0.7, lambda: _against_english(families, rng)),
        ("generated: quizzes", 2, lambda: answers.quizzes(rng, [QUIZZES])),
        ("generated: answers", 1, lambda: answers.invented(denied, 1200, rng)),
        ("generated: replies", 2, lambda: claims.replies(rng, REPLIES)),
        ("generated: mark schemes", 16, lambda: answers.key_points(scheme_answers(rng), rng)),
        ("generated: help desks", 2, lambda: [*desk_pairs(rng)]),
    ]


def written_families(*, held_out: bool = False) -> dict[Family, str]:
    """Return each model-written family in another language, with its text in English."""
    return {Family(*x[:4]): x[4] for x in records(FAMILIES, HELD_OUT, held_out=held_out)}


def _against_english(families: dict[Family, str], rng: random.Random) -> list[Example]:
    return [
        labelled(*normalise_pair(english, other), verdict)
        for family, english in families.items()
        for other, verdict in zip((rng.choice(family[:2]), *family[2:]), VERDICTS, strict=True)
        if other != "-"
    ]


def translations(rows: list[Row]) -> dict[str, list[Row]]:
    by_pair = defaultdict(list)
    for row in rows:
        by_pair[row["pair_id"]].append(row)
    return by_pair


def pawsx(data: Path, split: str) -> list[Row]:
    by_language = defaultdict(list)
    for row in read_split(data, "pairs/pawsx/dev"):
        by_language[row["language"]].append(row)
    start, end = PAWSX[split]
    return [
        row
        for rows in by_language.values()
        for row in rows[round(start * len(rows)) : round(end * len(rows))]
    ]


def lcqmc(data: Path, *, held_out: bool) -> list[Row]:
    rows = read_split(data, "pairs/lcqmc/dev")
    return [row for row in rows if is_held_out(row["text_a"], one_in=10) == held_out]


def _worded(example: Example, row: Row) -> Example:
    a, b = public.pair_of(row)
    return replace(example, a=a, b=b)


def _across(versions: list[Example], rng: random.Random) -> Example:
    """One text from each of two translations of a pair."""
    first, second = rng.sample(versions, 2)
    return replace(first, b=second.b)


def _translated(versions: list[Example], rng: random.Random) -> Example:
    first, second = rng.sample(versions, 2)
    return labelled(first.b, second.b, "same")


def _duplicates(rows: list[Row]) -> list[Example]:
    return [duplicate(*public.pair_of(row), float(row["label"])) for row in rows]


def _rated(data: Path, name: str, lowest: int) -> list[Example]:
    """Only a rating that is far from the middle says whether two texts are the same."""
    examples = []
    for row in read_split(data, f"pairs/{name}/train"):
        score = (float(row["score"]) - lowest) / (5 - lowest)
        is_same = row["label"] == "paraphrase" if "label" in row else score >= 0.92
        same = 0.95 if is_same else 0 if score < 0.7 else None
        conflict = 0 if score >= 0.7 or score <= 0.2 else None
        examples.append(Example(*public.pair_of(row), same, conflict, (score, score)))
    return examples


def without_negations(texts: list[tuple[str, str]]) -> Iterator[Example]:
    """Pair each text that has one plain negation with its form without. Each names its language."""
    for text, language in texts:
        reading = read(text)
        if reading.language != language or len(reading.negations) != 1 or text[-1] in "?？":
            continue
        cue = reading.negations[0]
        word = text[cue.start : cue.end]
        if word in _REMOVABLE and (word, language) != ("no", "en"):
            before = text[: cue.start]
            before = _FRENCH_PARTICLE.sub("", before) if language == "fr" else before
            stated = before + _REMOVABLE[word] + text[cue.end :]
            yield labelled(*normalise_pair(text, stated), "contradiction")


def _reported(data: Path) -> set[str]:
    pairs = [row for name in REPORTED_PAIRS for row in read_split(data, f"pairs/{name}/test")]
    pairs += pawsx(data, "test")
    texts = [row[side] for row in pairs for side in ("text_a", "text_b")]
    graded = (row for name in ANSWERS for row in read_split(data, f"grading/{name}/test_uq"))
    texts += (one_way_pair(row["answer"], "", row["question"])[0] for row in graded)
    return set(map(letters, texts))


def dev_pairs(data: Path) -> dict[str, list[tuple[Pair, float]]]:
    """Return the sets that join those of `fitting.dev_pairs`, or take their place."""
    return {
        "desks": with_sameness([*desk_pairs(random.Random(0), held_out=True)]),
        "written": family_pairs([*written_families(held_out=True)]),
        "paws": with_gold(pawsx(data, "dev")),
        "lcqmc": with_gold(lcqmc(data, held_out=True)),
        "stsb": with_gold(read_split(data, "pairs/stsb_multi/dev")[::7], "score", 5),
    }


def dev_answers(data: Path) -> dict[str, list[marking.Question]]:
    """saf_de has no questions to spare. The others have scores, from which labels are made."""

    def named(row: Row) -> Row:
        score = float(row["score"])
        label = "correct" if score >= 0.8 else "partial" if score > 0.2 else "incorrect"
        return row | {"label": label}

    sets = {name: read_split(data, f"grading/{name}/dev_uq") for name in ANSWERS[1:]}
    found = {name: marking.questions(map(named, rows)) for name, rows in sets.items()}
    quizzes = answers.quiz_lines([*answers.QUIZZES, *answers.ELLIPSIS, QUIZZES], held_out=True)
    rng = random.Random(0)
    schemes = [each for _ in range(6) for each in scheme_answers(rng, held_out=True)]
    return found | {"quizzes": marking.written(quizzes), "schemes": marking.generated(schemes)}
