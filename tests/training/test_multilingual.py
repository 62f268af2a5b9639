import csv
import random

import pytest

from samesense.training import multilingual
from samesense.training.examples import labelled
from samesense.training.generators.desks import desk_pairs
from samesense.training.generators.points import scheme_answers


def test_pawsx_is_divided_alike_in_each_language(tmp_path):
    (folder := tmp_path / "pairs/pawsx").mkdir(parents=True)
    with (folder / "dev.csv").open("w", newline="") as file:
        rows = [(at, code) for code in ("de", "zh") for at in range(20)]
        csv.writer(file).writerows([("text_a", "language"), *rows])
    found = [
        [int(x["text_a"]) for x in multilingual.pawsx(tmp_path, y)] for y in multilingual.PAWSX
    ]
    assert found == [[*range(15)] * 2, [15] * 2, [*range(16, 20)] * 2]


@pytest.mark.parametrize(
    ("text", "language", "stated"),
    [
        ("Ich habe keine Rechnung erhalten.", "de", ["Ich habe eine Rechnung erhalten."]),
        ("Le magasin n'est pas ouvert.", "fr", ["Le magasin est ouvert."]),
        ("Mi pedido no ha llegado.", "es", ["Mi pedido ha llegado."]),
        ("我不喜欢这本书。", "zh", ["我喜欢这本书。"]),
        ("Hast du das nicht gesehen?", "de", []),
        ("There is no time for that.", "en", []),
    ],
)
def test_a_negation_is_cut_only_where_that_makes_a_contradiction(text, language, stated):
    assert [each.b for each in multilingual.without_negations([(text, language)])] == stated


def test_a_batch_may_mix_taught_examples_with_others():
    from dataclasses import replace

    import torch

    from samesense.sense import heads
    from samesense.training.losses import total_loss

    plain = labelled("a", "b", "same")
    taught = replace(labelled("c", "d", "different"), teacher=(1.0,) * len(heads.ALL))
    logits = torch.linspace(-2, 2, 2 * len(heads.ALL)).reshape(2, -1)
    apart = total_loss(logits[:1], [plain]) + total_loss(logits[1:], [taught])
    assert total_loss(logits, [plain, taught]).item() == pytest.approx(apart.item())


def test_a_written_family_is_trained_on_or_held_out():
    trained, held = (multilingual.written_families(held_out=x) for x in (False, True))
    assert 5 < len(trained) / len(held) < 10
    assert {x.text for x in held}.isdisjoint(x.text for x in trained)


def test_a_mark_scheme_is_trained_on_or_held_out_and_earns_by_its_points():
    rng = random.Random(0)
    trained, held = ([*scheme_answers(rng, held_out=x)] for x in (False, True))
    assert {x.question for x in held}.isdisjoint(x.question for x in trained)
    assert len(held) > 20
    assert {x.credit for x in trained if x.grade == ("correct",)} == {1}
    assert all(0 < x.credit < 1 for x in trained if x.grade == ("partial",))
    assert {x.grade[0] for x in trained} == {"correct", "partial", "contradictory"}


def test_a_help_desk_is_trained_on_or_held_out_and_a_third_of_its_pairs_are_duplicates():
    trained, held = ([*desk_pairs(random.Random(0), held_out=x)] for x in (False, True))
    assert 4 < len(trained) / len(held) < 12
    seen = {text for x in trained for text in (x.a, x.b)}
    assert seen.isdisjoint(text for x in held for text in (x.a, x.b))
    assert sum(x.same for x in trained) == len(trained) / 3
    assert not [x for x in trained + held if x.a == x.b]
