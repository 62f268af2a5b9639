import csv
import re

from playwright.sync_api import expect

expect.set_options(timeout=15_000)


def press(page, *keys):
    """Type the keys without a pause, and wait until what they did is stored."""
    for key in keys:
        page.keyboard.press(key)
    page.evaluate("import('/static/server.js').then((server) => server.settled())")


def choose(page, button, files):
    with page.expect_file_chooser() as chooser:
        page.get_by_role("button", name=button).first.click()
    chooser.value.set_files(
        [{"name": name, "mimeType": "text/csv", "buffer": data} for name, data in files.items()]
    )


def go_to(page, text):
    page.locator(".group", has_text=text).first.locator(".head").click()


def test_the_whole_job_from_upload_to_download(start, visit, sample):
    page = visit(start())
    choose(page, "Choose files", {"quiz.csv": sample.moodle()})
    for number, reference in enumerate(["The list must be sorted.", "Pop takes the newest."], 1):
        expect(page.locator("#position")).to_contain_text(f"Question {number} of 2")
        page.get_by_role("button", name="Type a model answer").click()
        page.keyboard.type(reference)
        page.get_by_label("Points for a full answer").fill("2")
        page.get_by_role("button", name="Save").click()
        expect(page.locator(".group.current.doubtful .score")).not_to_contain_text("–")
        press(page, "d")
        expect(page.locator("#download-warning")).to_contain_text("You have not checked")
        page.get_by_role("button", name="Check them now").click()
        press(page)
        while page.locator(".group.doubtful").count():
            press(page, "s", "2")
        page.locator("#onward").click()
    expect(page.locator("#download-ready")).to_be_visible()
    with page.expect_download() as download:
        page.get_by_role("button", name="Download CSV").click()
    assert download.value.suggested_filename == "quiz-marks.csv"
    rows = list(csv.DictReader(download.value.path().read_text("utf-8-sig").splitlines()))
    assert len(rows) == 12
    assert {row["review"] for row in rows} == {"false"}
    assert {float(row["total"]) for row in rows if row["student"] == "Student Five"} == {4}


def test_one_key_marks_a_group_and_undo_goes_back_to_it(client, visit):
    page = visit(client)
    go_to(page, "3 students")
    expect(page.locator("#histogram")).to_have_attribute(
        "aria-label", re.compile("3 students with 1")
    )
    press(page, "0")
    assert client.marks(1) == {"One": 0, "Two": 0, "Three": 0}
    expect(page.locator("#histogram")).to_have_attribute(
        "aria-label", re.compile("0 students with 1")
    )
    press(page, "n", "u")
    expect(page.locator("#toast")).to_have_text("Undone, for 3 answers.")
    expect(page.locator(".group.current")).to_contain_text("The list must be sorted.")
    assert client.marks(1) == {}


def test_keys_typed_while_a_question_loads_go_to_that_question(client, visit):
    page = visit(client)
    press(page, "n", "2")
    expect(page.locator(".group.marked")).to_have_count(1)
    press(page)
    assert client.marks(1) == {}
    assert set(client.marks(2).values()) == {2}


def test_part_marks_large_marks_and_marks_out_of_range(client, visit):
    client.type_key(1, points=10, references=["The list must be sorted."])
    page = visit(client)
    go_to(page, "must not")
    press(page, "1", "0", "Enter")
    go_to(page, "Maybe")
    press(page, "7", ".", "5", "Enter")
    assert client.marks(1) == {"Four": 10, "Five": 7.5}
    press(page, "n")
    press(page, "3")
    expect(page.locator("#toast")).to_have_text("Give a mark from 0 to 2.")
    assert client.marks(2) == {}


def test_one_student_can_be_marked_apart_from_the_group(client, visit):
    page = visit(client)
    go_to(page, "3 students")
    press(page, "ArrowRight", "ArrowDown", "0", "1")
    assert client.marks(1) == {"One": 1, "Two": 0, "Three": 1}


def test_revised_suggestions_show_without_moving_the_list(client, visit):
    client.post("step", {"step": 0.5}, quiz=1)
    page = visit(client)
    press(page, "n")
    order = page.locator(".text").all_inner_texts()
    go_to(page, "from it")
    press(page, "ArrowRight", "2")
    expect(page.locator("#sort")).to_contain_text("revised from your marks")
    assert page.locator(".text").all_inner_texts() == order


def test_names_can_be_hidden_and_a_reload_comes_back_to_the_place(client, visit):
    page = visit(client)
    press(page, "n")
    expect(page.locator("#groups")).to_contain_text("Student Six")
    press(page, "h")
    page.reload()
    expect(page.locator("#groups")).to_contain_text("lunch")
    assert "Six" not in page.content()


def test_markup_stays_text_and_highlights_count_code_points(start, visit, sample):
    markup = "<img src=x onerror=alert(1)><script>document.title='x'</script> &amp;"
    rows = [
        ["student", "question", "answer", "reference"],
        ["<i>A</i>", "<u>Why</u>?", markup, "The list must be sorted."],
        ["B", "<u>Why</u>?", "😀😀 The list must not be sorted.", "The list must be sorted."],
    ]
    client = start()
    client.upload({"<b>quiz.csv": sample.table(rows)})
    page = visit(client)
    assert markup in page.locator(".text").all_inner_texts()
    assert "<i>A</i>" in page.locator(".who").all_inner_texts()
    expect(page.locator("#groups :is(img, script, i), #title *")).to_have_count(0)
    answer = client.answers(1)["B"]
    deciding = [answer["text"][span["start"] : span["end"]] for span in answer["spans"]]
    assert deciding
    expect(page.locator(".text", has_text="😀").locator("mark")).to_have_text(deciding)


def test_the_page_asks_about_attempts_and_about_another_quiz(client, visit, sample):
    page = visit(client)
    twice = sample.moodle([("One", ["Early.", "x"]), ("One", ["Late.", "y"])], ("Why?", "When?"))
    choose(page, "Add answers", {"next.csv": twice})
    page.get_by_label("The first one").check()
    page.get_by_role("button", name="Continue").click()
    page.get_by_role("button", name="Start a new quiz").click()
    expect(page.locator(".text")).to_have_text(["Early."])
    page.get_by_label("Quiz", exact=True).select_option(label="quiz")
    expect(page.locator("#title")).to_have_text(sample.questions[0])


def test_a_wrong_file_gets_a_message(start, visit):
    page = visit(start())
    choose(page, "Choose files", {"essay.pdf": b"%PDF-1.7"})
    expect(page.locator("#message")).to_contain_text("essay.pdf is a document")


def test_a_mark_that_was_not_stored_is_not_shown_as_given(client, visit):
    page = visit(client)
    client.stop()
    press(page, "1")
    expect(page.locator("#offline")).to_be_visible()
    expect(page.locator("#saved")).to_have_text("Not saved")
    expect(page.locator(".group.marked")).to_have_count(0)


def test_a_narrow_window_needs_no_sideways_scrolling(client, visit):
    page = visit(client)
    page.set_viewport_size({"width": 360, "height": 700})
    assert page.evaluate("document.documentElement.scrollWidth") <= 360
    page.locator(".group.current").get_by_role("button", name="1", exact=True).click()
    press(page)
    assert set(client.marks(1).values()) == {1}
