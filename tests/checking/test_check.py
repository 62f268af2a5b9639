import pickle

import pytest

import samesense
from samesense import SamesenseError
from samesense.scorer import method_of

ASKED = "What is the capital of Peru?"
POLICY = (
    "Mara was made head of sales in March. Tobias resigned a week later. Staff get a 20% discount "
    "on books.\n\nThe till accepts these cards:\n- Visa debit and credit cards\n- Mastercard"
)


def diary(characters):
    who = ["The surveyor", "Our supplier", "A neighbour", "The night shift", "The council"]
    did = ["inspected", "repainted", "measured", "photographed", "cleaned", "repaired", "listed"]
    what = ["the roof", "the cellar", "the east wall"]
    return [
        f"{who[n % 5]} {did[n % 7]} {what[n % 3]} of house {n}." for n in range(characters // 50)
    ]


@pytest.mark.parametrize(
    ("reply", "verdicts"),
    [
        ("Great question! It's Lima, on the Pacific coast. Anything else?", ["supported"]),
        ("Many people guess Cusco, but the capital is in fact Lima.", ["supported"]),
        ("The capital of Peru is Cusco.", ["contradicted", "missing"]),
        ("People often say Lima, but that is wrong: it is Cusco.", ["contradicted"]),
        ("I'm sorry, I can't answer questions about geography.", ["missing"]),
        ("It could be Lima or Cusco; I am not sure which.", ["missing"]),
    ],
)
def test_a_few_words_are_read_with_the_question(reply, verdicts):
    assert samesense.check(reply, "Lima", ASKED).verdict in verdicts


@pytest.mark.parametrize(
    ("claims", "verdicts"),
    [
        ("Tobias quit. Employees pay less for books.", ["supported", "supported"]),
        ("You can pay by Mastercard. The shop is in Leeds.", ["supported", "missing"]),
        ("Staff get a 25% discount on books.", ["contradicted"]),
        ("Mara became head of sales. She got the job in March.", ["supported", "supported"]),
        ("The till accepts:\n- Visa\n- Mastercard", ["supported", "supported"]),
    ],
)
def test_each_claim_gets_its_verdict(claims, verdicts):
    result = samesense.check(POLICY, claims)
    assert [claim.verdict for claim in result.claims] == verdicts
    assert result.verdict == min(verdicts)  # contradicted, missing, supported
    for span in (span for claim in result.claims for span in claim.evidence):
        assert span.text == POLICY[span.start : span.end]


@pytest.mark.parametrize(
    ("claims", "statements"),
    [
        ("## Refunds take 90 days\nIt is free.", ["Refunds take 90 days", "It is free."]),
        ("## Summary\nSales rose.", ["Sales rose."]),
        ("**Summary**\n\nSales rose.", ["Sales rose."]),
        ("**Pro**\n- 5 seats\n- No fee", ["Pro: 5 seats", "Pro: No fee"]),
        ("**Sales rose.**\nCosts fell.", ["**Sales rose.**", "Costs fell."]),
        (
            "## Pro\n- 5 seats\n- No fee\n\n---\n1. Tom left.",
            ["Pro: 5 seats", "Pro: No fee", "Tom left."],
        ),
        ("| Plan | Fee |\n|---|---|\n| Pro | $5 |", ["| Plan | Fee | | Pro | $5 |"]),
        (
            "Plans:\n- Basic:\n  - Email\n- Pro\n  - Ten seats. No fee.",
            ["Plans: Basic: Email", "Plans: Pro", "Plans: Pro: Ten seats.", "Plans: Pro: No fee."],
        ),
        (
            "Acme shut, as follows:\n\n## Details\nSales fell.",
            ["Acme shut, as follows: Sales fell."],
        ),
        (
            "It left on 03/04/2024. It came on 05/04/2024.",
            ["It left on 03/04/2024.", "It came on 05/04/2024."],
        ),
        (f"{'word ' * 99}thus:\n- a b\n- c d", [f"{'word ' * 99}thus:", "a b", "c d"]),
        ("In short:\nSales rose. Costs fell.", ["In short: Sales rose.", "Costs fell."]),
    ],
)
def test_markdown_is_split_into_statements_that_stand_alone(claims, statements):
    assert [claim.text for claim in samesense.check("", claims, "When?").claims] == statements


@pytest.mark.parametrize(
    ("text", "claim"),
    [
        ("These are false:\n- Owls are mammals.\n- Moles are blind.", "Moles are blind."),
        ("Never do this:\n1. Share your key.\n2. Open the valve.", "Open the valve."),
        ("Never:\n- Open the case. That breaks it.\n- Wash the speaker.", "Wash the speaker."),
        ("~~Refunds are free. Shipping is free.~~ Contact us.", "Shipping is free."),
        ("The fee is ~~$50~~ $40.", "The fee is $50."),
        ("## Basic\n- 1 seat\n- Costs $10\n## Pro\n- 5 seats\n- Costs $25", "Basic costs $25."),
    ],
)
def test_an_item_is_read_under_what_leads_its_list(text, claim):
    result = samesense.check(text, claim)
    assert result.verdict != "supported" or result.unsure


def test_a_text_supports_itself():
    text = f"Shares rose. The board declined to pay a dividend this year. {POLICY}"
    assert {claim.verdict for claim in samesense.check(text, text).claims} == {"supported"}


def test_a_pronoun_keeps_what_it_refers_to():
    text = "Mara was made head of sales in March. Her colleague Anna resigned a week later."
    first, second = samesense.check(text, "Mara was promoted. She resigned a week later.").claims
    assert (first.verdict, second.context) == ("supported", "Mara was promoted.")
    assert second.verdict != "supported"


def test_the_words_that_clash_are_marked():
    [claim] = samesense.check(POLICY, "Staff get a 25% discount on books.").claims
    assert [(span.kind, span.text) for span in claim.evidence][-1] == ("value", "20%")
    assert '"20%" where the claim has "25%"' in claim.reason


@pytest.mark.parametrize(
    ("text", "claim"),
    [
        ("Run ls -R to list them all.", "Run ls -r to list them."),
        ("So x ≥ y holds.", "So x ≠ y."),
        ("It is 10².", "It is 102."),
    ],
)
def test_a_claim_is_never_surely_supported_where_a_symbol_differs(text, claim):
    result = samesense.check(text, claim)
    assert result.verdict != "supported" or result.unsure


@pytest.mark.parametrize(
    ("stated", "denied"),
    [
        ("The pool is open on Sundays.", "The pool is closed on Sundays."),
        ("Guests may bring their dogs.", "Guests may not bring their dogs."),
        ("Parking is free.", "Parking is not free."),
    ],
)
def test_a_second_place_that_contradicts_outweighs_the_first(stated, denied):
    first = "The hotel is in Rome."
    source = " ".join([first, *[stated] * 3, *diary(2000), denied])
    claim = samesense.check(source, [first, stated]).claims[1]
    assert (claim.verdict, claim.evidence[0].text) == ("contradicted", denied)


@pytest.mark.parametrize(
    "sentences",
    [
        (
            "The Lark earbuds have a one-year warranty.",
            "The Heron headphones have a two-year warranty.",
        ),
        ("Ines scored twice in the first half.", "Dana did not score in the first half."),
    ],
)
def test_a_like_sentence_on_another_subject_is_no_contradiction(sentences):
    assert samesense.check(sentences, sentences).verdict == "supported"


def test_a_catalogue_of_like_named_products_supports_itself():
    text = (
        "The TrailLite has a one-year warranty. Its battery lasts 6 hours.\n\n"
        "The TrekPro lamp has a two-year warranty. Its battery lasts 30 hours."
    )
    assert {claim.verdict for claim in samesense.check(text, text).claims} == {"supported"}


def test_a_value_that_is_worked_out_is_not_set_against_another_number():
    text = "The auditors check one invoice in ten at random."
    assert samesense.check(text, "A tenth of invoices are checked.").verdict == "supported"


def test_of_several_values_the_reason_names_the_one_in_the_claims_place():
    [claim] = samesense.check("We open at nine and close at five.", "We close at six.").claims
    assert '"five" where the claim has "six"' in claim.reason


def test_one_changed_fact_is_found_anywhere_in_a_long_source_that_is_embedded_once(
    scorer, monkeypatch
):
    facts = [
        "The deposit is {} refundable.",
        "Pets are {} allowed in the annexe.",
        "The lease can {} be renewed.",
    ]
    sentences = diary(105_000)
    for fact, at in zip(facts, (0, len(sentences) // 2, len(sentences) + 2), strict=True):
        sentences.insert(at, fact.format("not"))
    source, embedded = " ".join(sentences), []
    encoder = method_of(scorer, one_way=True).encoder
    pooled = encoder.pooled
    monkeypatch.setattr(encoder, "pooled", lambda texts: embedded.extend(texts) or pooled(texts))
    assert len(source) > 100_000
    for fact in facts:
        assert scorer.check(source, fact.format("not")).verdict == "supported"
        changed = scorer.check(source, fact.replace("{} ", ""))
        assert changed.verdict == "contradicted"
        assert changed.claims[0].evidence[0].text == fact.format("not")
    assert len(embedded) == len(set(embedded))


def test_batch_mates_change_nothing():
    rows = [
        (POLICY, "Tobias quit."),
        ("It is Lima.", "Lima", ASKED),
        (POLICY, ["A.", "Mara left."]),
    ]
    together = samesense.check_many(rows)
    assert together == [samesense.check(*row) for row in rows]
    assert pickle.loads(pickle.dumps(together)) == together


@pytest.mark.parametrize("blank", ["", " \n", None, float("nan"), ["", ""], "~~It is open.~~"])
def test_a_blank_reply_is_missing(blank):
    result = samesense.check(blank, "The shop is open.")
    assert (result.verdict, result.probability, result.unsure) == ("missing", 0, False)


@pytest.mark.parametrize(
    ("row", "message"),
    [
        (("a " * 100_001, "b"), "index 1 has 200,002 characters, and the limit is 200,000"),
        (("a", ["b"] * 201), "more than 200 claims at index 1"),
        (("a", "It is so. " * 201), "more than 200 claims at index 1"),
        (("a", []), "no claims at index 1"),
        (("a", " "), "claims at index 1 is blank"),
        (("a", ["b", 3]), "Claim 2 at index 1 is int"),
        ((["a", {}], "b"), "Passage 2 of the text at index 1 is dict"),
        ((3, "b"), "The text at index 1 is int"),
        ("ab", "index 1 is not a pair"),
    ],
)
def test_bad_input_is_named_by_its_index(row, message):
    with pytest.raises(SamesenseError, match=message):
        samesense.check_many([("a", "b"), row])


def test_a_method_that_cannot_check_says_so():
    with pytest.raises(SamesenseError, match="cannot check claims"):
        samesense.load("cosine").check("It is on.", "It is on.")


def test_a_folder_of_format_1_checks_by_its_grades(fixtures):
    old = samesense.load(fixtures.parent / "released/data/sense-model-v1")
    verdicts = [
        old.check("The lift is working.", x).verdict
        for x in ("The lift works.", "The lift is not working.")
    ]
    assert verdicts == ["supported", "contradicted"]


@pytest.mark.parametrize(
    ("text", "claim", "verdict"),
    [
        ("Season 2 has 12 episodes.", "12 episodes / 13 episodes", "supported"),
        ("Season 2 has 14 episodes.", "12 episodes / 13 episodes", "contradicted"),
        ("It costs $10.50/month.", "$10.05/month", "contradicted"),
    ],
)
def test_one_of_an_answers_alternatives_is_enough(text, claim, verdict):
    question = "What is the price?" if "$" in claim else "How long is season 2?"
    assert samesense.check(text, claim, question).verdict == verdict
