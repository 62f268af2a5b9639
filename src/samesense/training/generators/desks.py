"""Requests to help desks: each in several wordings, beside others that are like it."""

import random
from collections.abc import Iterator

import numpy as np

from samesense.runtime import Encoder, Settings, hub
from samesense.text.normalise import normalise_pair
from samesense.training.examples import Example, duplicate, labelled
from samesense.training.generators.sources import records
from samesense.training.splits import is_held_out

HELD_OUT_ONE_IN = 7  # whole desks, since a desk's requests share their words
MAY_BE_SAME = 0.6  # from this cosine in English, two desks may have had one request
NEAREST = 3


def desk_pairs(rng: random.Random, *, held_out: bool = False) -> Iterator[Example]:
    """Pair each request with itself, its desk's others, and other desks', twice and in English.

    Without the last, a model takes any two requests of one shape for the same.
    """
    rows = records("languages/desks.txt")
    trained = [row for row in rows if not is_held_out(row[0], HELD_OUT_ONE_IN)]
    # One kind of desk is written in several languages, and may have the same request in each.
    seen = {text for row in trained for text in row[1:]}
    rows = [row for row in rows if seen.isdisjoint(row[1:])] if held_out else trained
    desks = np.array([row[0] for row in rows])
    languages = np.array([desk.split()[0] for desk in desks])
    vectors = Encoder(hub.MINILM, Settings()).encode([row[1] for row in rows])
    for at, (desk, english, *wordings) in enumerate(rows):
        a, b, c, d = rng.sample(wordings, 4)
        for pair in ((a, b), (c, d), (english, a)):
            yield labelled(*normalise_pair(*pair), "same")
        own = [int(other) for other in np.flatnonzero(desks == desk) if other != at]
        previous = at - 1 if at - 1 in own else at + 1  # often a near miss: they come in twos
        cosines = vectors @ vectors[at]
        order = np.argsort(-cosines)
        alike = order[(desks[order] != desk) & (cosines[order] < MAY_BE_SAME)]
        local = alike[languages[alike] == languages[at]][:NEAREST].tolist() or own
        unlike = [(b, [previous]), (c, own), (english, [previous])]
        unlike += [(a, local), (d, local), (english, alike[:NEAREST].tolist())]
        for text, others in unlike:
            other = rng.choice(rows[rng.choice(others)][2:])
            yield duplicate(*normalise_pair(text, other), 0, conflict=None)
