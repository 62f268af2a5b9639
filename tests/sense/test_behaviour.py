"""The default model by kind of difference. The pairs are model-written, and not trained on."""

import csv

import pytest

SAME = {
    "rewording": ("The ferry was delayed by fog.", "Fog made the ferry late."),
    "question": ("How do I reset my router?", "What's the way to reset my router?"),
    "typo": ("The warehouse closes on Sunday.", "The warehuose closes on Sunday."),
    "case": ("The valve must stay shut.", "THE VALVE MUST STAY SHUT"),
    "contraction": ("The kiln does not need repair.", "The kiln doesn’t need repair."),
    "passive": ("The auditor questioned the clerk.", "The clerk was questioned by the auditor."),
    "number in words": ("We planted twelve oaks.", "We planted 12 oaks."),
    "unit": ("Dissolve 0.5 g in water.", "Dissolve 500 mg in water."),
    "date": ("The lease ends on 3 March 2027.", "The lease ends on 2027-03-03."),
    "double negation": ("A refund is possible.", "A refund is not impossible."),
    "negated antonym": ("The gate is not locked.", "The gate is unlocked."),
    "converse": ("Sand the door before painting it.", "Paint the door after sanding it."),
    "pleasantries": ("The depot opens at dawn.", "Hi there! The depot opens at dawn. Thanks!"),
    "symmetric roles": ("Imani and Piotr share a desk.", "Piotr and Imani share a desk."),
}
CONTRADICTION = {
    "not": ("The mushroom is edible.", "The mushroom is not edible."),
    "prefix": ("The contract is valid.", "The contract is invalid."),
    "never": ("The alarm rang that night.", "The alarm never rang that night."),
    "fails to": ("The patch fixes the leak.", "The patch fails to fix the leak."),
    "antonym": ("Rents rose last spring.", "Rents fell last spring."),
    "command": ("Enable the rear camera.", "Disable the rear camera."),
    "nobody": ("Somebody signed the form.", "Nobody signed the form."),
}
NOT_SAME = {
    "roles": ("The auditor questioned the clerk.", "The clerk questioned the auditor."),
    "passive roles": ("The fox chased the hound.", "The fox was chased by the hound."),
    "value": ("Dissolve 5 mg in water.", "Dissolve 50 mg in water."),
    "unit": ("Dissolve 5 mg in water.", "Dissolve 5 g in water."),
    "version": ("Upgrade to version 2.10.", "Upgrade to version 2.1."),
    "identifier": ("Cancel order A-4471.", "Cancel order A-4417."),
    "name": ("Send the draft to Imani.", "Send the draft to Piotr."),
    "direction": ("Trains from Ghent to Lille", "Trains from Lille to Ghent"),
    "before and after": ("Stretch before you swim.", "Stretch after you swim."),
    "scope": ("Not all of the seeds sprouted.", "None of the seeds sprouted."),
    "quantifier": ("All of the lockers are taken.", "Some of the lockers are taken."),
    "modal": ("Visitors must wear a badge.", "Visitors may wear a badge."),
    "added detail": ("The pool is open.", "The pool is open to members only, except on Mondays."),
    "added fact among pleasantries": (
        "The depot opens at dawn.",
        "Hi there! The depot opens at dawn. Its gate needs a code. Thanks!",
    ),
}
COMPATIBLE = [
    ("The app supports dark mode.", "The app supports light mode."),
    ("The shop is open on Monday.", "The shop is open on Tuesday."),
    ("You can enable notifications in Settings.", "You can disable notifications in Settings."),
]
UNRELATED = [
    ("The harbour froze in January.", "She tuned the cello twice."),
    ("I do not like olives.", "The server has 8 cores."),
    ("The train leaves at 5 pm.", "He was not born in 1990."),
]


@pytest.mark.parametrize("kind", SAME)
def test_a_harmless_difference_is_same(kind, scorer):
    result = scorer.compare(*SAME[kind], explain=False)
    assert result.verdict == "same"
    assert result.similarity >= 0.75


@pytest.mark.parametrize("kind", CONTRADICTION)
def test_an_opposite_is_a_contradiction(kind, scorer):
    result = scorer.compare(*CONTRADICTION[kind], explain=False)
    assert result.verdict == "contradiction"
    assert result.similarity <= 0.5


@pytest.mark.parametrize("kind", NOT_SAME)
def test_a_decisive_difference_is_not_same(kind, scorer):
    result = scorer.compare(*NOT_SAME[kind], explain=False)
    assert result.verdict != "same"
    assert result.similarity < 0.75


@pytest.mark.parametrize("pair", COMPATIBLE)
def test_facts_that_can_both_hold_are_no_contradiction(pair, scorer):
    assert scorer.compare(*pair, explain=False).verdict == "different"


@pytest.mark.parametrize("pair", UNRELATED)
def test_unrelated_texts_are_different_whatever_they_negate(pair, scorer):
    result = scorer.compare(*pair, explain=False)
    assert result.verdict == "different"
    assert result.similarity < 0.3


def test_everyday_cases(scorer, fixtures):
    with (fixtures / "everyday.csv").open(encoding="utf-8") as file:
        rows = list(csv.DictReader(file))
    results = scorer.compare_many((row["text_a"], row["text_b"]) for row in rows)
    said = [
        (each.verdict == "same", row["label"] == "same")
        for each, row in zip(results, rows, strict=True)
    ]
    assert sum(ours == gold for ours, gold in said) >= 57
