import pytest
from playwright.sync_api import expect

import samesense

QUESTION, REFERENCE = "Warum schwimmt Eis auf dem Wasser?", "Eis ist leichter als Wasser."
ANSWERS = [REFERENCE, "Weil es nicht so schwer ist.", "Eis ist viel leichter als Wasser."]


def quiz(sample, question, reference, answers):
    export = sample.moodle({f"N{at}": [text] for at, text in enumerate(answers)}, [question])
    key = sample.table([["question", "reference", "points"], [question, reference, 1]])
    return {"quiz.csv": export, "key.csv": key}


@pytest.fixture
def load_other(sample):
    def load():
        scorer = samesense.load(sample.method())
        scorer._method().languages = ["mul"]
        return scorer.marker()

    return load


def has_guesses(client):
    return any("English" in each["feedback"] for each in client.answers(1).values())


def test_the_page_offers_the_multilingual_model_and_marks_with_it(
    start, visit, sample, load_other, monkeypatch
):
    monkeypatch.setattr("samesense.runtime.hub.Source.is_downloaded", lambda source: False)
    client = start(multilingual=load_other)
    client.upload(quiz(sample, QUESTION, REFERENCE, ANSWERS))
    page = visit(client)
    expect(page.locator("#offer")).to_contain_text("a download of 1,054 MB")
    page.get_by_role("button", name="Use the model for other languages").click()
    expect(page.locator("#offer")).to_be_hidden()
    assert not has_guesses(client)
    assert ANSWERS[1] in client.download("csv")["content"].decode()


def test_the_choice_is_the_quizs_own_and_outlasts_the_run(start, sample, load_other):
    client = start(multilingual=load_other)
    client.upload(quiz(sample, QUESTION, REFERENCE, ANSWERS[:2]))
    client.post("multilingual", quiz=1)
    client.stop()
    client = start(multilingual=load_other)
    client.upload(quiz(sample, QUESTION, REFERENCE, ANSWERS), into="same")
    assert len(client.answers(1)) == 3 and not has_guesses(client)
    client.upload(quiz(sample, "Warum sinkt ein Stein?", "Er ist schwer.", ANSWERS), into="new")
    assert has_guesses(client) and "offer" in client.state()


def test_undo_goes_back_from_a_download_that_failed(start, sample):
    def fail():
        raise samesense.SamesenseError("There is no network.")

    client = start(multilingual=fail)
    client.upload(quiz(sample, QUESTION, REFERENCE, ANSWERS))
    assert has_guesses(client)
    client.post("multilingual", quiz=1)
    assert client.state()["question"]["status"] == "failed"
    client.post("undo", quiz=1)
    assert has_guesses(client) and "offer" in client.state()


def test_nothing_is_offered_for_english_or_where_a_model_was_chosen(start, sample, marker):
    client = start(multilingual=lambda: marker)
    client.upload({"quiz.csv": sample.moodle(), "key.csv": sample.key})
    assert "offer" not in client.state()
    client.stop()
    client = start()
    client.upload(quiz(sample, QUESTION, REFERENCE, ["Weil es nicht so schwer ist."]), into="new")
    assert "English" in client.answers(1)["N0"]["feedback"] and "offer" not in client.state()


def test_arabic_runs_from_right_to_left(start, visit, sample):
    client = start()
    reference = "الجليد أقل كثافة من الماء."
    client.upload(quiz(sample, "لماذا يطفو الجليد؟", reference, [reference, "لأنه أخف من الماء!"]))
    page = visit(client)
    for selector in ("#title", "#references p", ".answer .text"):
        expect(page.locator(selector).first).to_have_css("direction", "rtl")
