"""Examples for the one-way head: does this text state that claim?"""

import random
import re
from collections.abc import Sequence
from pathlib import Path

from samesense.sense.heads import one_way_pair
from samesense.training.examples import Example
from samesense.training.generators.dressing import as_a_reply, wrapped
from samesense.training.generators.families import Family
from samesense.training.generators.sources import records
from samesense.training.splits import read_split

SUPPORTED, CONTRADICTED, MISSING = ("supported",), ("contradicted",), ("missing",)
UNSUPPORTED = CONTRADICTED + MISSING
_OF_INFERENCE = {"entailment": SUPPORTED, "contradiction": CONTRADICTED, "neutral": MISSING}
_OF_REPLIES = (SUPPORTED, SUPPORTED, CONTRADICTED, MISSING)
_SENTENCE = re.compile(r"(?<=[a-z0-9)\"]{2}\.) (?=[A-Z])")
_NAME = re.compile(r"(?<=[a-z,] )[A-Z][a-z]+(?: [A-Z][a-z]+)*|\b\d+\b")
_JOINT = re.compile(r" (?=(?:was|were|is|are|has|had|in|by|on|after|with) )")
_DETAIL = re.compile(
    r"((?:\w+ ){1,4}(?:is|are|was|were) (?:\w+ing|\w+ed)(?: \w+){0,3}?) "
    r"(?:in|at|on|near|after|during|because) [\w ]+\."
)
_CONDITION = re.compile(r"\b(not|no|never|only|if|unless|nobody|none|few)\b", re.IGNORECASE)
_FRAMES = ("{}", "It's {}", "That would be {}", "The answer is {}", "It's {}, as it happens")
_ASIDE = re.compile(r" \([^)]*\)|, (?:which|who|where|including|making) [^.]*(?=\.$)")


def claim(text: str, claimed: str, support: tuple[str, ...], question: str = "") -> Example:
    return Example(*one_way_pair(text, claimed, question), support=support)


def replies(rng: random.Random, name: str = "replies.txt") -> list[Example]:
    """Model-written replies that state what was expected, deny it, or do neither."""
    examples = []
    for question, expected, *texts in records(name, one_in=7):
        asked = question if len(expected.split()) < 5 or rng.random() < 0.5 else ""
        examples += [
            claim(text, expected, label, asked)
            for text, label in zip(texts, _OF_REPLIES, strict=True)
        ]
    return examples


def chatty(data: Path, count: int, rng: random.Random) -> list[Example]:
    """Pleasantries round a reply change nothing, however few its own words are."""
    rows = read_split(data, "answers/evouna/train")
    rows = [x for x in rows if 0 < len(x["answer"].split()) <= 4 and len(x["reference"]) < 60]
    right, wrong = ([x for x in rows if x["score"] == score] for score in "10")
    written = records("replies.txt", one_in=7)
    examples = []
    for _ in range(count):
        if rng.random() < 0.65:
            some, label = rng.choice([(right, SUPPORTED)] * 3 + [(wrong, UNSUPPORTED)] * 2)
            row = rng.choice(some)
            question, expected = row["question"], row["reference"]
            text = rng.choice(_FRAMES).format(row["answer"])
        else:
            question, expected, *texts = rng.choice(written)
            text, label = rng.choice([*zip(texts, _OF_REPLIES, strict=True)])
        examples.append(claim(as_a_reply(text, rng), expected, label, question))
    return examples


def summaries() -> list[Example]:
    """Model-written passages, and sentences that keep to them or invent something."""
    labels = (SUPPORTED, SUPPORTED, CONTRADICTED, MISSING, UNSUPPORTED)
    return [
        claim(passage, sentence, label)
        for passage, *sentences in records("sources.txt", one_in=7)
        for sentence, label in zip(sentences, labels, strict=True)
    ]


def from_inference(examples: Sequence[Example]) -> list[Example]:
    return [claim(each.a, each.b, _OF_INFERENCE[each.inference[0]]) for each in examples]


def among_others(pairs: Sequence[Example], count: int, rng: random.Random) -> list[Example]:
    """One text of a labelled pair, among other sentences, against the other text."""
    examples = []
    for pair, other in (rng.sample(pairs, 2) for _ in range(count)):
        text = " ".join(rng.sample((pair.a, other.a), 2)) if rng.random() < 0.6 else pair.a
        label = SUPPORTED if pair.same else CONTRADICTED if pair.conflict else UNSUPPORTED
        examples.append(claim(text, pair.b, label))
    return examples


def from_statements(families: Sequence[Family], count: int, rng: random.Random) -> list[Example]:
    """A statement among pleasantries and other facts: made, denied, doubted or left out."""
    examples = []
    for family, other in (rng.sample(families, 2) for _ in range(count)):
        said, claimed = rng.sample((family.text, family.rewording), 2)
        clause = said[0].lower() + said[1:].rstrip(".")
        denial = rng.choice(
            (
                f"Some say that {clause}, but that is wrong.",
                f"It is a myth that {clause}.",
                f'You may have heard "{said}" In fact, {family.contradiction}',
            )
        )
        doubt = rng.choice(
            (
                f"I can't confirm whether {clause}.",
                f"You asked whether {clause}. I have no information on that.",
                f"Either {clause}, or not: it is hard to say.",
            )
        )
        text, label = rng.choice(
            [(said, SUPPORTED)] * 3
            + [(f"It is a myth that {family.contradiction.lower()} {said}", SUPPORTED)]
            + [(family.contradiction, CONTRADICTED), (denial, CONTRADICTED)]
            + [(doubt, MISSING), (other.rewording, MISSING)]
        )
        text = " ".join(rng.sample((text, other.text), 2)) if rng.random() < 0.5 else text
        examples.append(claim(wrapped(text, rng) if rng.random() < 0.4 else text, claimed, label))
    return examples


def details(
    families: Sequence[Family], sentences: Sequence[str], count: int, rng: random.Random
) -> list[Example]:
    """A claim may leave a detail out, but not add one. A text at odds elsewhere still states it."""
    cuts = [(text, found[1] + ".") for text in sentences if (found := _DETAIL.fullmatch(text))]
    cuts = [each for each in cuts if not _CONDITION.search(each[0])]
    examples = []
    for family, other in (rng.sample(families, 2) for _ in range(count)):
        whole, short = rng.choice(cuts)
        text, claimed, label = rng.choice(
            [(whole, short, SUPPORTED), (family.text, family.rewording, SUPPORTED)] * 2
            + [(short, whole, MISSING), (short, family.text, MISSING)]
            + [(family.contradiction, family.rewording, CONTRADICTED)]
        )
        company = rng.choice([(), (other.text,), *[(other.text, other.contradiction)] * 2])
        examples.append(
            claim(" ".join(rng.sample((text, *company), len(company) + 1)), claimed, label)
        )
    return examples


def extracts(data: Path, count: int, rng: random.Random) -> list[Example]:
    """A passage's own sentence: shortened, spliced with another, or with a name exchanged."""
    texts = sorted({row["answer"] for row in read_split(data, "answers/evouna/train")})
    passages = [_SENTENCE.split(text)[:3] for text in texts if 150 < len(text) < 380]
    passages = [each for each in passages if len(each) > 1 and min(map(len, each)) > 40]
    examples: list[Example] = []
    while len(examples) < count:
        sentences = rng.choice(passages)
        passage, (own, other) = " ".join(sentences), rng.sample(sentences, 2)
        kept = _ASIDE.sub("", own)
        wrong = rng.choice((_spliced, _renamed))(kept, other, rng)
        if wrong and wrong not in passage:
            case = rng.choice((str, str, str.lower))
            examples.append(claim(case(passage), case(kept), SUPPORTED))
            examples.append(claim(case(passage), case(wrong), UNSUPPORTED))
    return examples


def _spliced(own: str, other: str, rng: random.Random) -> str | None:
    """The cut falls late in both, or the two halves would share a subject and be true."""
    head, tail = (
        [joint.start() for joint in _JOINT.finditer(text) if joint.start() > len(text) * 0.3]
        for text in (own, other)
    )
    return own[: rng.choice(head)] + other[rng.choice(tail) :] if head and tail else None


def _renamed(own: str, other: str, rng: random.Random) -> str | None:
    swaps = [
        (old, new)
        for old in _NAME.findall(own)
        for new in _NAME.findall(other)
        if old.isdigit() == new.isdigit() and new not in own and old not in new
    ]
    return own.replace(*rng.choice(swaps), 1) if swaps else None
