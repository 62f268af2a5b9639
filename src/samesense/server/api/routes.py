"""The routes: our own, which return whole results, and those of text-embeddings-inference."""

import asyncio
import math
from collections.abc import Sequence, Sized
from functools import partial
from typing import Annotated, Any

from fastapi import FastAPI, Request, Response
from fastapi.concurrency import run_in_threadpool
from pydantic import BaseModel, ConfigDict, Field

from samesense.checking.checker import Checker
from samesense.checking.claims import LONGEST_SOURCE, MOST_CLAIMS, request_of
from samesense.checking.passages import LONGEST_PASSAGE
from samesense.checking.result import Check
from samesense.errors import SamesenseError
from samesense.fuzzy import RuleSet, Variable
from samesense.grading.checks import check_number
from samesense.grading.key import Key, KeyPoint, Strictness, WrongAnswer
from samesense.grading.result import Grade
from samesense.limits import LONGEST_TEXT, check_pairs, check_text, is_blank
from samesense.results import Comparison, Pair
from samesense.scorer import Scorer, method_of
from samesense.server.api.batching import TURN, Batcher, cost
from samesense.server.api.replies import ERRORS, reply
from samesense.version import __version__

MOST_TEXTS = 1000

Explain = Annotated[bool, Field(description="Spend extra passes to put the decisive words first")]


class Strict(BaseModel):
    model_config = ConfigDict(extra="forbid")  # a misspelt option must not pass unnoticed


class CompareRequest(Strict):
    a: str = Field(examples=["The shop is open."])
    b: str = Field(examples=["The shop is not open."])
    explain: Explain = False


class CompareManyRequest(Strict):
    pairs: list[tuple[str, str]] = Field(
        max_length=MOST_TEXTS // 2, examples=[[["It is cheap.", "It costs little."]]]
    )
    explain: Explain = False


class CheckRequest(Strict):
    text: str | Annotated[list[str], Field(fail_fast=True)] | None = Field(
        description=f"A reply, a source or its passages, of up to {LONGEST_SOURCE:,} characters",
        examples=["Thanks for asking! We are open on Sundays, from ten."],
    )
    claims: str | Annotated[list[str], Field(fail_fast=True)] = Field(
        description=f"A text, which is split into statements, or a list; up to {MOST_CLAIMS}",
        examples=["We are open on Sundays."],
    )
    question: str | None = Field(
        default=None,
        description="What was asked, which gives a claim of a few words its meaning",
        examples=["Are you open on Sundays?"],
    )


class GradeRequest(Strict):
    answers: list[Annotated[str, Field(max_length=LONGEST_TEXT)] | None] = Field(
        max_length=MOST_TEXTS, examples=[["Ice is less dense than water.", "Because it is cold."]]
    )
    reference: str | Annotated[list[str], Field(max_length=MOST_TEXTS)] = Field(
        default=[],
        description="A full answer, or several. It may be left out where there are key points",
        examples=["Ice has a lower density than liquid water."],
    )
    question: str | None = Field(default=None, examples=["Why does ice float?"])
    points: float = Field(default=1, description="The mark of a full answer")
    step: float | None = Field(default=None, description="Round marks to this, such as 0.5")
    key_points: list[KeyPoint | str] = Field(default=[], max_length=MOST_TEXTS)
    wrong_answers: list[WrongAnswer | str] = Field(default=[], max_length=MOST_TEXTS)
    strictness: Strictness | None = None


# As in text-embeddings-inference, these ignore the fields that they do not know.
class SimilarityInputs(BaseModel):
    source_sentence: str = Field(examples=["The drug is safe."])
    sentences: list[str] = Field(
        max_length=MOST_TEXTS, examples=[["It is a safe drug.", "The drug is not safe."]]
    )


class SimilarityRequest(BaseModel):
    inputs: SimilarityInputs


class RerankRequest(BaseModel):
    query: str = Field(examples=["The drug is safe."])
    texts: list[str] = Field(
        max_length=MOST_TEXTS, examples=[["The drug is not safe.", "It is a safe drug."]]
    )
    raw_scores: bool = Field(default=False, description="Give the log-odds of each score")
    return_text: bool = False


class Rank(BaseModel):
    index: int = Field(description="The position in `texts`")
    score: float
    text: str | None = Field(default=None, description="Only with `return_text`")


def add_routes(app: FastAPI, scorer: Scorer, batcher: Batcher) -> None:
    works = {explain: partial(scorer.compare_many, explain=explain) for explain in (False, True)}

    async def compared(request: Request, pairs: list[Pair], explain: bool = False) -> list[Any]:
        costs = [cost(len(a), len(b), explain) for a, b in pairs]
        return await while_wanted(request, batcher.submit("compare", works[explain], pairs, costs))

    @app.post("/compare", response_model=Comparison, responses=ERRORS)
    async def compare(request: Request, given: CompareRequest) -> Response:
        """Say whether two texts say the same, and why."""
        check_text(given.a, "The text `a`")
        check_text(given.b, "The text `b`")
        [result] = await compared(request, [(given.a, given.b)], given.explain)
        return reply(result.to_dict())

    @app.post("/compare_many", response_model=list[Comparison], responses=ERRORS)
    async def compare_many(request: Request, given: CompareManyRequest) -> Response:
        """Give a result for each pair, in order."""
        check_count(given.pairs, "pairs")
        check_pairs(given.pairs)
        return await _long_reply(await compared(request, given.pairs, given.explain))

    @app.post("/check", response_model=Check, responses=ERRORS)
    async def check(request: Request, given: CheckRequest) -> Response:
        """Say whether `text` states the claims. The first call may have to load another model."""
        Checker(method_of(scorer))  # refuses a method that cannot check, by the model at hand
        if isinstance(given.claims, list):
            check_count(given.claims, "claims")
        asked = given.text, given.claims, given.question
        text, statements, question = await run_in_threadpool(request_of, *asked)
        passage = min(len(text), LONGEST_PASSAGE) + len(question)
        size = len(text) + sum(cost(passage, len(each.text)) for each in statements)
        answer = batcher.submit("check", scorer.check_many, [asked], [size])
        [result] = await while_wanted(request, answer)
        return reply(result.to_dict())

    @app.post("/grade", response_model=list[Grade], responses=ERRORS)
    async def grade(request: Request, given: GradeRequest) -> Response:
        """Suggest a mark for each answer to one question, in order."""
        parts = given.key_points, given.wrong_answers, given.strictness
        key = Key(given.reference, given.question, given.points, *parts)
        in_key = [*key.references, *(x.text for x in key.key_points)]
        in_key += (x.text for x in key.wrong_answers)
        check_count(given.answers, "answers", besides=len(in_key))
        if given.step is not None:
            check_number(given.step, "`step`", zero=False)
        answers = [answer or "" for answer in given.answers]
        length = len(key.question or "") + sum(map(len, in_key)) // len(in_key)
        costs = [len(in_key) * cost(len(answer), length) for answer in answers]
        work = partial(scorer.grade, reference=key, step=given.step)
        grades = batcher.submit("grade", work, answers, costs)
        return await _long_reply(await while_wanted(request, grades))

    @app.post("/", include_in_schema=False)
    @app.post("/similarity", response_model=list[float], responses=ERRORS)
    async def similarity(request: Request, given: SimilarityRequest) -> Response:
        """Give each sentence's `similarity` to the source, from 0 to 1, in order."""
        check_count(given.inputs.sentences, "sentences", besides=1)
        source = check_text(given.inputs.source_sentence, "`source_sentence`")
        sentences = enumerate(given.inputs.sentences)
        pairs = [(source, check_text(text, f"`sentences[{at}]`")) for at, text in sentences]
        return reply([result.similarity for result in await compared(request, pairs)])

    @app.post("/rerank", response_model=list[Rank], responses=ERRORS)
    async def rerank(request: Request, given: RerankRequest) -> Response:
        """Order texts by their `similarity` to the query, highest first. A blank one scores 0."""
        check_count(given.texts, "texts")
        query, texts = check_text(given.query, "`query`"), given.texts
        filled = [at for at, text in enumerate(texts) if not is_blank(text)]
        pairs = [(query, check_text(texts[at], f"`texts[{at}]`")) for at in filled]
        results = await compared(request, pairs)
        scores = {at: result.similarity for at, result in zip(filled, results, strict=True)}
        scores |= {at: 0.0 for at in range(len(texts)) if at not in scores}
        return reply(
            [
                {"index": at, "score": _logit(score) if given.raw_scores else score}
                | ({"text": texts[at]} if given.return_text else {})
                for at, score in sorted(scores.items(), key=lambda each: -each[1])
            ]
        )

    @app.head("/health", include_in_schema=False)
    @app.get("/ping", include_in_schema=False)
    @app.get("/health", response_class=Response)
    async def health() -> Response:
        """Answer 200 with no body. The model is loaded before any request is answered."""
        return Response()

    @app.get("/info")
    async def info() -> dict[str, Any]:
        """Give the limits, the signature, and how many requests are in the queue."""
        return {
            "model_id": "samesense",
            "served_model_name": "samesense",
            "model_sha": None,
            "model_dtype": "int8" if "/int8" in scorer.signature else "float32",
            "model_type": {"reranker": {"id2label": {"0": "same"}, "label2id": {"same": 0}}},
            "max_concurrent_requests": batcher.limit,
            "max_input_length": LONGEST_TEXT,
            "max_batch_tokens": TURN,
            "max_batch_requests": None,
            "max_client_batch_size": MOST_TEXTS,
            "auto_truncate": False,
            "tokenization_workers": 1,
            "version": __version__,
            "sha": None,
            "docker_label": None,
            "signature": scorer.signature,
            "queued": len(batcher),
        }

    @app.get("/rules")
    def rules() -> dict[str, Any] | None:
        """Give the method's fuzzy terms, as trapezoids' corners, and its rules; or null."""
        found = method_of(scorer).rules
        return _described(found) if found else None


def check_count(items: Sized, name: str, besides: int = 0) -> None:
    """Refuse an empty list, and one that with `besides` other texts is over the limit."""
    if not items:
        raise SamesenseError(f"`{name}` cannot be empty. Give at least one.", code="empty")
    if len(items) + besides > MOST_TEXTS:
        raise SamesenseError(
            f"The request has {len(items) + besides:,} texts, and the limit is {MOST_TEXTS:,}. "
            "Send it in smaller parts.",
            code="too-many",
        )


async def while_wanted(request: Request, answer: asyncio.Future[list[Any]]) -> list[Any]:
    """Wait for the answer, but give up its place in the queue if the caller hangs up."""
    # The body has been read, so the only message that can come is that the caller has gone.
    hung_up: asyncio.Future[Any] = asyncio.ensure_future(request.receive())
    try:
        await asyncio.wait([answer, hung_up], return_when=asyncio.FIRST_COMPLETED)
        if not answer.done():
            raise SamesenseError("The caller hung up before the answer came.", code="too-slow")
        return answer.result()
    finally:
        hung_up.cancel()
        answer.cancel()


async def _long_reply(results: Sequence[Comparison | Grade]) -> Response:
    """Long texts' evidence takes a while to spell out, and the event loop has other callers."""
    return await run_in_threadpool(lambda: reply([each.to_dict() for each in results]))


def _logit(score: float) -> float:
    score = min(max(score, 1e-6), 1 - 1e-6)
    return math.log(score / (1 - score))


def _described(rules: RuleSet) -> dict[str, Any]:
    def terms(variable: Variable) -> dict[str, tuple[float, ...]]:
        return {name: term.corners for name, term in variable.terms.items()}

    return {
        "inputs": {name: terms(variable) for name, variable in rules.inputs.items()},
        "output": {"name": rules.output.name, "terms": terms(rules.output)},
        "rules": [
            {
                "rule": rule.text,
                "alternatives": [
                    [{"input": x.input, "term": x.term.name, "negated": x.negated} for x in group]
                    for group in rule.alternatives
                ],
                "conclusion": rule.conclusion,
                "weight": rule.weight,
            }
            for rule in rules.rules
        ],
    }
