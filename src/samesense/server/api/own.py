"""Our own routes, which return whole results."""

from typing import Annotated

from fastapi import FastAPI, Request, Response
from pydantic import BaseModel, ConfigDict, Field

from samesense.grading.checks import check_number
from samesense.grading.key import Key, KeyPoint, WrongAnswer
from samesense.grading.result import Grade
from samesense.limits import LONGEST_TEXT, check_pairs, check_text
from samesense.results import Comparison
from samesense.server.api.replies import ERRORS, reply
from samesense.server.api.service import MOST_TEXTS, Service, check_count

Explain = Annotated[bool, Field(description="Spend extra passes to put the decisive words first")]


class _Strict(BaseModel):
    model_config = ConfigDict(extra="forbid")  # a misspelt option must not pass unnoticed


class CompareRequest(_Strict):
    a: str = Field(examples=["The shop is open."])
    b: str = Field(examples=["The shop is not open."])
    explain: Explain = False


class CompareManyRequest(_Strict):
    pairs: list[tuple[str, str]] = Field(
        max_length=MOST_TEXTS // 2, examples=[[["It is cheap.", "It costs little."]]]
    )
    explain: Explain = False


class GradeRequest(_Strict):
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


def add_own_routes(app: FastAPI, service: Service) -> None:
    @app.post("/compare", response_model=Comparison, responses=ERRORS)
    async def compare(request: Request, given: CompareRequest) -> Response:
        """Say whether two texts say the same, and why."""
        pair = check_text(given.a, "The text `a`"), check_text(given.b, "The text `b`")
        [result] = await service.compare(request, [pair], given.explain)
        return reply(result.to_dict())

    @app.post("/compare_many", response_model=list[Comparison], responses=ERRORS)
    async def compare_many(request: Request, given: CompareManyRequest) -> Response:
        """Give a result for each pair, in order."""
        check_count(given.pairs, "pairs")
        results = await service.compare(request, check_pairs(given.pairs), given.explain)
        return reply([result.to_dict() for result in results])

    @app.post("/grade", response_model=list[Grade], responses=ERRORS)
    async def grade(request: Request, given: GradeRequest) -> Response:
        """Suggest a mark for each answer to one question, in order."""
        key = Key(
            given.reference, given.question, given.points, given.key_points, given.wrong_answers
        )
        in_key = len(key.references) + len(key.key_points) + len(key.wrong_answers)
        check_count(given.answers, "answers", besides=in_key)
        if given.step is not None:
            check_number(given.step, "`step`", zero=False)
        answers = [answer or "" for answer in given.answers]
        grades = await service.grade(request, answers, key, given.step)
        return reply([each.to_dict() for each in grades])
