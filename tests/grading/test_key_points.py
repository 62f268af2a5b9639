"""A small quiz with weighted key points, beside model-labelled marks out of 3."""

import pytest

from samesense import Key

QUIZ = [
    (
        Key(
            [
                "Exercise makes the muscles respire faster, so they need more oxygen, and they "
                "make more carbon dioxide that has to be removed."
            ],
            "Why do you breathe faster when you run?",
            key_points=[
                "the muscles respire faster",
                "more oxygen is needed",
                "more carbon dioxide has to be removed",
            ],
            points=3,
        ),
        {
            "Respiration in muscles speeds up so you need more O2 and must get rid of more CO2.": 3,
            "muscles respire more, using up oxygen and making carbon dioxide to breathe out": 3,
            "To get more oxygen in and more carbon dioxide out.": 2,
            "Your body needs more oxygen.": 1,
            "Because you are scared of losing the race.": 0,
        },
    ),
    (
        Key(
            [
                "The Spanish ships were scattered by English fireships off Calais, and storms "
                "wrecked many of them on the coasts of Scotland and Ireland."
            ],
            "Give two reasons why the Spanish Armada failed.",
            key_points=[
                "English fireships scattered the fleet off Calais",
                "storms wrecked many ships off Scotland and Ireland",
            ],
            points=3,
        ),
        {
            "1) fireships 2) storms": 3,
            "Burning boats made them break formation, then gales sank lots on the way home.": 3,
            "Because of the fireships.": 1.5,
            "A storm sank their ships.": 1.5,
            "Napoleon ran out of money.": 0,
        },
    ),
    (
        Key(
            ["P = V I = 12 V × 2 A = 24 W"],
            "A lamp takes 2 A at 12 V. Calculate its power, showing the formula and the unit.",
            key_points=["P = V I", "the result is 24", "the unit is watts"],
            points=3,
        ),
        {
            "P = IV = 2 × 12 = 24 W": 3,
            "Power is voltage times current, so 12 x 2 = 24 watts.": 3,
            "P = V I = 24": 2,
            "R = V/I = 6 ohms": 0,
        },
    ),
]


@pytest.mark.parametrize(("key", "marks"), QUIZ)
def test_marks_by_key_points_are_near_the_right_ones(scorer, key, marks):
    grades = scorer.grade(list(marks), key)
    gaps = [abs(grade.mark - right) for grade, right in zip(grades, marks.values(), strict=True)]
    assert sum(gaps) / len(gaps) <= 0.5
    assert all(gap <= 1 or grade.review for gap, grade in zip(gaps, grades, strict=True))
    assert max(grade.mark for grade in grades) == 3
