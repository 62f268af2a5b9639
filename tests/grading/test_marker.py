"""Grouping like answers, and learning from the teacher's marks."""

import pytest

from samesense import Key, SamesenseError

KEY = Key(["Ice is less dense than water."], "Why does ice float?", points=4)
ANSWERS = [
    "Because it has a lower density than water",
    "because it has a lower density than water.",
    "Hydrogen bonds hold the molecules in an open lattice",
    "Hydrogen bonds hold its molecules in an open lattice.",
    "The molecules are held in an open lattice by hydrogen bonds",
    "Ice is not less dense than water",
    "Ice is more dense than water",
    "I went to the cinema on Saturday",
    "",
    " ",
    "Why does ice float?",
    "Hydrogen bonds hold the molecules in an open lattice",
]
RIGHT, LATTICE, DENIED, OPPOSITE, OFF_TOPIC, BLANK, COPIED, TWIN = 0, 2, 5, 6, 7, 8, 10, 11


@pytest.fixture(scope="module")
def marker(scorer):
    return scorer.marker()


@pytest.fixture(scope="module")
def grades(marker):
    return marker.grade(ANSWERS, KEY)


def test_groups_hold_every_answer_once_and_one_mark_each(marker, grades):
    groups = marker.groups(ANSWERS, grades)
    assert sorted(at for group in groups for at in group) == list(range(len(ANSWERS)))
    assert all(len({grades[at].mark for at in group}) == 1 for group in groups)
    doubtful = [grades[group[0]].review for group in groups]
    assert doubtful == sorted(doubtful, reverse=True)


def test_like_answers_share_a_group_and_opposites_do_not(marker, grades):
    group_of = {at: group[0] for group in marker.groups(ANSWERS, grades) for at in group}
    assert group_of[RIGHT] == group_of[RIGHT + 1]
    assert group_of[LATTICE] == group_of[TWIN]
    assert group_of[BLANK] == group_of[BLANK + 1]
    assert len({group_of[at] for at in (RIGHT, LATTICE, DENIED, OPPOSITE, OFF_TOPIC)}) == 5


def test_no_marks_change_nothing(marker, grades):
    assert marker.revise(ANSWERS, grades, {}, KEY) == grades
    assert marker.revise([], [], {}, KEY) == marker.groups([], []) == marker.grade([], KEY) == []


def test_the_teachers_mark_stands_unrounded_and_holds_for_the_same_words(marker, grades):
    revised = marker.revise(ANSWERS, grades, {LATTICE: 0.6}, KEY, step=1)
    assert (revised[LATTICE].mark, revised[LATTICE].review) == (2.4, False)
    assert (revised[TWIN].credit, revised[TWIN].review) == (0.6, True)


def test_a_mark_carries_to_like_answers_and_no_further(marker, grades):
    revised = marker.revise(ANSWERS, grades, {LATTICE: 1, LATTICE + 1: 1}, KEY)
    assert revised[LATTICE + 2].credit >= 0.7 > grades[LATTICE + 2].credit
    assert [revised[at].credit for at in (DENIED, OPPOSITE, OFF_TOPIC, BLANK, COPIED)] == [0] * 5
    assert revised[RIGHT].credit == 1


def test_an_answer_raised_from_nothing_loses_the_feedback_that_explained_its_zero(marker):
    answers = [ANSWERS[OFF_TOPIC]] * 2
    grades = marker.grade(answers, KEY)
    proposal = marker.revise(answers, grades, {0: 0.5}, KEY)[1]
    assert (grades[1].credit, proposal.credit) == (0, 0.5)
    assert proposal.feedback == "Marked up to follow the teacher's marks."


def test_a_strict_mark_lowers_like_answers(marker, grades):
    revised = marker.revise(ANSWERS, grades, {RIGHT: 0.5}, KEY)
    assert revised[RIGHT + 1].credit < grades[RIGHT + 1].credit


def test_two_marks_for_the_same_words_send_the_third_to_review(marker):
    answers = ["It is lighter"] * 3
    revised = marker.revise(answers, marker.grade(answers, KEY), {0: 1, 1: 0}, KEY)
    assert [(grade.credit, grade.review) for grade in revised] == [
        (1, False),
        (0, False),
        (0.5, True),
    ]


@pytest.mark.parametrize(("marked", "code"), [({99: 1}, "bad-index"), ({0: 2}, "bad-number")])
def test_bad_marks_are_refused(marker, grades, marked, code):
    with pytest.raises(SamesenseError) as caught:
        marker.revise(ANSWERS, grades, marked, KEY)
    assert caught.value.code == code


def test_case_makes_no_other_answer_except_in_a_symbol(marker):
    answers, key = ["Lyon", "lyon", "Co", "CO"], Key(["Paris"])
    revised = marker.revise(answers, marker.grade(answers, key), {0: 0.7, 2: 0.35}, key)
    assert revised[1].credit == 0.7
    assert "same answer" not in revised[3].cause


def test_crediting_other_names_for_a_term_credits_no_wrong_one(marker):
    answers = ["Fe", "steel", "copper", "aluminium", "not iron"]
    key = Key(["iron / cobalt / nickel"], "Name a metal that is attracted to a magnet.")
    grades = marker.grade(answers, key)
    assert marker.revise(answers, grades, {0: 1, 1: 1}, key)[2:] == grades[2:]
