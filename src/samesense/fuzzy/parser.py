"""Reading a rule file."""

import codecs
import hashlib
import os
from collections.abc import Collection
from pathlib import Path

from samesense.errors import SamesenseError
from samesense.fuzzy.coverage import TooIntricateError, find_gap
from samesense.fuzzy.rules import Condition, Rule, RuleSet
from samesense.fuzzy.statements import Statement, read_statements
from samesense.fuzzy.terms import Term, Variable

FORMAT = "1"
_CORNERS = {"triangle": 3, "trapezoid": 4}


def load_rules(path: str | os.PathLike[str], *, signals: Collection[str] | None = None) -> RuleSet:
    """Read and check a rule file. `signals` are the names that its inputs may have."""
    try:
        data = Path(path).read_bytes()
    except OSError as error:
        raise SamesenseError(
            f"Cannot read the rule file {path}: {error.strerror or error}. Check the path.",
            code="cannot-read",
        ) from error
    return parse_rules(_decode(data), source=str(path), signals=signals)


def parse_rules(
    text: str, *, source: str, signals: Collection[str] | None = None, check: bool = True
) -> RuleSet:
    """Parse the text of a rule file, which mistakes call `source`.

    `check=False` skips the proof that the rules cover every input. A row for which none fires
    then scores the middle of the output's range.
    """
    text = text.removeprefix("\ufeff").replace("\r\n", "\n").replace("\r", "\n")
    statements = list(read_statements(text, source))
    _check_format(statements[0] if statements else Statement(source, 1, ""))
    inputs: dict[str, Variable] = {}
    output = None
    rule_lines = []
    for head, *body in _blocks(statements[1:]):
        if head.accept("input"):
            variable = _variable(head, body, _input_name(head, inputs, signals), is_output=False)
            inputs[variable.name] = variable
        elif head.accept("output"):
            if output is not None:
                head.fail(f"the file already has the output {output.name!r}. Keep only one.")
            output = _variable(head, body, head.name("the output's name"), is_output=True)
        else:
            rule_lines += [head, *body]
    if output is None or not inputs or not rule_lines:
        missing = "input" if not inputs else "output" if output is None else "rules"
        raise SamesenseError(
            f"{source}: the file has no {missing}. It needs 'input NAME' and 'output NAME' lines, "
            "each followed by its terms, and rules such as 'IF cosine IS high THEN same'.",
            code="rule-syntax",
        )
    rules = tuple(_rule(statement, inputs, output) for statement in rule_lines)
    content = "\n".join(" ".join(statement.words) for statement in statements)
    digest = hashlib.sha256(content.encode()).hexdigest()[:8]
    parsed = RuleSet(tuple(inputs.values()), output, rules, text, digest)
    if check:
        _check_coverage(parsed, source)
    return parsed


def _decode(data: bytes) -> str:
    if data.startswith((codecs.BOM_UTF16_LE, codecs.BOM_UTF16_BE)):
        return data.decode("utf-16", errors="replace")
    if b"\0" in data[:2]:  # UTF-16 with no mark: the first character is ASCII
        return data.decode("utf-16-be" if data[0] == 0 else "utf-16-le", errors="replace")
    try:
        return data.decode("utf-8")
    except UnicodeDecodeError:
        return data.decode("cp1252", errors="replace")


def _check_format(first: Statement) -> None:
    if not first.accept("format"):
        first.expected(f"'format {FORMAT}'", "A rule file starts with that line.", "rule-format")
    if not first.accept(FORMAT):
        cure = "Upgrade samesense to read a newer format."
        first.expected(f"the format number {FORMAT}", cure, "rule-format")
    first.end()


def _blocks(statements: list[Statement]) -> list[list[Statement]]:
    """Group each input, output or IF line with the lines that follow it."""
    blocks: list[list[Statement]] = []
    for statement in statements:
        if statement.peek().lower() in ("input", "output", "if"):
            blocks.append([statement])
        elif blocks:
            blocks[-1].append(statement)
        else:
            statement.expected("input, output or IF")
    return blocks


def _input_name(head: Statement, taken: Collection[str], signals: Collection[str] | None) -> str:
    if head.peek() in taken:
        head.fail(f"the input {head.peek()!r} is declared twice. Put its terms in one place.")
    if signals is None:
        return head.name("the input's name")
    return head.choose(signals, "a signal", "unknown-signal")


def _variable(head: Statement, body: list[Statement], name: str, *, is_output: bool) -> Variable:
    head.end()
    if not body:
        head.fail(f"{name!r} has no terms. Add lines below it such as 'high triangle 0.5 1 1'.")
    terms: dict[str, Term] = {}
    for statement in body:
        term = _term(statement)
        if term.name in terms:
            statement.fail(f"{name!r} already has a term {term.name!r}. Rename or remove one.")
        if is_output and term.corners[0] == term.corners[3]:
            statement.fail(f"the output term {term.name!r} has no area. Move its corners apart.")
        terms[term.name] = term
    return Variable(name, tuple(terms.values()))


def _term(statement: Statement) -> Term:
    name = statement.name("a term's name")
    shape = next((shape for shape in _CORNERS if statement.accept(shape)), None)
    if shape is None:
        statement.expected(
            f"a shape for the term {name!r}",
            "Use triangle or trapezoid, or start the line with input, output or IF.",
        )
    corners = []
    while statement.peek():
        corners.append(statement.number("a number"))
    if len(corners) != _CORNERS[shape]:
        statement.fail(f"a {shape} takes {_CORNERS[shape]} numbers, found {len(corners)}.")
    if corners != sorted(corners):
        found = " ".join(statement.words[2:])
        statement.fail(f"the corners {found} are out of order. Write them from low to high.")
    return Term(name, (corners[0], corners[1], corners[-2], corners[-1]))


def _rule(statement: Statement, inputs: dict[str, Variable], output: Variable) -> Rule:
    if not statement.accept("if"):
        statement.expected("input, output or IF", "A rule takes one line.")
    if "(" in statement.text or ")" in statement.text:
        statement.fail("rules take no brackets. AND binds tighter than OR; or write two rules.")
    alternatives = [[_condition(statement, inputs)]]
    while not statement.accept("then"):
        if statement.accept("or"):
            alternatives.append([])
        elif not statement.accept("and"):
            statement.expected("AND, OR or THEN")
        alternatives[-1].append(_condition(statement, inputs))
    if statement.peek(1).lower() == "is":
        statement.choose([output.name], "the output", "unknown-output")
        statement.accept("is")
    conclusion = statement.choose(output.terms, f"a term of {output.name!r}", "unknown-term")
    weight = 1.0
    if statement.accept("with"):
        weight = statement.number("a weight")
        if not 0 <= weight <= 1:
            statement.fail(f"the weight is {weight:g}. Use a number from 0 to 1.")
    elif statement.peek():
        statement.expected("WITH or the end of the line", "A rule has one conclusion.")
    statement.end()
    return Rule(statement.text, statement.line, tuple(map(tuple, alternatives)), conclusion, weight)


def _condition(statement: Statement, inputs: dict[str, Variable]) -> Condition:
    name = statement.choose(inputs, "an input", "unknown-input")
    if not statement.accept("is"):
        statement.expected(f"IS or IS NOT after {name!r}")
    negated = statement.accept("not")
    terms = inputs[name].terms
    term = statement.choose(terms, f"a term of {name!r}", "unknown-term")
    return Condition(name, terms[term], negated)


def _check_coverage(rules: RuleSet, source: str) -> None:
    try:
        gap = find_gap(rules)
    except TooIntricateError:
        raise SamesenseError(
            f"{source}: the rules are too intricate to check that they cover every input. Add a "
            "weak fallback such as 'IF x IS low OR x IS NOT low THEN ... WITH 0.01'.",
            code="rules-too-intricate",
        ) from None
    if gap is not None:
        where = " and ".join(f"{name} = {value:.10g}" for name, value in gap.items())
        raise SamesenseError(
            f"{source}: no rule fires {f'when {where}' if gap else 'for any input'}. "
            "Add a rule for that case, or widen a term so that it overlaps its neighbour.",
            code="rules-incomplete",
        )
