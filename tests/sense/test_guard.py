"""The guard, with a model that calls everything the same: no test here rests on a real score."""

import copy
import random
import re
import subprocess
import sys
from pathlib import Path

import numpy as np
import pytest

import samesense
from samesense.sense import Sense
from samesense.sense.guard import differences, unmatched
from samesense.sense.heads import CrossEncoder
from samesense.text.pair import read_pair

TESTS = Path(__file__).parents[1]
RELEASED_RULES = TESTS / "released/data/sense-model-v1/sense.rules"
CASES = {}
for line in (TESTS / "fixtures/guard.txt").read_text("utf-8").splitlines():
    if " ‖ " in line:
        [*CASES.values()][-1].append(tuple(line.replace("⏎", "\n").split(" ‖ ")))
    elif line.startswith("["):
        CASES[line.strip("[]")] = []


def credulous_logits(model, pairs):
    high = ("sameness", "closeness", "grade.correct", "inference.entailment")
    return {name: np.full(len(pairs), 8.0 if name in high else -8.0) for name in model._heads}


@pytest.fixture(scope="module")
def credulous():
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(CrossEncoder, "logits", credulous_logits)
        yield samesense.load(Sense())


@pytest.fixture(scope="module")
def model():
    return Sense().pair_model


def outcome(result):
    return "apart" if result.verdict != "same" else "doubt" if result.unsure else "equal"


@pytest.mark.parametrize("kind", CASES)
def test_each_kind_of_difference(kind, credulous):
    wanted = kind.split()[1]
    pairs = CASES[kind] + [pair[::-1] for pair in CASES[kind]]
    for (a, b), result in zip(pairs, credulous.compare_many(pairs), strict=True):
        assert result.signals["symbols"] == {"equal": 0, "doubt": 0.5, "apart": 1}[wanted], (a, b)
        if wanted == "doubt":
            assert result.unsure, (a, b)
        else:
            assert (result.verdict == "same") == (wanted == "equal"), (a, b)
        assert result.evidence or wanted == "equal", (a, b)
        assert all({"a": a, "b": b}[x.side][x.start : x.end] == x.text for x in result.evidence)


LITERALS = re.split(
    r" \| |\n",
    """-12.5 °C | +3.75% | $1,250.40 | 0.025 mg/kg | 6.02 × 10^23 | 14:35 UTC+2 | 2027-03-14 | ≥ 18
about 140 km | 1.5 million | 120/80 | 5-10 mg | 44 BC | v2.10.3 | 10.0.12.7:8080 | AB-48213
ann+1@example.com | https://example.com/a?id=7&x=2 | /var/log/app2.log | max_len2 | ٣٤٥
y = 2x + 3 | x² - 4 ≤ 0 | (a + b)/(c - d) | 3^2 * 4 | \\frac{x+1}{2} | 2H₂ + O₂ → 2H₂O | Fe³⁺
`i += 2` | `a[1:-1]` | `x != y && z` | rm -rf ./tmp2 | f(x) = √(x + 1) | A ∪ B | 2 + 2 = 4""",
)
FRAMES = [
    ("{}", "{}"),
    ("Use {} here.", "Use {} here."),
    ("We noted {} in the log.", "In the log, we wrote down {}."),
]
ALIKE = ["0123456789", "٠١٢٣٤٥٦٧٨٩", "²³⁴", "₂₃₄", "+-*/^=<>≤≥", "⁺⁻", "$€£", "%‰", "∪∩", "→←⇌"]


def changed(literal, rng):
    """Exchange one digit or symbol for another of its kind, or leave it out."""
    at, others = rng.choice(
        [(at, kind) for at, each in enumerate(literal) for kind in ALIKE if each in kind]
    )
    return literal[:at] + rng.choice([*others.replace(literal[at], ""), ""]) + literal[at + 1 :]


def test_one_changed_symbol_sign_or_digit_is_never_surely_the_same(credulous):
    rng, pairs = random.Random(0), []
    for literal in LITERALS * 12:
        other, frames = changed(literal, rng), rng.choice(FRAMES)
        # Leaving these out changes nothing: "+3" is 3, "0.5" is ".5", and "AB-4" is "AB4".
        if not re.fullmatch(r"3\.75%|\$1,250\.4|\.025 mg/kg|AB48213|2027-3-14", other):
            pairs.append((frames[0].format(literal), frames[1].format(other)))
    results = credulous.compare_many(pairs)
    assert [pair for pair, x in zip(pairs, results, strict=True) if outcome(x) == "equal"] == []


@pytest.mark.parametrize(
    ("a", "b", "marked"),
    [
        ("ls -R", "ls -r", ["R", "r"]),
        ("x != y", "x = y", ["!=", "="]),
        ("The quick build is 🟢.", "The fast build is 🟡.", ["🟢", "🟡"]),
        ("Learn C++ first.", "Learn C first.", ["++"]),
        ("if a:\n    b()\n    c()", "if a:\n    b()\nc()", ["c()", "c()"]),
    ],
)
def test_the_place_comes_first_in_the_evidence_and_is_the_reason(a, b, marked, credulous):
    for explain in (False, True):
        result = credulous.compare(a, b, explain=explain)
        assert [each.text for each in result.evidence[: len(marked)]] == marked
        assert f'"{marked[0]}"' in result.reason


@pytest.mark.parametrize(("x", "y"), [("1.500", "1,500"), ("03/04/2027", "3 April 2027")])
def test_an_ambiguous_spelling_is_unsure_and_the_reason_says_so(x, y, scorer):
    result = scorer.compare(f"It says {x} there.", f"It says {y} there.")
    assert result.unsure
    assert f'ambiguous whether "{x}" is "{y}"' in result.reason


@pytest.mark.parametrize(
    ("a", "b"),
    [
        ("Age is at least 18.", "Age ≥ 18."),
        ("So y = 2x + 4.", "So y - 4 = 2x."),
        ("A → B", "A -> B"),
    ],
)
def test_the_model_gets_one_spelling_of_what_is_equal(a, b):
    assert len(set(read_pair(a, b).for_model())) == 1


def test_a_doubt_in_any_piece_of_a_long_text_counts(credulous):
    body = " ".join(f"The surveyor inspected the roof of house {n}." for n in range(12))
    result = credulous.compare(f"Tell us. {body} Nice work.", f"Call us. {body} Nice work 🙄.")
    assert (outcome(result), result.evidence[0].text) == ("doubt", "🙄")


def test_the_released_rules_keep_their_score_and_gain_the_doubt(credulous):
    released = samesense.load(Sense(rules=RELEASED_RULES))
    parted, alike = released.compare_many([("It is 🟢.", "It is 🟡."), ("It is on.", "It's on.")])
    assert (outcome(parted), outcome(alike)) == ("doubt", "equal")
    assert parted.probability == alike.probability


def test_dedupe_parts_what_differs_only_in_case_or_a_symbol(credulous):
    texts = [
        "ls -R",
        "ls -r",
        "Build 🟢",
        "Build 🟡",
        "Expand 2(x + 3)",
        "Expand (3 + x)*2",
        "ls -R",
    ]
    assert [group.representative for group in credulous.dedupe(texts)] == [0, 1, 2, 3, 4]


@pytest.mark.parametrize(
    ("answer", "reference", "review"),
    [
        ("It gives off Co.", "It gives off CO.", True),
        ("The loop runs while i <= n.", "The loop runs while i < n.", True),
        ("x^2 + 2x + 1", "(x + 1)^2", True),
        ("a = F/m", "F = ma", False),
        ("The loop runs while i<n", "The loop runs while i < n.", False),
    ],
)
def test_an_answer_that_the_guard_parts_is_reviewed(answer, reference, review, credulous):
    [grade] = credulous.grade([answer], reference)
    assert (grade.verdict, grade.review) == ("correct", review)
    assert any(each.kind == "symbol" for each in grade.evidence) == review


PASSAGE = (
    "The lab, built in 2019, is kept at −5 °C. It has 120 rats and 8 mice, and runs C++ on 3 mW. "
    "We use F = ma, and keep p < 0.05. Status: 🟢. Run `ls -R` on 03/04/2027."
)


@pytest.mark.parametrize(
    ("claim", "lacking"),
    [
        ("The lab is cold.", []),
        ("It is kept at minus five degrees Celsius 🙂", []),
        ("It has over 100 rats.", []),
        ("They use a = F/m, and p is less than 0.05.", []),
        ("It runs C++.", []),
        ("It is kept at 5 °C.", ["5 °C"]),
        ("It was built in 2018.", ["2018"]),
        ("It has 8 rats and 120 mice.", ["8", "120"]),
        ("It runs C on 3 MW.", ["C", "3 MW"]),
        ("They use a = m/F.", ["a = m/F"]),
        ("They keep p > 0.05.", ["p > 0.05"]),
        ("Status: 🔴", ["🔴"]),
        ("Run ls -r", ["-r"]),
        ("It is on 3 April 2027.", ["3 April 2027"]),
    ],
)
def test_one_way(claim, lacking, model):
    assert [claim[slice(*span)] for span in unmatched(claim, PASSAGE, model)] == lacking


def test_a_checkbox_in_a_claim_needs_none_in_prose_but_not_the_other_kind(model):
    assert unmatched("[x] Tests written", "The tests are written.", model) == []
    assert unmatched("[x] Tests written", "- [ ] Tests written", model) == [(0, 3)]


def test_the_guard_asks_the_model_what_it_can_read(model):
    assert [*map(model.can_read, ["café", "猫", "кот", "ℝ", "ǅ", "ꞡa"])] == [True] + [False] * 5
    polyglot = copy.copy(model)
    polyglot.can_read = lambda word: True
    pair = read_pair("Это кот.", "Это кошка.")
    assert differences(pair, model)
    assert not differences(pair, polyglot)


@pytest.mark.parametrize(
    "piece",
    ["(", "x+", "9^", "`", "*a", "a=", "\\frac{", "👍", "x ", "1 ", "H₂", "[1,", "猫 ", "a/"],
)
def test_the_longest_texts_are_guarded(piece, model):
    text = piece * (19_990 // len(piece))
    assert differences(read_pair(f"{text} y < z", f"{text} y > z"), model)


def test_a_formula_is_never_run(tmp_path, model):
    text = f"x + __import__('pathlib').Path(r'{tmp_path / 'ran'}').touch()"
    assert differences(read_pair(text, text.replace("+", "-")), model)
    assert not list(tmp_path.iterdir())


def test_prose_loads_no_formula_parser():
    code = (
        "import sys; from samesense.text.pair import read_pair;"
        "read_pair('It costs $5.', 'A well-known price.').for_model();"
        "assert 'samesense.text.formulas' not in sys.modules"
    )
    subprocess.run([sys.executable, "-c", code], check=True)
