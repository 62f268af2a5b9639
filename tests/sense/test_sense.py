import math
import shutil

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import samesense
from samesense import SamesenseError
from samesense.fuzzy import load_rules
from samesense.sense.folder import RULES, SMALL

PAIRS = [
    ("The bridge is safe to cross.", "The bridge isn't safe to cross."),
    ("How do I renew a passport?", "What is the process for renewing a passport?"),
    ("Mina lent Oskar 40 euros.", "Oskar lent Mina 40 euros."),
    ("Bake for 20 minutes.", "Bake for 35 minutes."),
    ("A man is slicing an onion.", "Oil prices fell on Monday."),
]
OPENINGS = {"same": "They say the same", "contradiction": "They cannot both hold"}


def report(words):
    """Sentences that all differ, to about this many words."""
    rng = np.random.default_rng(0)
    who = ["The surveyor", "Our supplier", "A neighbour", "The night shift", "The council"]
    did = ["inspected", "repainted", "measured", "photographed", "cleaned", "repaired"]
    what = ["the roof", "the cellar", "the east wall", "the boiler", "the stairs"]
    return [
        f"{rng.choice(who)} {rng.choice(did)} {rng.choice(what)} of house {number}."
        for number in range(words // 8)
    ]


def test_order_and_batch_mates_change_nothing(scorer):
    for (a, b), together in zip(PAIRS, scorer.compare_many(PAIRS), strict=True):
        alone = scorer.compare(b, a)
        assert alone.similarity == pytest.approx(together.similarity, abs=1e-4)
        assert alone.verdict == together.verdict


def test_a_large_call_keeps_its_order_and_its_repeats(scorer):
    pairs = [(f"Take {x % 290} pills{'!' * (x % 3)}", f"Take {x % 145} pills") for x in range(300)]
    assert scorer.compare_many(pairs * 2)[300:] == [
        each for at in (0, 150) for each in scorer.compare_many(pairs[at : at + 150])
    ]


def test_fp32_agrees_with_int8(scorer):
    exact = samesense.load(precision="fp32")
    assert "/fp32" in exact.signature
    assert "/fp32" not in scorer.signature
    for one, other in zip(exact.compare_many(PAIRS), scorer.compare_many(PAIRS), strict=True):
        assert one.verdict == other.verdict
        assert one.similarity == pytest.approx(other.similarity, abs=0.03)


def test_the_printed_rules_on_the_printed_signals_give_the_verdict(scorer):
    rules, written = load_rules(SMALL / RULES), (SMALL / RULES).read_text().splitlines()
    assert len(rules.rules) <= 15
    for result in scorer.compare_many(PAIRS):
        _, strengths = rules.infer({k: np.array([v]) for k, v in result.signals.items()})
        assert rules.trace(strengths[0]) == result.rules
        assert result.rules[0].rule in written
        assert f"THEN {result.verdict}" in result.rules[0].rule


def test_a_users_rules_decide(scorer, tmp_path):
    rules = (SMALL / RULES).read_text().partition("\nIF")[0]
    rules += "\nIF cosine IS low THEN different\nIF cosine IS NOT low THEN same\n"
    (tmp_path / "blind.rules").write_text(rules)
    blind = samesense.load(rules=tmp_path / "blind.rules")
    assert blind.compare(*PAIRS[0]).verdict == "same"
    assert blind.signature != scorer.signature


def test_the_threshold_moves_the_verdict_and_not_the_similarity(scorer):
    usual, strict = scorer.compare(*PAIRS[1]), samesense.load(threshold=1).compare(*PAIRS[1])
    assert (usual.verdict, strict.verdict) == ("same", "different")
    assert strict.similarity == pytest.approx(usual.similarity)


@pytest.mark.parametrize(
    ("a", "b", "decisive"),
    [
        ("The big firm will buy the mill.", "The large company will sell the mill.", "buy sell"),
        ("We sold the big trailer.", "We sold the large piano.", "trailer piano"),
        ("My kid likes warm milk.", "My child likes warm cocoa.", "milk cocoa"),
        ("🙂 We can’t begin on Monday.", "🙂 We can start on Monday.", "can’t"),
        ("Please bring five boxes by 3 pm.", "Kindly bring 5 boxes by 4 pm.", "3 pm 4 pm"),
    ],
)
def test_the_decisive_words_come_first_and_the_reason_names_them(a, b, decisive, scorer):
    result = scorer.compare(a, b)
    assert result.evidence[0].text in decisive
    assert f'"{result.evidence[0].text}"' in result.reason


@pytest.mark.parametrize(
    ("before", "after", "marked"),
    [
        ("The deposit is refundable.", "The deposit is not refundable.", "not"),
        ("The fee is 300 dollars.", "The fee is 800 dollars.", "300 dollars"),
        ("The keys go to the owner.", "The keys go to the police.", "owner"),
    ],
)
def test_one_changed_fact_after_2000_words_is_found_and_marked(before, after, marked, scorer):
    body = " ".join(report(2000))
    result = scorer.compare(f"{body} {before}", f"{body} {after}")
    assert result.verdict != "same"
    assert result.similarity < 0.75
    assert result.evidence[0].text == marked
    assert result.evidence[0].start > len(body)


def test_a_long_text_lightly_reworded_is_same_unless_a_sentence_is_lost(scorer):
    sentences = report(300)
    text = " ".join(sentences)
    assert scorer.compare(text, text.replace("repaired", "fixed")).verdict == "same"
    assert scorer.compare(text, f"{text} The whole street must be evacuated.").verdict != "same"


def test_a_clash_in_one_piece_outweighs_a_rewording_in_another(scorer):
    body = " ".join(report(80))
    a, b = (
        f"Please call us as soon as you can. {body} The output of the unit is 5 mW.",
        f"Please phone us as soon as possible. {body} The output of the unit is 5 MW.",
    )
    assert scorer.compare(a, b).evidence[0].text == "5 mW"


def test_short_answers_stay_with_their_questions(scorer):
    body = " ".join(report(80))
    form = body + " Is smoking allowed in the hall? {}. Is eating allowed in the hall? {}."
    assert scorer.compare(form.format("No", "Yes"), form.format("Yes", "No")).verdict != "same"


def test_a_moved_sentence_is_marked_and_unsure(scorer):
    first, *rest = report(80)
    result = scorer.compare(" ".join([first, *rest]), " ".join([*rest, first]))
    assert (result.verdict, result.unsure, result.evidence[0].kind) == ("same", True, "order")


@pytest.mark.parametrize(
    "b", ["i met the nasa team", "I MET THE NASA TEAM!", "I Met The NASA Team"]
)
def test_mere_style_is_surely_same(b, scorer):
    result = scorer.compare("I met the NASA team.", b)
    assert (result.verdict, result.unsure, result.evidence) == ("same", False, ())


@pytest.mark.parametrize(
    ("a", "b", "flipped"),
    [
        ("Can you help me?", "Can't you help me?", 0),
        ("Do not delete it.", "Do not delete it, no.", 0),
        ("Why is it on?", "Why isn't it on?", 1),
        ("Yes.", "No.", 1),
    ],
)
def test_only_a_negation_that_denies_is_counted(a, b, flipped, scorer):
    assert scorer.compare(a, b).signals["negation"] == flipped


def test_a_reason_does_not_call_moved_words_missing(scorer):
    result = scorer.compare("Oslo is the capital of Norway.", "The capital of Norway is Oslo.")
    assert result.verdict == "same"
    assert "only the" not in result.reason


def test_text_that_is_not_english_is_unsure(scorer):
    result = scorer.compare("El perro está en la casa.", "El perro no está en el jardín.")
    assert result.unsure
    assert "English" in result.reason


PIECES = [
    "not",
    " ",
    "5 mg",
    "\n",
    "é",
    "e\u0301",
    "İ",
    "😀",
    "\ud800",
    "[SEP]",
    ".",
    "cat",
    "字" * 300,
]
TEXTS = st.lists(st.sampled_from(PIECES), min_size=1, max_size=8).map("".join).filter(str.strip)


@settings(max_examples=40, derandomize=True, deadline=None, database=None)
@given(a=TEXTS, b=TEXTS)
def test_any_text_gives_a_sound_result(a, b, scorer):
    result = scorer.compare(a, b)
    assert 0 <= result.similarity <= 1
    assert 0 <= result.probability <= 1
    assert all(map(math.isfinite, result.signals.values()))
    assert result.reason.startswith(OPENINGS.get(result.verdict, "They"))
    for span in result.evidence:
        assert span.text == {"a": a, "b": b}[span.side][span.start : span.end] != ""


def test_a_model_folder_of_format_1_opens(fixtures):
    stored = samesense.load(fixtures / "model-v1")
    assert stored.signature.endswith("threshold:0.6")
    assert stored.compare(*PAIRS[0]).verdict == "contradiction"
    assert stored.compare("The man is asleep.", "The man is sleeping.").verdict == "same"


@pytest.mark.parametrize(
    ("name", "content", "message"),
    [
        ("samesense.json", '{"format": 99}', "Upgrade samesense"),
        ("samesense.json", '{"format": 1, "method": "other"}', "the method 'other'"),
        ("samesense.json", '{"format": 1', "is damaged"),
        ("adapter.safetensors", "nonsense", "Cannot read the weights"),
    ],
)
def test_a_damaged_model_folder_is_refused(name, content, message, fixtures, tmp_path):
    shutil.copytree(fixtures / "model-v1", tmp_path / "model")
    (tmp_path / "model" / name).write_text(content)
    with pytest.raises(SamesenseError, match=message):
        samesense.load(tmp_path / "model")
