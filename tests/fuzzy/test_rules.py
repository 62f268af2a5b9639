import pickle
from pathlib import Path

import numpy as np
import pytest
import skfuzzy
from hypothesis import given, settings
from hypothesis import strategies as st
from skfuzzy import control

from samesense.errors import SamesenseError
from samesense.fuzzy import load_rules, parse_rules
from samesense.results import FiredRule

RULES = load_rules(Path(__file__).parents[1] / "fixtures" / "rules-v1.rules")
CORNERS = st.lists(st.integers(0, 20), min_size=4, max_size=4).map(sorted)


def test_the_stored_format_keeps_its_scores():
    score, strengths = RULES.infer({"cosine": [1, 0, 1], "negation": [0, 0, 1]})
    # Centres of area by hand: the trapezoid, the triangle, and a triangle with its tip cut off.
    clipped = (0.1 * 0.2 / 3 - 0.001 * 0.02 / 3) / 0.099
    assert score == pytest.approx([(0.1 * 2.5 / 3 + 0.1 * 0.95) / 0.2, 0.4, clipped])
    assert strengths.tolist() == [[0, 0, 1], [0, 1, 0], [0.9, 0, 0]]


@pytest.mark.filterwarnings("ignore::DeprecationWarning")
def test_inference_agrees_with_scikit_fuzzy():
    grid = np.linspace(0, 1, 1001)
    cosine, negation = (control.Antecedent(grid, name) for name in ("cosine", "negation"))
    sense = control.Consequent(grid, "sense")
    cosine["low"] = skfuzzy.trapmf(grid, [0, 0, 0.3, 0.6])
    cosine["high"] = skfuzzy.trimf(grid, [0.3, 1, 1])
    negation["kept"] = skfuzzy.trimf(grid, [0, 0, 1])
    negation["flipped"] = skfuzzy.trimf(grid, [0, 1, 1])
    sense["contradiction"] = skfuzzy.trimf(grid, [0, 0, 0.2])
    sense["different"] = skfuzzy.trimf(grid, [0.1, 0.3, 0.8])
    sense["same"] = skfuzzy.trapmf(grid, [0.7, 0.9, 1, 1])
    either = ~cosine["high"] | (negation["flipped"] & cosine["high"])
    system = control.ControlSystem(
        [
            control.Rule(negation["flipped"] & ~cosine["low"], sense["contradiction"] % 0.9),
            control.Rule(cosine["low"], sense["different"]),
            control.Rule(cosine["high"] & negation["kept"], sense["same"]),
            control.Rule(either, sense["different"] % 0.5),
        ]
    )
    extra = "IF cosine IS NOT high OR negation IS flipped AND cosine IS high THEN different WITH .5"
    rows = np.random.default_rng(0).random((40, 2))
    ours = parse_rules(RULES.text + extra, source="x").infer(
        {"cosine": rows[:, 0], "negation": rows[:, 1]}
    )
    oracle = control.ControlSystemSimulation(system)
    for row, score in zip(rows, ours.score, strict=True):
        oracle.inputs({"cosine": row[0], "negation": row[1]})
        oracle.compute()
        assert score == pytest.approx(oracle.output["sense"], abs=1e-5)


@settings(derandomize=True, deadline=None, max_examples=60)
@given(
    st.lists(
        st.tuples(CORNERS.filter(lambda c: c[0] < c[3]), st.floats(0.01, 1)), min_size=1, max_size=5
    )
)
def test_the_centroid_is_exact_for_any_shapes(terms):
    lines = ["format 1", "input x", "any trapezoid 0 0 1 1", "output y"]
    lines += [f"t{i} trapezoid {' '.join(map(str, c))}" for i, (c, _) in enumerate(terms)]
    lines += [f"IF x IS any THEN t{i} WITH {level}" for i, (_, level) in enumerate(terms)]
    grid = (np.arange(20_000) + 0.5) / 1000
    height = np.max([np.minimum(skfuzzy.trapmf(grid, c), level) for c, level in terms], axis=0)
    score = parse_rules("\n".join(lines), source="x").infer({"x": [0.5]}).score
    assert score[0] == pytest.approx((grid * height).sum() / height.sum(), abs=1e-4)


SIZES = st.floats(1e-100, 1e100) | st.sampled_from([0, 1e-100, 0.5, 1, 1e100])
ANY_CORNERS = st.lists(SIZES | SIZES.map(lambda x: -x), min_size=4, max_size=4).map(sorted)


@pytest.mark.filterwarnings("error::RuntimeWarning")
@settings(derandomize=True, deadline=None, max_examples=100)
@given(ANY_CORNERS, ANY_CORNERS.filter(lambda c: c[0] < c[3]), st.floats(allow_nan=False))
def test_a_term_and_its_negation_share_any_input_at_any_scale(term, conclusion, x):
    lines = ["format 1", "input x", f"t trapezoid {' '.join(map(str, term))}"]
    lines += ["output y", f"t trapezoid {' '.join(map(str, conclusion))}"]
    lines += ["IF x IS t THEN t", "IF x IS NOT t THEN t"]
    (score,), (strengths,) = parse_rules("\n".join(lines), source="x").infer({"x": [x]})
    assert strengths.min() >= 0 and strengths.sum() == pytest.approx(1)
    slack = 1e-9 * max(map(abs, conclusion))
    assert conclusion[0] - slack <= score <= conclusion[3] + slack


@settings(derandomize=True, deadline=None, max_examples=40)
@given(st.permutations([rule.text for rule in RULES.rules] * 2), st.floats(0, 1), st.floats(0, 1))
def test_the_order_and_repeats_of_rules_do_not_matter(lines, cosine, negation):
    shuffled = parse_rules(RULES.text.partition("\nIF")[0] + "\n".join(["", *lines]), source="x")
    signals = {"cosine": [cosine], "negation": [negation]}
    assert shuffled.infer(signals).score == RULES.infer(signals).score


def test_a_row_does_not_depend_on_its_batch():
    cosine, negation = np.random.default_rng(1).random((2, 1500))
    together = RULES.infer({"cosine": cosine, "negation": negation})
    for i in range(0, 1500, 37):
        alone = RULES.infer({"cosine": cosine[i : i + 1], "negation": negation[i : i + 1]})
        assert alone.score[0] == together.score[i]
        assert (alone.strengths[0] == together.strengths[i]).all()


def test_inputs_are_clamped_and_other_signals_ignored():
    wild = RULES.infer({"cosine": [-0.2, np.inf], "negation": [-1, 7], "other": [0]})
    assert (wild.score == RULES.infer({"cosine": [0, 1], "negation": [0, 1]}).score).all()


def test_an_empty_batch():
    score, strengths = RULES.infer({"cosine": [], "negation": []})
    assert (score.shape, strengths.shape) == ((0,), (0, 3))


def test_the_trace_quotes_fired_rules_strongest_first():
    strengths = RULES.infer({"cosine": [1.0], "negation": [0.25]}).strengths
    assert RULES.trace(strengths[0]) == (
        FiredRule("if cosine is high and negation is kept then sense is same", 0.75),
        FiredRule(
            "IF negation IS flipped AND cosine IS NOT low THEN contradiction WITH 0.9", 0.225
        ),
    )


def test_not_fires_just_outside_the_plateau():
    text = "format 1\ninput x\nlow triangle 0 0 1\noutput y\nt triangle 0 0 1\n"
    rules = parse_rules(text + "IF x IS NOT low THEN t", source="x", check=False)
    assert (rules.infer({"x": [0, 1e-20]}).strengths[:, 0] > 0).tolist() == [False, True]
    assert rules.infer({"x": [0]}).score[0] == 0.5  # nothing fired


@pytest.mark.parametrize(
    ("signals", "message"),
    [
        ({"cosine": [1]}, "need the signal 'negation'"),
        ({"cosine": [1, np.nan], "negation": [0, 0]}, "'cosine' is NaN at index 1"),
        ({"cosine": [1, 1], "negation": [0]}, "one length"),
        ({"cosine": 1, "negation": 0}, "flat arrays"),
    ],
)
def test_bad_signals_are_refused(signals, message):
    with pytest.raises(SamesenseError, match=message):
        RULES.infer(signals)


def test_a_rule_set_cannot_be_changed_and_can_go_to_another_process():
    RULES.inputs.clear()
    RULES.output.terms.clear()
    assert list(RULES.inputs) == ["cosine", "negation"]
    assert list(RULES.output.terms) == ["contradiction", "different", "same"]
    assert pickle.loads(pickle.dumps(RULES)) == RULES
