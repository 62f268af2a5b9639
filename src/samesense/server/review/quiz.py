"""One quiz as the session holds it: the answers, how they are marked, and the teacher's work."""

from collections.abc import Mapping
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any, NamedTuple, Self

from samesense.classroom.classwork import Answer, AnswerRef, Classwork, Question
from samesense.classroom.marking import Marked
from samesense.classroom.matching import Matched
from samesense.errors import SamesenseError
from samesense.grading.key import Key, Strictness


class MarkScheme(NamedTuple):
    """What the teacher says of a question. Without a key, it is marked by hand.

    `kind` and `shares` are as for a `Question`. Without a `kind`, the export's holds.
    """

    text: str
    points: float
    key: Key | None
    kind: str | None = None
    shares: tuple[tuple[str, float], ...] = ()

    def to_json(self) -> dict[str, Any]:
        return self._asdict() | {"key": self.key and self.key.to_dict()}

    @classmethod
    def from_json(cls, fields: Mapping[str, Any]) -> Self:
        key = fields["key"] and Key.from_dict(fields["key"])
        return cls(**{**fields, "key": key, "shares": tuple(map(tuple, fields.get("shares", ())))})


class Mark(NamedTuple):
    """`apart` says that the answer was picked out of its group."""

    mark: float
    points: float
    apart: bool
    proposed: bool = False

    def out_of(self, points: float) -> float:
        if points == self.points:
            return self.mark
        return round(self.mark * points / self.points, 4) if self.points else 0.0


class Settings(NamedTuple):
    """A new `edition` sets aside the suggestions that were saved for the earlier one."""

    name: str = ""
    step: float | None = None
    strictness: Strictness | None = None
    feedback: bool = True
    recount: bool = False
    edition: int = 0
    multilingual: bool = False  # the teacher took the offer of that model
    deleted: bool = False


@dataclass(frozen=True)
class Quiz:
    id: int
    settings: Settings
    hide_names: bool
    command_key: str | None  # the digest of the key file that the command last named
    export: Classwork  # the answers as they were read
    unkeyed: Matched  # what they say of themselves, with no key
    schemes: Mapping[str, MarkScheme]
    marks: Mapping[AnswerRef, Mark]  # in the order given
    comments: Mapping[AnswerRef, str]
    replaced: Mapping[AnswerRef, str]  # the text that an answer took the place of
    last_question: str | None  # that was marked

    @property
    def name(self) -> str:
        return self.settings.name

    @cached_property
    def work(self) -> Classwork:
        """The answers, with the words, points and types that the teacher gave the questions."""

        def with_scheme(question: Question) -> Question:
            text, points, _, kind, shares = self.scheme(question.id)
            text = text or question.text
            return replace(question, text=text, points=points, kind=kind or "", shares=shares)

        work = self.export.with_questions(map(with_scheme, self.export.questions))
        return work.recounted() if self.settings.recount else work

    def scheme(self, question: str) -> MarkScheme:
        """Until the teacher gives one, it is what the export knows."""
        if (read := self.unkeyed.work.question_by_id.get(question)) is None:
            raise SamesenseError("This quiz has no such question. Reload the page.", "not-found")
        if given := self.schemes.get(question):
            return given._replace(kind=read.kind) if given.kind is None else given
        pool = sorted(self.export.pools.get(question, set()) & self.schemes.keys())
        points = next(filter(None, (self.schemes[each].points for each in pool)), read.points)
        points = 1.0 if points is None else points
        return MarkScheme(read.text, points, self.unkeyed.keys.get(question), read.kind)

    def marked(self, question: str) -> list[Marked]:
        """Return a question's answers with the teacher's work, and no suggestions yet."""
        points, found = self.scheme(question).points, []
        for answer in self.work.answers_to[question]:
            given = self.marks.get(ref := self.export.ref(answer))
            found.append(
                Marked(
                    answer,
                    teacher_mark=given.out_of(points) if given else None,
                    teacher_feedback=self.comments.get(ref),
                    apart=bool(given and given.apart),
                    rewritten=not given and (ref in self.replaced or ref[:2] in self._lost),
                    proposed=bool(given and given.proposed),
                    quiet=not self.settings.feedback,
                )
            )
        return found

    def earlier(self, answer: Answer) -> tuple[str, Mark | None]:
        """Return the text that a rewritten answer had, and the teacher's mark for that."""
        ref = self.export.ref(answer)
        return self._lost.get(ref[:2]) or (self.replaced[ref], None)

    @cached_property
    def _lost(self) -> dict[tuple[str, str], tuple[str, Mark]]:
        gone = (ref for ref in self.marks if ref not in self.export.refs)
        return {ref[:2]: (ref.text, self.marks[ref]) for ref in gone}
