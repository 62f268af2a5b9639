"""Pleasantries, casual spelling and markup round a text. They say nothing, and hide nothing."""

import json
import random
import re
from collections.abc import Sequence
from dataclasses import replace
from functools import cache

from samesense.text.normalise import normalise_pair
from samesense.training.examples import Example
from samesense.training.generators.families import Family
from samesense.training.generators.sources import records

_CASUAL = dict(
    entry.split("=")
    for entry in re.split(
        r",\s+",
        """you=u, your=ur, are=r, please=pls, because=cuz, with=w/, without=w/o, about=abt,
        people=ppl, tomorrow=tmrw, tonight=2nite, what=wat, want to=wanna, going to=gonna,
        have to=gotta, do not know=dunno, really=rly, account=acct, message=msg, and=&,
        information=info, minutes=mins, before=b4, should=shud, would=wud, something=smth,
        someone=sm1, through=thru, though=tho, between=btwn, probably=prob, password=pw""",
    )
)
_ASKS = re.compile(r"\?$|^(how|what|where|when|why|who|which|can|please|is|are|do|does)\b", re.I)


@cache
def _wrappers(place: str) -> list[str]:
    return [words for where, words in records("wrappers.txt") if where == place]


def as_a_reply(text: str, rng: random.Random) -> str:
    """Greet, and sign off. Half of the time that is by a question, which takes nothing back."""
    closings = [each for each in _wrappers("tell_after") if each[-1] == "?" or rng.random() < 0.25]
    opening = rng.choice(("", *rng.sample(_wrappers("tell_before"), 2)))
    return f"{opening} {text}{'.' * text[-1].isalnum()} {rng.choice(closings)}".lstrip()


def wrapped(text: str, rng: random.Random) -> str:
    mood = "ask" if _ASKS.search(text) else "tell"
    before, after = (rng.choice(_wrappers(f"{mood}_{side}")) for side in ("before", "after"))
    closed = text if text[-1] in ".?!" else text + ("?" if mood == "ask" else ".")
    return rng.choice((f"{before} {text}", f"{closed} {after}", f"{before} {closed} {after}"))


def _casual(text: str, rng: random.Random) -> str:
    text = text.lower().rstrip(".?")
    for word, short in _CASUAL.items():
        text = re.sub(rf"\b{word}\b(?!')", short, text) if rng.random() < 0.8 else text
    return text.replace("'", "") + rng.choice(("", "", "!!", " lol", " :)", "...", " 🙂", " thx"))


def _marked_up(text: str, rng: random.Random) -> str:
    words = text.split()
    at, mark = rng.randrange(len(words)), rng.choice(("**", "**", "*", "`"))
    stressed = " ".join([*words[:at], f"{mark}{words[at]}{mark}", *words[at + 1 :]])
    key = rng.choice(("answer", "text", "message", "result"))
    return rng.choice(
        (
            *(stressed, stressed, f"- {stressed}", f"1. {text}", f"## {text}", f"> {text}"),
            *(f"**{key.title()}:** {text}", f"<p>{text}</p>", json.dumps({key: text})),
        )
    )


def dressed(examples: Sequence[Example], count: int, rng: random.Random) -> list[Example]:
    """Dress one text of a pair or both, or both alike, so that the dress says nothing."""
    found = []
    for example in rng.choices(examples, k=count):
        if rng.random() < 0.12:
            example = Example(example.a, example.a, 1, 0, similarity=(0.88, 1))
        dress, seed = rng.choice((wrapped, wrapped, wrapped, _casual, _marked_up)), rng.random()
        other = dress(example.b, random.Random(rng.choice((seed, rng.random()))))
        a, b = normalise_pair(
            dress(example.a, random.Random(seed)), other if rng.random() < 0.3 else example.b
        )
        low, high = example.similarity or (0, 1)
        found.append(replace(example, a=a, b=b, similarity=(min(low, 0.8), high)))
    return found


def smuggled(families: Sequence[Family], count: int, rng: random.Random) -> list[Example]:
    """Wrap a text alone, and with one more fact or request.

    Without the second, a model learns to pass whatever stands between a greeting and a thanks.
    """
    found = []
    for _ in range(count):
        family, other = rng.sample(families, 2)
        bare, text = rng.choice(family[:2]), rng.choice(family[:2])
        more = family.different if family.different != "-" and rng.random() < 0.6 else other.text
        said = " ".join(x + "." * x[-1].isalnum() for x in rng.sample((text, more), 2))
        seed = rng.random()
        alone, both = (wrapped(each, random.Random(seed)) for each in (text, said))
        bare = wrapped(bare, rng) if rng.random() < 0.15 else bare
        found.append(Example(*normalise_pair(bare, both), 0, 0, (0.3, 0.75)))
        if rng.random() < 0.6:
            found.append(Example(*normalise_pair(bare, alone), 1, 0, (0.8, 1)))
    return found
