"""Keys as teachers write them. The method here passes an answer only if it has the key's words."""

import re

import pytest

import samesense
from samesense import Comparison, Key, SamesenseError


class Literal:
    signature = "literal"

    def compare(self, pairs, *, explain=False):
        words = ([set(re.findall(r"\w+", text.lower())) for text in pair] for pair in pairs)
        return [
            Comparison(similarity=0.3, probability=float(b <= a), verdict="same")
            if b <= a
            else Comparison(similarity=0.3, probability=0.0, verdict="different")
            for a, b in words
        ]


def grade(answer, reference, question=None, **options):
    return samesense.load(Literal()).grade([answer], Key(reference, question, **options))[0]


@pytest.mark.parametrize(
    "reference",
    [
        "Any one of: iron, cobalt, nickel",
        "any of iron, cobalt or nickel.",
        "One of the following:\n- iron\n- cobalt\n- nickel",
        "iron / cobalt / nickel",
        "iron OR cobalt OR nickel",
    ],
)
def test_one_alternative_is_a_full_answer(reference):
    assert [grade(x, reference).credit for x in ("cobalt", "It is nickel", "tin")] == [1, 1, 0]


@pytest.mark.parametrize(
    ("reference", "question"),
    [("distance / time", "Give the formula for speed."), ("speed = distance / time", None)],
)
def test_a_quotient_is_no_choice(reference, question):
    assert grade("distance", reference, question).credit == 0


def test_prose_that_starts_like_a_choice_is_prose():
    assert grade("It can be any of its edges", "Any of its edges").credit == 1
    assert grade("two", "One of the twins, or both").credit == 0


@pytest.mark.parametrize(
    ("answer", "credit"),
    [("wind and tides", 1), ("tides, wind, sunlight", 1), ("wind and coal", 0.5), ("coal", 0)],
)
def test_any_two_of(answer, credit):
    found = grade(answer, "Any two of: wind; sunlight; tides; falling water")
    assert found.credit == credit
    assert "falling" not in found.feedback  # no one of them is missing


def test_a_list_is_right_in_any_order_and_earns_by_its_items():
    reference = "Solid, liquid and gas"
    assert grade("gas, solid, liquid", reference).credit == 1
    found = grade("gas and solid", reference)
    assert found.credit == pytest.approx(2 / 3)
    assert found.feedback == 'It is partly right, but does not say "liquid".'


def test_a_list_whose_order_is_asked_for_earns_nothing_by_its_items():
    assert grade("egg, adult", "egg, larva, pupa, adult", "Give the stages in order.").credit == 0


@pytest.mark.parametrize(
    ("reference", "answer", "credit"),
    [
        ("9.81 ± 0.1 m/s²", "9.8 m/s^2", 1),
        ("9.81 m/s² (+/- 0.1)", "g = 19.6 / 2 = 9.75 m/s²", 1),
        ("9.81 ± 0.1 m/s²", "9.6 m/s²", 0),
        ("9.81 ± 0.1 m/s²", "9.8", 0.5),
        ("9.81 ± 0.1 m/s²", "9.8 kg", 0),
        ("9.81 ± 0.1", "9.71", 1),
        ("500 g ± 2%", "0.51 kg", 1),
        ("500 g ± 2%", "511 g", 0),
        ("2 kg ± 50 g", "2.04 kg", 1),
        ("2 kg ± 50 g", "2.4 kg", 0),
        ("45% ± 2%", "47%", 1),
        ("-40 ± 1 °C", "-40 °F", 1),
        ("-40 ± 1 °C", "40 °C", 0),
        ("12 ± 1 widgets", "13 widgets", 1),
        ("9.81 ± 0.1", "I ran out of time", 0),
    ],
)
def test_a_number_within_its_tolerance_and_with_its_unit(reference, answer, credit):
    assert grade(answer, reference).credit == credit


def test_a_unit_that_the_question_names_may_be_left_out():
    assert grade("505", "500 g ± 2%", "Give the mass in g.").credit == 1


@pytest.mark.parametrize("answer", ["3 or 9.8", "It is not 9.8"])
def test_a_hedged_or_denied_number_never_passes_unseen(answer):
    found = grade(answer, "9.81 ± 0.1")
    assert found.review or not found.credit


@pytest.mark.parametrize(
    ("reference", "answer", "verdict"),
    [
        ("18 J", "E = ½ × 4 × 3² = 0.018 kJ", "correct"),
        ("E = 1/2 m v^2 = 18 J", "2 x 9 = 18 joules.", "correct"),
        ("18 J", "18 J / 2 = 9 J", "contradictory"),
        ("56", "There are 8 rows of 7.\n**Answer:** 56", "correct"),
        ("P = IV", "V = P/I", "correct"),
        ("P = IV", "P = I/V", "contradictory"),
        ("P = I^2 R", "P = I²R = 2² × 5 = 20 W", "correct"),
        ("4x^3 + 1", "f'(x) = 1 + 4x³", "correct"),
        ("4x^3 + 1", "4x^2 + 1", "contradictory"),
        ("2H₂ + O₂ → 2H₂O", "O2 + 2H2 -> 2H2O", "correct"),
        ("2H₂ + O₂ → 2H₂O", "2H2O -> 2H2 + O2", "contradictory"),
    ],
)
def test_working_and_formulas_are_marked_by_what_they_come_to(reference, answer, verdict):
    found = grade(answer, reference)
    assert (found.verdict, found.review) == (verdict, False)


def test_another_form_of_a_formula_passes_for_the_teacher_to_confirm():
    found = grade("(x + 1)^2", "x^2 + 2x + 1", "Expand (x + 1)^2.")
    assert found.review or not found.credit


@pytest.mark.parametrize(
    ("reference", "right", "wrong"),
    [
        ("pattern: *chloro*", "In the Chloroplasts.", "In the nucleus"),
        ("pattern: a[?]", "A[1]", "a?"),
        (r"regex: colou?r\s+blind(ness)?", "Color blindness.", "blind"),
    ],
)
def test_a_pattern(reference, right, wrong):
    assert (grade(right, reference).credit, grade(wrong, reference).credit) == (1, 0)


def test_an_expression_that_never_ends_leaves_the_answer_to_the_teacher():
    found = grade("a" * 3000 + "b", r"regex: (a|aa)+(\1|a)*c?")
    assert found.credit == 0


@pytest.mark.parametrize(
    ("reference", "cure"),
    [
        ("Any five of: red, green, blue", "asks for 5 and lists 3"),
        ("Any two of: red green blue", "commas"),
        ("9.81 ± abit", "9.81 ± 0.1"),
        ("regex: (unclosed", "Correct the expression"),
        ("pattern: *", "Give the words"),
    ],
)
def test_a_key_that_cannot_be_read_says_so_before_any_marking(reference, cure):
    with pytest.raises(SamesenseError, match=cure) as caught:
        samesense.load(Literal()).grade([], reference)
    assert caught.value.code == "bad-key"


def test_strictness_is_kept_and_checked():
    key = Key(["It floats."], strictness="Lenient")
    assert Key.from_dict(key.to_dict()).strictness == "lenient"
    with pytest.raises(SamesenseError, match="strict, normal or lenient"):
        Key(["It floats."], strictness=0.5)
    credits = [
        grade("9.8", "9.8 ± 0.1 m", strictness=x).credit for x in ("strict", None, "lenient")
    ]
    assert credits == [0, 0.5, 1]


@pytest.mark.parametrize(
    ("reference", "question", "answer"),
    [
        ("mass / volume", "What is density?", "mass"),
        ("120 km / h", None, "h"),
        ("An OR gate", None, "gate"),
        ("It increases / goes up because particles move faster", None, "It increases"),
        ("x = 5", None, "x != 5"),
        ("x = 5", None, "x >= 5"),
        ("x = 5", None, "y = 5"),
        ("x <= 5", None, "x >= 5"),
        ("F = ma", None, "W = ma"),
        ("At least one of the parents is a carrier, and it is recessive", None, "it is recessive"),
        ("Two of the angles are equal: it is isosceles", None, "it is isosceles"),
        ("Monday, July 20, 1969", None, "Monday"),
        ("Trinidad and Tobago", "Name the country.", "Tobago"),
        ("egg, larva, adult", "Arrange the stages from first to last.", "larva"),
        ("Any one of:\n1.5\n2.5", None, "5"),
        ("Any one of:\n-2\n-3", None, "3"),
        ("2 ± √3", None, "2"),
        ("50 ± 1.96 × 2, or 46.08 to 53.92", None, "50"),
        ("P = I^2 R", None, "P = I^2 R = 3I"),
        ("x = (-3 ± √5)/2", None, "x = 1"),
        ("500 g ± 2%", None, "less than 500 g"),
        ("Any two of: wind, solar, tidal", None, "coal, oil, gas, wind, solar, nuclear"),
        ("Any two of: wind, solar, heat from deep rocks", None, "coal, oil, wind, solar"),
        ("2500 m", "Convert 2.5 km to metres.", "2.5 km"),
        ("3/4", "Simplify 6/8.", "6/8"),
    ],
)
def test_a_key_is_not_read_so_that_a_wrong_answer_earns_unseen(reference, question, answer):
    found = grade(answer, reference, question)
    assert found.review or not found.credit


@pytest.mark.parametrize(
    "reference",
    [
        "Any two: wind, solar, tidal",
        "wind, solar, tidal (any two)",
        "Any two of: wind / wind power, solar, tidal",
        "Two of the following sources:\n1. solar\n2. wind\n3. tidal",
        "Any two of wind, solar or tidal",
    ],
)
def test_a_choice_of_two_however_it_is_put(reference):
    assert [grade(x, reference).credit for x in ("solar and tidal", "solar")] == [1, 0.5]


def test_a_listed_wrong_answer_is_wrong_though_it_equals_the_reference():
    assert grade("500 g", "0.5 kg", wrong_answers=["500 g"]).credit == 0


def test_a_value_without_its_unit_earns_by_the_strictness():
    assert [grade("18", "18 J", strictness=x).credit for x in ("strict", None)] == [0, 0.5]
    assert grade("18", "18 J", "Give the energy in J.").credit == 1


def test_a_unit_that_may_be_the_same_is_left_to_the_teacher():
    assert grade("9.8 N/kg", "9.81 ± 0.1 m/s²").review


@pytest.mark.parametrize(
    ("reference", "question", "answer", "credit"),
    [
        ("9.8 ± 0.1 m/s2", None, "9.8 m/s2", 1),
        ("9.8 ± 0.1 m/s²", None, "9.75 m/s/s", 1),
        ("2.7 ± 0.1 g/cm3", None, "2.65 g/cm³", 1),
        ("2.7 ± 0.1 g/cm3", None, "2.9 g/cm3", 0),
        ("300 J", None, "E = 60 x 5 = 300J", 1),
        ("2H2 + O2 -> 2H2O", None, "O2 + 2H2 = 2H2O", 1),
        ("False", None, "F", 1),
        ("False", None, "t", 0),
        ("wind, solar, tidal", "Name one renewable source.", "solar", 1),
        ("wind / solar / tidal", "Name two renewable sources.", "solar", 0.5),
        ("3, 4, 5, 6", "Give one run of four numbers.", "4", 0.25),
        ("Two of: wind / solar / tidal", None, "tidal and wind", 1),
        ("egg, larva, pupa", "Give the stages in order.", "egg, pupa, larva", 0),
        ("egg, larva, pupa", "Give the stages in order.", "egg then larva then pupa", 1),
        ("9.8 (allow 9.81 or 10)", None, "9.81", 1),
        ("9.8 (allow 9.81 or 10)", None, "9", 0),
        ("Oxygen (accept O2; do not accept air)", None, "oxygen", 1),
        ("Oxygen (accept O2; do not accept air)", None, "O2", 1),
        ("Oxygen (accept O2; do not accept air)", None, "air", 0),
    ],
)
def test_keys_and_units_as_they_are_really_typed(reference, question, answer, credit):
    found = grade(answer, reference, question)
    assert (found.credit, found.review) == (credit, False)


@pytest.mark.parametrize(
    ("reference", "answer"),
    [
        ("iron / cobalt / nickel", "iron or copper"),
        ("iron", "copper, iron, gold"),
        ("pattern: *chloroplast*", "nucleus, chloroplast, vacuole"),
        ("6.5-7.5", "7"),
        ("V = IR", "U = RI"),
    ],
)
def test_what_only_the_teacher_can_tell_goes_to_review(reference, answer):
    assert grade(answer, reference).review


def test_two_right_alternatives_are_no_hedge():
    assert not grade("iron or nickel", "iron / cobalt / nickel").review
