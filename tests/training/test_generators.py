import csv
import random
import re

import pytest

from samesense.training import answers
from samesense.training.examples import labelled
from samesense.training.generators.dressing import smuggled
from samesense.training.generators.edits import from_edits
from samesense.training.generators.families import Family, from_families, read_families
from samesense.training.generators.noise import misspell
from samesense.training.generators.templates import from_templates
from samesense.training.mix import letters, unlike
from samesense.training.splits import divide_dev

SENTENCES = [family.text for family in read_families("statements.txt")]
GENERATORS = {
    "templates": lambda rng: from_templates(4000, rng),
    "edits": lambda rng: from_edits(SENTENCES, 300, rng),
    "families": lambda rng: from_families(read_families(), rng),
}


@pytest.mark.parametrize("name", GENERATORS)
def test_a_seed_gives_the_same_whole_pairs_of_every_verdict(name):
    examples = GENERATORS[name](random.Random(1))
    assert examples == GENERATORS[name](random.Random(1)) != GENERATORS[name](random.Random(2))
    assert {(1, 0), (0, 1), (0, 0)} <= {(each.same, each.conflict) for each in examples}
    assert not [each for each in examples if each.a == each.b and not each.same]
    assert not [
        each
        for each in examples
        if re.search(r"\{[a-z_]+\d?(:\d)?\}", each.a) or "-" in (each.a, each.b)
    ]


def test_a_wrapper_is_the_same_only_where_it_holds_no_second_fact():
    families = [
        Family("The kiln is hot.", "The kiln has heated up.", "-", "The kiln is new."),
        Family("The gate is shut.", "The gate is closed.", "-", "The gate is green."),
    ]
    examples = smuggled(families, 100, random.Random(0))
    facts = {(each.same, len(re.findall("kiln|gate", each.b))) for each in examples}
    assert facts == {(1, 1), (0, 2)}


def test_no_text_of_the_everyday_cases_is_trained_on(fixtures):
    with (fixtures / "everyday.csv").open(encoding="utf-8") as file:
        cases = list(csv.DictReader(file))
    chance = labelled("Open the hatch.", "LOCK THE BACK DOOR", "different")
    other = labelled("Open the hatch.", "Lock the hatch.", "different")
    reserved = {letters(row[side]) for row in cases for side in ("text_a", "text_b")}
    assert unlike(reserved, [chance, other, chance.swapped()]) == [other]


def test_held_out_texts_are_not_trained_on():
    held = {family.text for family in read_families(held_out=True)}
    assert held
    assert held.isdisjoint(family.text for family in read_families())
    trained = answers.quizzes(random.Random(0), answers.QUIZZES + answers.ELLIPSIS)
    rest = answers.quiz_lines(answers.QUIZZES + answers.ELLIPSIS, held_out=True)
    assert rest
    unseen = (answers.graded(x, reference, "", ("correct",)) for _, reference, x, *_ in rest)
    assert {each.b for each in trained}.isdisjoint(each.b for each in unseen)


def test_typos_spare_names_and_numbers():
    for seed in range(30):
        slipped = misspell("We invited Marlene to 1200 lectures.", random.Random(seed))
        assert slipped.split()[2:5] == ["Marlene", "to", "1200"]


def test_rows_that_share_a_sentence_stay_on_one_side(tmp_path):
    chains = [f"{n} a,{n} b\nb {n},{n} c\n" for n in range(50)]
    (tmp_path / "pairs/paws").mkdir(parents=True)
    (tmp_path / "pairs/paws/dev.csv").write_text("text_a,text_b\n" + "".join(chains))
    trained, held = (
        {row["text_b"].split()[0] for row in rows} for rows in divide_dev(tmp_path, "paws")
    )
    assert held
    assert trained.isdisjoint(held)
    assert len(trained | held) == 50
