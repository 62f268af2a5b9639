"""What the teacher can do in the page, apart from HTTP."""

import secrets
from collections.abc import Callable, Collection, Mapping, Sequence
from pathlib import Path
from typing import Any, Literal

from samesense.classroom.classwork import AnswerRef, Attempt
from samesense.classroom.closed import value_of
from samesense.classroom.keys import write_key_template
from samesense.classroom.marks import write_marks
from samesense.classroom.matching import KeyEntry
from samesense.classroom.platforms import describe, upload_for
from samesense.classroom.totals import differences
from samesense.errors import SamesenseError
from samesense.grading.checks import check_number, check_text
from samesense.grading.feedback import FOREIGN
from samesense.grading.scheme import readable
from samesense.limits import replace_surrogates
from samesense.methods.languages import multilingual_download
from samesense.server.review import importing, papers
from samesense.server.review.digests import key_digest
from samesense.server.review.importing import Contents, Into
from samesense.server.review.quiz import Mark, MarkScheme, Quiz
from samesense.server.review.session import Change, Session, Step, Transaction
from samesense.server.review.states import QuestionState, all_marks, question_states
from samesense.server.review.suggesting import Load, Suggester
from samesense.server.review.view import Json, quiz_view
from samesense.server.review.words import in_page_words

Download = Literal["xlsx", "csv", "gradebook", "key"]
_MOST_COMMENTS = 50  # that are offered for use again
_MIGRATED = (
    "Your marks are as you left them. The earlier samesense did not save its suggestions, so those "
    "are made afresh, and may differ. From now on they are saved."
)
_OTHER_MODEL = (
    "The saved suggestions were made with other options, and stay as they are. To make new ones, "
    'choose Settings, "Suggest marks afresh".'
)


class ReviewService:
    """`step`, `attempt` and `strictness` hold for the answers that are added while it runs.

    `multilingual` loads the model that the page offers for answers that are not in English.
    """

    def __init__(
        self,
        path: Path,
        load: Load,
        step: float | None = None,
        attempt: Attempt | None = None,
        strictness: str | None = None,
        multilingual: Load | None = None,
    ) -> None:
        self._can_offer = multilingual is not None
        self.session = Session(path)
        self.suggester, self.attempt = Suggester(load, self.session, multilingual), attempt
        self._flags = {k: v for k, v in {"step": step, "strictness": strictness}.items() if v}
        self._waiting_key: Sequence[KeyEntry] = ()
        self._greeting = [_MIGRATED] if self.session.migrated else []
        self._run = secrets.token_hex(4)
        self._open = ""  # the question that the model works on first

    def resume(self, contents: Contents, signature: str | None = None) -> list[str]:
        """Take the files that the command named, and return notes on them."""
        with self.session.writing() as db:
            notes, self._waiting_key = importing.resume(db, contents, self.attempt)
            if latest := db.quiz_or_latest(None):
                _configure(db, latest, self._flags)
            is_usual = not (self._can_offer and latest and latest.settings.multilingual)
            other = is_usual and signature and db.latest_signature() not in (None, signature)
        self._greeting += [*notes, _OTHER_MODEL] if other else notes
        return self._greeting

    def stamp(self) -> str:
        """Changes whenever `state` may have."""
        with self.session.reading() as db:
            return f"{self._run}.{db.revision()}.{self.suggester.changes}"

    def state(self, quiz: int | None, question: str) -> Json:
        """The open question is the one asked for, or else the one last marked."""
        stamp = self.stamp()  # first, so that a change from here on is not missed
        with self.session.reading() as db:
            names, shown = db.names(), db.quiz_or_latest(quiz)
            undo, redo = db.to_undo(shown.id if shown else None), db.to_redo()
            comments = db.comments(_MOST_COMMENTS)
            downloads = db.downloads(shown.id) if shown else {}
        notes, self._greeting = self._greeting, []
        found: Json = {
            "stamp": stamp,
            "file": str(self.session.path),
            "notes": list(map(in_page_words, notes)),
            "quizzes": [{"id": each, "name": names[each]} for each in sorted(names)],
            "undo": undo and undo.label,
            "redo": redo and redo.label,
            "comments": comments,
        }
        if not shown:
            return found
        ids = list(shown.work.question_by_id)
        self._open = next(x for x in (question, shown.last_question, ids[0]) if x and x in ids)
        chosen = ids.index(self._open)
        states = question_states(shown, self.suggester, chosen)
        changed = {kind: len(each) for kind, each in _changes(shown, states, downloads).items()}
        grades = (each.grade for state in states for each in state.marked if each.grade)
        if self._can_offer and any(grade.feedback == FOREIGN for grade in grades):
            found["offer"] = {"megabytes": multilingual_download()}
        return found | quiz_view(shown, states, chosen, self.suggester) | {"changed": changed}

    def students(self, quiz: int, student: int | None) -> Json:
        return papers.students_view(*self._states(quiz), student)

    def preview(self, quiz: int | None, contents: Contents, into: Into) -> Json:
        """Say what was read, and what `add` would do with it. With "ask", choose the safer way."""
        contents = self._with_waiting_key(contents)
        with self.session.trying() as db:
            target = db.quiz_or_latest(quiz)
            same = importing.same_quiz(db, contents, target)
            target, into = same or target, ("same" if same else "new") if into == "ask" else into
            _, notes = importing.store(db, contents, target if into == "same" else None)
        work = contents.work
        read = describe(work) if work else None
        return {
            "read": read,
            "students": list(dict.fromkeys(each.name for each in work.students)) if work else [],
            "questions": [each.title for each in (work.questions if work else ())],
            "table": contents.table,
            "attempt": work.attempt if work and contents.has_attempts else None,
            "target": target and {"id": target.id, "name": target.name},
            "why": contents.differs_from(target) if target else "",
            "into": into,
            "notes": [in_page_words(note, planned=True) for note in notes if note != read],
        }

    def add(self, quiz: int | None, contents: Contents, into: Into = "ask") -> Json:
        contents = self._with_waiting_key(contents)
        with self.session.writing() as db:
            target = None if into == "new" and contents.work else db.quiz_or_latest(quiz)
            if target and into == "ask" and (why := contents.differs_from(target)):
                problem = f"{contents.name} does not look like {target.name}. {why}"
                raise SamesenseError(problem, code="other-quiz")
            stored, notes = importing.store(db, contents, target)
            if target is None:
                _configure(db, db.quiz(stored), self._flags)
            if contents.key and contents.key == self._waiting_key:
                db.update(stored, command_key=key_digest(contents.key))
                self._waiting_key = ()
        moved = {"open": {"quiz": stored}} if stored != quiz else {}
        return {"notes": list(map(in_page_words, notes)), **moved}

    def _with_waiting_key(self, contents: Contents) -> Contents:
        return (
            contents._replace(key=contents.key or self._waiting_key) if contents.work else contents
        )

    def give(
        self,
        quiz: int,
        question: str,
        points: float,
        marks: Mapping[str, float | None],
        apart: bool = False,
        proposed: bool = False,
        amend: bool = False,
    ) -> None:
        """Store marks by answer id, as one step to undo. `points` is what the teacher saw."""
        with self.session.writing() as db:
            shown = db.quiz(quiz)
            refs, changes = _refs(shown, question, marks, points), []
            for answer, mark in marks.items():
                if mark is not None:
                    check_number(mark, "The mark", most=points)
                given = None if mark is None else Mark(mark, points, apart, proposed)
                if not (proposed and refs[answer] in shown.marks):  # marked in another window
                    changes.append(Change("mark", given, refs[answer]))
            db.record(quiz, "accepting proposals" if proposed else "marks", changes, amend=amend)

    def comment(self, quiz: int, question: str, comments: Mapping[str, str | None]) -> None:
        with self.session.writing() as db:
            refs = _refs(db.quiz(quiz), question, comments)
            texts = {at: x and replace_surrogates(x.strip()) for at, x in comments.items()}
            db.record(
                quiz, "a comment", (Change("comment", x, refs[at]) for at, x in texts.items())
            )

    def set_scheme(self, quiz: int, question: str, scheme: MarkScheme) -> None:
        """The questions that are drawn for one slot keep one weight."""
        with self.session.writing() as db:
            shown = db.quiz(quiz)
            before = shown.scheme(question)
            if scheme.kind is None:
                scheme = scheme._replace(kind=before.kind)
            _check_key(scheme)
            if scheme.key and before.key and scheme.key.references == before.key.references:
                scheme = scheme._replace(shares=before.shares)
            schemes = {
                other: shown.scheme(other)._replace(points=scheme.points)
                for other in shown.export.pools.get(question, ())
                if scheme.points and shown.scheme(other).points
            }
            changes = (Change.of_scheme(*each) for each in (schemes | {question: scheme}).items())
            db.record(quiz, "a change of the key", changes)

    def configure(self, quiz: int, settings: Mapping[str, Any]) -> None:
        if "name" in settings:
            check_text(settings["name"], "The quiz's name")
        if settings.get("step") is not None:
            check_number(settings["step"], "The step", zero=False)
        with self.session.writing() as db:
            _configure(db, db.quiz(quiz), settings)

    def suggest_afresh(self, quiz: int) -> None:
        with self.session.writing() as db:
            db.record(db.quiz(quiz).id, "new suggestions", [Change("edition", db.revision())])

    def use_multilingual(self, quiz: int) -> None:
        with self.session.writing() as db:
            changes = [Change("multilingual", True), Change("edition", db.revision())]
            db.record(db.quiz(quiz).id, "the model for other languages", changes)

    def delete(self, quiz: int) -> None:
        with self.session.writing() as db:
            db.record(quiz, f"deleting {db.quiz(quiz).name}", [Change("deleted", True)])

    def undo(self, quiz: int | None) -> Json:
        with self.session.writing() as db:
            return _turn(db, db.to_undo(quiz), undone=True)

    def redo(self) -> Json:
        with self.session.writing() as db:
            return _turn(db, db.to_redo(), undone=False)

    def report(self, quiz: int, column: str | None) -> Json:
        """Return all that the teacher should know before they download."""
        shown, states = self._states(quiz)
        with self.session.reading() as db:
            changes = _changes(shown, states, db.downloads(quiz))
        notes: Sequence[str] = []
        differ, problem = [], ""
        if not _is_busy(states):
            differ = differences(shown.work, papers.class_totals(shown, states).values())
            try:
                notes = upload_for(shown.work, all_marks(shown, states), column or None).notes
            except SamesenseError as error:
                problem = in_page_words(error.args[0])
        return {
            "changes": changes,
            "differences": list(map(in_page_words, differ)),
            "upload_notes": list(map(in_page_words, notes)),
            "upload_problem": problem.replace("No gradebook was", "No gradebook can be"),
        }

    def download(
        self, quiz: int, kind: Download, column: str | None
    ) -> tuple[str, Callable[[Path], list[str]]]:
        """Return the file's name, and a function that writes it and returns notes."""
        shown, states = self._states(quiz)
        work, marked = shown.work, all_marks(shown, states)
        if kind == "key":
            keys = {each: key for each in work.question_by_id if (key := shown.scheme(each).key)}
            return f"{shown.name}-key.xlsx", lambda path: write_key_template(work, path, keys)
        if _is_busy(states):
            raise SamesenseError(
                "The answers are still being read. Try again in a moment.", "stale"
            )
        upload = upload_for(work, marked, column) if kind == "gradebook" else None
        found = papers.class_totals(shown, states)

        def write(path: Path) -> list[str]:
            notes = upload.write(path) if upload else write_marks(work, marked, path)
            with self.session.writing() as db:
                db.add_download(quiz, "gradebook" if upload else "marks", papers.snapshot(found))
            return [*differences(work, found.values()), *notes]

        # With the quiz's name, so that last week's file is not uploaded in its place.
        return f"{shown.name}-{upload.name if upload else f'marks.{kind}'}", write

    def _states(self, quiz: int) -> tuple[Quiz, list[QuestionState]]:
        with self.session.reading() as db:
            shown = db.quiz(quiz)
        ids = list(shown.work.question_by_id)
        first = ids.index(self._open) if self._open in ids else 0
        return shown, question_states(shown, self.suggester, first)


def _check_key(scheme: MarkScheme) -> None:
    if scheme.key and not scheme.kind:
        readable(scheme.key)
    elif scheme.key and scheme.kind == "numeric" and not any(map(value_of, scheme.key.references)):
        raise SamesenseError(
            "This question is marked as a number. Give one, such as 9.81 ± 0.1, or have it marked "
            "by meaning.",
            code="bad-key",
        )


def _is_busy(states: list[QuestionState]) -> bool:
    return any(each.status == "working" for each in states)


def _changes(quiz: Quiz, states: list[QuestionState], downloads: Json) -> Json:
    """Return, for each kind of download, the students who have changed since the last one."""
    if not downloads or _is_busy(states):
        return {}
    now = papers.snapshot(papers.class_totals(quiz, states))
    found = {kind: papers.changes_since(quiz, before, now) for kind, before in downloads.items()}
    return {kind: changes for kind, changes in found.items() if changes}


def _refs(
    quiz: Quiz, question: str, answers: Collection[str], points: float | None = None
) -> dict[str, AnswerRef]:
    refs = {each.id: quiz.export.ref(each) for each in quiz.export.answers_to.get(question, ())}
    if points not in (None, quiz.scheme(question).points) or not set(answers) <= refs.keys():
        raise SamesenseError(
            "That was not saved, because the question changed in another window. Give it again.",
            code="stale",
        )
    return refs


def _configure(db: Transaction, quiz: Quiz, settings: Mapping[str, Any]) -> None:
    if changes := [Change(*x) for x in settings.items() if x[1] != getattr(quiz.settings, x[0])]:
        db.record(quiz.id, "a change of the settings", changes)


def _turn(db: Transaction, step: Step | None, undone: bool) -> Json:
    """Return the answers that changed, and the question to open to see them."""
    if step is None:
        return {"undone": []}
    db.set_undone(step, undone)
    reply: Json = {"undone": [], "label": step.label}
    if step.quiz not in db.names():
        return reply
    changed, work = db.changed_by(step), db.quiz(step.quiz).export
    questions = {ref.question for _, ref in changed}
    refs = {ref for kind, ref in changed if kind in ("mark", "comment")}
    reply["undone"] = [each.id for each in work.answers if work.ref(each) in refs]
    where = {"question": min(questions)} if len(questions) == 1 and min(questions) else {}
    return reply | {"open": {"quiz": step.quiz, **where}}
