"""Marking with the default model."""

from dataclasses import replace

import pytest

import samesense
from samesense import Key
from samesense.grading.key import WrongAnswer

SEARCH = Key(["The list must be sorted."], "What must be true of a list for binary search to work?")
STACK = Key(
    ["A stack is last in, first out: push adds an item to the top and pop removes the top item."],
    "How does a stack add and remove items?",
)
ICE = Key(["Ice is less dense than water."], "Why does ice float?")
BULB = Key(["The circuit is closed."], "Why does the bulb in this circuit light?")
MASS = Key(["The sample weighs 500 g."], "What does the sample weigh?")
LEAVES = Key(["They absorb light and take in carbon dioxide."], "What do leaves do for a plant?")


@pytest.mark.parametrize(
    ("key", "answer"),
    [
        (SEARCH, "It has to be in sorted order."),
        (SEARCH, "The list must be sorted, so that half of it can be ruled out at each step."),
        (SEARCH, "it needs to be sortde"),
        (STACK, "Last in, first out. Push puts an item on top, and pop takes the top item off."),
        (ICE, "Because its density is lower than that of water."),
        (ICE, "BECAUSE IT IS LESS DENSE THAN WATER"),
        (ICE, "It is less dense"),
        (BULB, "Because it is closed"),
        (MASS, "It weighs 0.5 kg"),
    ],
)
def test_a_right_answer_gets_full_marks(scorer, key, answer):
    [found] = scorer.grade([answer], key, points=2)
    assert (found.verdict, found.mark) == ("correct", 2)


@pytest.mark.parametrize(
    ("key", "answer"),
    [
        (SEARCH, "The list must be unsorted."),
        (STACK, "a stack is not last in, first out"),
        (STACK, "A stack is last in, first out: pop adds an item and push removes the top item."),
        (ICE, "Ice is more dense than water."),
        (ICE, "Water is less dense than ice."),
        (BULB, "Because it is open"),
        (MASS, "It weighs 500 mg"),
    ],
)
def test_a_contradiction_gets_nothing(scorer, key, answer):
    [found] = scorer.grade([answer], key)
    assert (found.verdict, found.mark) == ("contradictory", 0)


@pytest.mark.parametrize(
    ("key", "answer", "missing"),
    [(STACK, "Push adds an item to the top.", "last in"), (LEAVES, "They absorb light.", "carbon")],
)
def test_saying_less_is_partial_and_the_rest_is_named(scorer, key, answer, missing):
    [less] = scorer.grade([answer], key)
    [more] = scorer.grade(key.references, answer, key.question)
    assert (less.verdict, more.verdict) == ("partial", "correct")
    assert 0 < less.credit < 1
    assert missing in less.feedback


def test_feedback_names_the_word_that_contradicts(scorer):
    [found] = scorer.grade(["Ice is more dense than water."], ICE)
    assert found.feedback == 'It has "more" where the reference has "less".'


@pytest.mark.parametrize("key", [SEARCH, STACK, ICE])
def test_another_subject_is_irrelevant(scorer, key):
    [found] = scorer.grade(["I had a crêpe at the café before class."], key)
    assert (found.verdict, found.mark, found.review) == ("irrelevant", 0, False)


def test_key_points_are_met_in_other_words(scorer):
    key = Key(
        question=LEAVES.question, key_points=["They absorb light", "They take in carbon dioxide"]
    )
    answers = ["They capture sunlight and absorb carbon dioxide.", "They capture sunlight.", "Fall"]
    assert [found.mark for found in scorer.grade(answers, key, points=2)] == [2, 1, 0]


def test_a_known_wrong_answer_is_known_in_other_words(scorer):
    wrong = WrongAnswer("There is air trapped in the ice.", "Ice without bubbles floats too.")
    key = Key(ICE.references, ICE.question, wrong_answers=[wrong])
    mistaken, right = scorer.grade(
        ["It has air trapped inside it", "It is less dense than water"], key
    )
    assert (mistaken.feedback, mistaken.mark, right.mark) == (wrong.feedback, 0, 1)


def test_a_long_answer_is_read_to_its_end(scorer):
    padding = " ".join(f"We wrote up part {n} of the experiment in our books." for n in range(30))
    ends = ["Ice has a lower density than water.", "Ice has a higher density than water."]
    right, wrong = scorer.grade([f"{padding} {end}" for end in ends], ICE)
    assert right.credit > 0 == wrong.credit


def test_a_grade_does_not_depend_on_the_rest_of_the_class(scorer):
    answers = [
        "It is lighter",
        "It is cold",
        "",
        "It is lighter",
        "Its molecules are further apart",
    ]
    alone = [scorer.grade([answer], ICE)[0] for answer in answers]
    together = scorer.grade(answers, ICE)
    assert [found.credit for found in together] == [found.credit for found in alone]
    assert [f.doubt for f in together] == pytest.approx([f.doubt for f in alone], abs=1e-3)


def test_the_plain_function_uses_the_default_model(scorer):
    arguments = ["It is less dense"], ICE.references[0], ICE.question
    assert samesense.grade(*arguments) == scorer.grade(*arguments)


def test_cosine_marks_too_and_rules_still_guard_it():
    answers = [
        "Ice is less dense than water is.",
        "Ice is not less dense than water.",
        "I like jam",
    ]
    found = samesense.load("cosine").grade(answers, ICE)
    assert [each.verdict for each in found] == ["correct", "contradictory", "irrelevant"]


def test_an_acronym_spelled_out_passes(scorer):
    for answer, reference in [
        ("Transmission Control Protocol", "TCP"),
        ("RAM", "random access memory"),
    ]:
        [grade] = scorer.grade([answer], reference)
        assert grade.credit == 1
    [other] = scorer.grade(["User Datagram Protocol"], "TCP")
    assert other.verdict != "correct"
    assert other.review or other.credit == 0


def test_two_keywords_never_pass_unseen_for_a_long_reference(scorer):
    [grade] = scorer.grade(["With push and pop."], STACK)
    assert grade.review or grade.credit < 1


@pytest.mark.parametrize(("answer", "reference"), [("ethanal", "ethanol"), ("ilium", "ileum")])
def test_a_near_term_never_passes_unseen(scorer, answer, reference):
    [grade] = scorer.grade([answer], reference)
    assert grade.review or not grade.credit


@pytest.mark.parametrize("strictness", ["strict", "lenient"])
def test_strictness_takes_no_answer_out_of_review(scorer, strictness):
    answers = ["It is light", "Because of its density", "It is cold", "It weighs less", "Air"]
    usual, found = (scorer.grade(answers, replace(ICE, strictness=x)) for x in (None, strictness))
    assert any(each.review for each in usual)
    assert all(now.doubt >= before.doubt for before, now in zip(usual, found, strict=True))
