import pytest

from samesense.sense import folder, heads
from samesense.training import teachers
from samesense.training.examples import Example


def test_a_teacher_is_asked_once_about_each_pair(tmp_path, monkeypatch):
    asked, logits = [], heads.CrossEncoder.logits
    monkeypatch.setattr(
        heads.CrossEncoder, "logits", lambda self, pairs: asked.extend(pairs) or logits(self, pairs)
    )
    same, opposed = Example("It is shut.", "It is closed."), Example("It is shut.", "It is open.")
    (first,) = teachers.taught([same], folder.LARGE, tmp_path)
    second, again = teachers.taught([opposed, same], folder.LARGE, tmp_path)
    assert asked == [(same.a, same.b), (opposed.a, opposed.b)]
    assert again.teacher == pytest.approx(first.teacher)
    at = heads.ALL.index("sameness")
    assert first.teacher[at] > 0 > second.teacher[at]
