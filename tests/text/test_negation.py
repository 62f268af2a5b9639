import pytest

from samesense.text import read


@pytest.mark.parametrize(
    ("text", "cue", "focus"),
    [
        ("The theory is not applicable here.", "not", "applicable"),
        ("It doesn’t really work.", "doesn’t", "work"),
        ("i dont like it", "dont", "like"),
        ("IT ISN'T SAFE", "ISN'T", "SAFE"),
        ("We do n't agree .", "n't", "agree"),
        ("You cannot enter.", "cannot", "enter"),
        ("He is not here.", "not", "here"),
        ("She never lies.", "never", "lies"),
        ("Tea without sugar.", "without", "sugar"),
        ("It is neither hot nor cold.", "neither", "hot"),
        ("No, there is no milk.", "no", "milk"),
        ("No one came.", "No", "came"),
        ("No.", "No", None),
        ("It is unclear.", "unclear", "clear"),
        ("It is untouched.", "untouched", "touched"),
        ("The pump fails to start.", "fails to", "start"),
        ("The plan lacks detail.", "lacks", "detail"),
        ("That is not just.", "not", None),
        ("It is impossible.", "impossible", "possible"),
        ("He was careless.", "careless", "care"),
        ("The door is unlocked.", "unlocked", "locked"),
        ("It is non-toxic.", "non-toxic", "toxic"),
        ("Sugar-free gum.", "Sugar-free", "Sugar"),
    ],
)
def test_cue_and_focus(text, cue, focus):
    (found,) = read(text).negations
    assert text[found.start : found.end] == cue
    assert (found.focus and text[slice(*found.focus)]) == focus
    assert found.affix == bool(focus and focus in cue)


@pytest.mark.parametrize(
    "text",
    [
        "An important unit of the university, unless my uncle understands.",
        "It is not only fast but cheap.",
        "It is not just fast but cheap.",
        "Ask whether or not it works.",
        "No doubt it works.",
        "Try No. 5 instead.",
        "It works, doesn't it?",
        "I can't help laughing.",
        "Unlock the inflammable, invaluable wireless.",
        "UN-backed talks",
    ],
)
def test_false_friends(text):
    assert read(text).negations == ()


@pytest.mark.parametrize(
    ("text", "scope"),
    [
        ("It rained, but we did not stop because we were late.", "we did not stop"),
        ("He left without his coat.", "without his coat"),
        ("We crossed an unsafe bridge today.", "an unsafe bridge"),
        ("Dr. Lee is not in and she will call.", "Dr. Lee is not in"),
    ],
)
def test_scope(text, scope):
    (found,) = read(text).negations
    assert text[slice(*found.scope)] == scope
