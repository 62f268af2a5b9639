"""Checking claims: find each one's passage, let the model read it, and compare their values."""

import re
from collections.abc import Sequence
from dataclasses import replace
from typing import NamedTuple

import numpy as np

from samesense.checking import reasons
from samesense.checking.claims import ALIASES, Request, aliases_of, alternatives_of
from samesense.checking.outline import unstruck
from samesense.checking.passages import LONGEST_PASSAGE, Found, Source, stems
from samesense.checking.result import Check, Claim, Support
from samesense.errors import SamesenseError
from samesense.limits import is_blank
from samesense.methods.base import BaseMethod
from samesense.methods.languages import reads
from samesense.probability import logit, sigmoid
from samesense.sense import heads
from samesense.sense.guard import unmatched
from samesense.text import read as read_text
from samesense.text.normalise import normalise
from samesense.text.pair import ReadPair, read_pair
from samesense.text.scripts import word_count

STATEMENT = 4  # words: fewer name a thing, and are read with the question
FIRM = 0.9  # the probability at which one contradicting place outweighs the support of another
_CLEAR = 2.0  # the logit of support above which a second reading is not needed
_DENIAL = re.compile(r"\b(?:false|wrong|myths?|avoid|banned|forbidden|prohibited)\b", re.IGNORECASE)
_SAMPLE = 2000  # characters that tell a text's language
_OVERRULED = -1.0  # from the threshold, in logits: where a rule puts a claim that the model passed
_BY_GRADE = [
    ["grade.correct"],
    ["grade.contradictory"],
    ["grade.partial", "grade.incorrect", "grade.irrelevant"],
]


class Reading(NamedTuple):
    """What the model makes of a claim beside a passage."""

    pair: ReadPair
    support: float  # a logit
    contradicted: float  # a probability
    missing: float


class _Task(NamedTuple):
    claim: str
    question: str
    source: Source | None  # None where the text is blank
    context: str = ""

    @property
    def alternatives(self) -> list[str]:
        return alternatives_of(self.claim) if self.question else []


class Checker:
    def __init__(self, method: BaseMethod) -> None:
        if not (method.pair_model and method.encoder):
            raise SamesenseError(
                "This method cannot check claims. Use sense, in either size, or a model trained "
                "from it.",
                code="bad-method",
            )
        self._model, self._encoder = method.pair_model, method.encoder
        self.calibration, self._languages = method.checking, method.languages
        self.signature = f"{method.signature}|checking:{reasons.VERSION}"

    def check(self, requests: Sequence[Request]) -> list[Check]:
        """A claim with a pronoun waits for its antecedent, and is read with it if that holds."""
        texts = dict.fromkeys(request.text for request in requests)
        sources = {x: Source(x, self._encoder) for x in texts if not is_blank(unstruck(x))}
        claims: dict[tuple[int, int], Claim] = {}
        for dependent in (False, True):
            tasks = {}
            for row, (text, statements, question) in enumerate(requests):
                for at, (claim, antecedent) in enumerate(statements):
                    if dependent == (antecedent is not None):
                        earlier = claims.get((row, -1 if antecedent is None else antecedent))
                        holds = earlier and earlier.verdict == "supported"
                        context = earlier.text if earlier and holds else ""
                        tasks[row, at] = _Task(claim, question, sources.get(text), context)
            claims.update(zip(tasks, self._judge(list(tasks.values())), strict=True))
        return [
            self._whole([claims[row, at] for at in range(len(request.statements))], request)
            for row, request in enumerate(requests)
        ]

    def _whole(self, claims: list[Claim], request: Request) -> Check:
        worst = min(claims, key=lambda claim: (claim.verdict != "contradicted", claim.probability))
        deciding = [claim.unsure for claim in claims if claim.verdict == worst.verdict]
        texts = (request.text[:_SAMPLE], *(claim.text for claim in claims))
        english = reads(self._languages, *texts)
        return Check(
            verdict=worst.verdict,
            probability=min(claim.probability for claim in claims),
            unsure=(any if worst.verdict == "supported" else all)(deciding) or not english,
            reason=reasons.of_check(claims, worst, english),
            claims=tuple(claims),
            signature=self.signature,
        )

    def _judge(self, tasks: list[_Task]) -> list[Claim]:
        wordings = [_as_read(task) for task in tasks]
        queries = [
            f"{task.question} {wording}" if word_count(wording) < STATEMENT else wording
            for task, wording in zip(tasks, wordings, strict=True)
        ]
        bare = [task.claim if _is_statement(task) else None for task in tasks]
        # In one batch, which the encoder then remembers.
        self._encoder.encode([*map(normalise, [*queries, *filter(None, bare)])])
        places = [
            task.source.find(query, claim) if task.source else None
            for task, query, claim in zip(tasks, queries, bare, strict=True)
        ]
        placed = [
            (task, wording, found)
            for task, wording, found in zip(tasks, wordings, places, strict=True)
            if found
        ]
        wide = self.read([(found.passage, claim, task.question) for task, claim, found in placed])
        closer = [
            [found.core] * _needs_second_reading(task, read) + [rival for rival, _ in found.rivals]
            for (task, _, found), read in zip(placed, wide, strict=True)
        ]
        asked = zip(placed, closer, strict=True)
        narrow = iter(
            self.read([(x, claim, task.question) for (task, claim, _), some in asked for x in some])
        )
        claims = []
        for (task, _, found), read, some in zip(placed, wide, closer, strict=True):
            readings = [next(narrow) for _ in some]
            cores = len(some) - len(found.rivals)
            best = max([read, *readings[:cores]], key=lambda each: each.support)
            claims.append(self._decide(task, found, best, readings[cores:]))
        judged = iter(claims)
        return [
            next(judged)
            if found
            else Claim(text=task.claim, verdict="missing", probability=0.0, reason=reasons.BLANK)
            for task, found in zip(tasks, places, strict=True)
        ]

    def read(self, asked: Sequence[tuple[str, str, str]]) -> list[Reading]:
        """Read each passage and claim, with its question."""
        distinct = list(dict.fromkeys(asked))
        pairs = [read_pair(passage, claim) for passage, claim, _ in distinct]
        logits = self._model.logits(
            [
                heads.one_way_pair(*pair.for_model(), question)
                for pair, (*_, question) in zip(pairs, distinct, strict=True)
            ]
        )
        # A model of format 1 has only its grades for this.
        groups = [[name] for name in heads.SUPPORT] if heads.SUPPORT[0] in logits else _BY_GRADE
        supported, contradicted, missing = (
            np.logaddexp.reduce([logits[name] for name in names]) for names in groups
        )
        against = np.logaddexp(contradicted, missing)
        shares = np.exp([contradicted, missing] - np.logaddexp(supported, against))
        rows = zip(pairs, (supported - against).tolist(), *shares.tolist(), strict=True)
        readings = dict(zip(distinct, (Reading(*row) for row in rows), strict=True))
        return [readings[each] for each in asked]

    def _decide(self, task: _Task, found: Found, read: Reading, rivals: list[Reading]) -> Claim:
        calibration, spans = self.calibration, found.spans
        cut = float(logit(calibration.threshold))
        margin = calibration.slope * read.support + calibration.intercept - cut
        verdict: Support = "contradicted" if read.contradicted > read.missing else "missing"
        verdict = "supported" if margin >= 0 else verdict
        unsure = abs(margin) < calibration.unsure_within
        opposed = []
        for (passage, span), rival in zip(found.rivals, rivals, strict=True):
            if rival.contradicted > FIRM and (conflict := self._conflict(rival.pair)) > 0.5:
                # Between "the Lark has…" and "the Heron has…", the model half sees a conflict.
                if conflict > FIRM or _subject(task) <= stems(passage):
                    opposed.append(span)
                else:
                    unsure = unsure or verdict == "supported"
        clashes = _clashes(read.pair) and all(
            read_pair(found.passage, each).values.clashes for each in task.alternatives
        )
        if verdict == "supported" and (opposed or clashes):
            verdict, margin, unsure = "contradicted", _OVERRULED, not opposed
        if verdict == "supported" and len(task.alternatives) <= ALIASES:
            lacking = unmatched(task.claim, found.passage, self._model)
            unsure = unsure or bool(lacking) or _is_denied(found.lead, task.claim)
        if verdict == "contradicted":
            spans = list(dict.fromkeys(opposed + spans))
        claim = Claim(
            text=task.claim,
            verdict=verdict,
            probability=float(sigmoid(margin + cut)),
            unsure=unsure,
            evidence=tuple(spans),
            context=task.context,
        )
        reason, words = reasons.of_claim(claim)
        return replace(claim, reason=reason, evidence=claim.evidence + words)

    def _conflict(self, pair: ReadPair) -> float:
        """Return the probability that the two cannot both hold."""
        a, b = pair.for_model()
        return float(sigmoid(self._model.logits([(a, b), (b, a)])["conflict"].mean()))


def _as_read(task: _Task) -> str:
    if task.source and task.question and (aliases := aliases_of(task.claim)):
        said = stems(task.source.text[:LONGEST_PASSAGE])
        nearest = sorted(aliases, key=lambda x: -len(stems(x) & said) / (len(stems(x)) + 0.1))
        return "/".join(nearest[:ALIASES])
    return f"{task.context} {task.claim}".lstrip()


def _needs_second_reading(task: _Task, read: Reading) -> bool:
    """Other sentences cannot take support away without contradicting, but they can distract."""
    is_open = read.support < _CLEAR and read.contradicted < 0.5
    return is_open and _is_statement(task) and not task.context


def _subject(task: _Task) -> set[str]:
    """Return the stem of the first word that names something."""
    return next(filter(None, map(stems, f"{task.context} {task.claim}".split())), set())


def _clashes(pair: ReadPair) -> bool:
    """A value in words, such as "a third" or "a day", is often worked out, not quoted."""
    claimed = (pair.b.text[each.start : each.end] for _, each in pair.values.clashes)
    return any(map(str.isdigit, "".join(claimed)))


def _is_denied(lead: str, claim: str) -> bool:
    """The model can pass an item of a list such as "Never do this:" on its own words."""
    return (
        bool(lead and (read_text(lead).negations or _DENIAL.search(lead)))
        and not read_text(claim).negations
    )


def _is_statement(task: _Task) -> bool:
    """Beside a short answer, any other sentence looks like another answer, so none is a rival."""
    is_answer = task.question and word_count(task.claim) < STATEMENT
    return not (is_answer or task.alternatives)
