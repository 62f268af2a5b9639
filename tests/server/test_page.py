import csv
import re
import threading

import pytest
from axe_playwright_python.sync_playwright import Axe
from playwright.sync_api import expect

expect.set_options(timeout=15_000)


def press(page, *keys):
    """Type the keys without a pause, and wait until what they did is stored."""
    for key in keys:
        page.keyboard.press(key)
    page.evaluate("import('/static/keys.js').then((keys) => new Promise(keys.inTurn))")
    page.evaluate("import('/static/server.js').then((server) => server.settled())")
    assert page.evaluate("document.activeElement !== document.body"), "the focus is lost"


def burst(page, *keys):
    """Send the keys faster than any request can come back."""
    send = """(keys) => keys.forEach((key) => document.activeElement.dispatchEvent(
        new KeyboardEvent("keydown", {key, bubbles: true, cancelable: true})))"""
    page.evaluate(send, keys)
    press(page)


def button(page, name):
    return page.get_by_role("button", name=name, exact=True)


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
    expect(page.locator("#import-read")).to_contain_text("6 students to 2 questions (Moodle)")
    button(page, "Add").click()
    for number, reference in enumerate(["The list must be sorted.", "Pop takes the newest."], 1):
        expect(page.locator("#position")).to_contain_text(f"Question {number} of 2")
        page.get_by_role("button", name="Type a model answer").click()
        page.keyboard.type(reference)
        page.get_by_label("Points for a full answer").fill("2")
        page.get_by_role("button", name="Save").click()
        expect(page.locator(".group.current .score")).not_to_contain_text("–")
        if number == 1:
            press(page, "d")
            expect(page.locator("#download-warning")).to_contain_text("6 answers have no mark yet")
            page.get_by_role("button", name="Check them now").click()
            press(page, "p")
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
    assert [row["mark"] for row in rows[:1]] == ["2.0"]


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
    burst(page, "n", "1", ".", "5", "Enter", "c", *"fun 2", "Enter")
    expect(page.locator(".group.marked")).to_have_count(1)
    assert client.marks(1) == {}
    assert set(client.marks(2).values()) == {1.5}
    assert client.state()["comments"] == ["fun 2"]


def test_part_marks_large_marks_and_marks_out_of_range(client, visit):
    client.type_key(1, points=10, references=["The list must be sorted."])
    page = visit(client)
    go_to(page, "must not")
    press(page, "1", "0", "Enter")
    go_to(page, "Maybe")
    press(page, "7", ".", "5", "Enter")
    assert client.marks(1) == {"Four": 10, "Five": 7.5}
    press(page, "n")
    press(page, "3", ".", "5", "Enter")
    expect(page.locator("#toast")).to_have_text("Give a mark from 0 to 2.")
    assert client.marks(2) == {}


def test_one_student_can_be_marked_apart_from_the_group(client, visit):
    page = visit(client)
    go_to(page, "3 students")
    press(page, "ArrowRight", "ArrowDown", "0", "1")
    assert client.marks(1) == {"One": 1, "Two": 0, "Three": 1}


def test_a_half_mark_for_one_answer_of_a_group_is_one_step_to_undo(client, visit):
    page = visit(client)
    go_to(page, "3 students")
    press(page, "ArrowRight", "ArrowDown", "0", ",", "5", "Enter")
    assert client.marks(1) == {"Two": 0.5}
    press(page, "u")
    assert client.marks(1) == {}
    expect(page.locator(".picked")).to_be_focused()
    press(page, ".", "2", "7", "Backspace", "5", "Enter")
    assert client.marks(1) == {"Two": 0.25}
    burst(page, "u", "f", "u", "y")
    assert client.marks(1) == {"Two": 1}
    press(page, "Delete")
    assert client.marks(1) == {}


def test_a_mark_that_is_half_typed_is_not_given(client, visit):
    page = visit(client)
    press(page, ".", "5", "Escape", ".", "5", "ArrowDown")
    expect(page.locator("#toast")).to_contain_text("0.5 was not given")
    assert client.marks(1) == {}


def test_fast_digits_mark_one_group_each_and_the_counts_follow(client, visit):
    page = visit(client)
    groups = page.locator(".group").count()
    burst(page, *"1" * groups)
    assert client.marks(1) == dict.fromkeys(client.answers(1), 1)
    expect(page.locator("#left")).to_have_text("Nothing doubtful left · 6 of 6 marked by you")
    burst(page, *"u" * groups)
    doubtful = client.state()["questions"][0]["doubtful"]
    expect(page.locator("#left")).to_have_text(f"{doubtful} to check · 0 of 6 marked by you")


def test_no_key_marks_an_answer_that_is_out_of_view(start, visit, sample):
    answers = {f"N{n}": [f"Answer {n}.", "A line.\n" * 60 + "The end."] for n in range(20)}
    client = start()
    client.upload({"quiz.csv": sample.moodle(answers)})
    page = visit(client)
    page.locator(".group").last.scroll_into_view_if_needed()
    press(page, "1")
    assert client.marks(1) == {}
    expect(page.locator(".group.current")).to_be_in_viewport()
    press(page, "1", "n", "1")
    assert (len(client.marks(1)), client.marks(2)) == (1, {})
    for _ in range(10):
        press(page, "1")
    assert len(client.marks(2)) == 20


def test_the_first_question_is_marked_while_the_last_is_being_read(start, visit, sample, marker):
    released = threading.Event()

    class Slow:
        revise, groups = marker.revise, marker.groups

        def grade(self, answers, key):
            assert "stack" not in key.question or released.wait(60)
            return marker.grade(answers, key)

    client = start(load=Slow)
    client.upload({"quiz.csv": sample.moodle(), "key.csv": sample.key})
    page = visit(client, wait=False)
    page.locator(".group.current").wait_for()
    press(page, "1", "n", "2", "Enter", "f")
    expect(page.locator("#working")).to_be_visible()
    released.set()
    expect(page.locator(".group.current")).to_be_focused()
    assert (set(client.marks(1).values()), client.marks(2)) == ({1}, {})


def test_proposals_wait_and_are_accepted_one_by_one_or_together(start, visit, sample):
    same = "Maybe pop removes an item."
    texts = [same, same, same.lower(), same.upper()]
    client = start()
    answers = {f"N{n}": ["x", text] for n, text in enumerate(texts)}
    client.upload({"quiz.csv": sample.moodle(answers), "key.csv": sample.key})
    client.give(2, {"N0": 2})
    page = visit(client)
    expect(page.locator("#open-proposals")).to_have_text("3 proposals from your marks")
    press(page, "l")
    expect(page.locator("#proposals li").first).to_contain_text("You gave the same answer")
    page.locator("#proposals button").first.click()
    press(page)
    assert client.marks(2) == {"N0": 2, "N1": 2}
    button(page, "Accept all 2").click()
    press(page)
    assert len(client.marks(2)) == 4
    press(page, "u")
    expect(page.locator(".group.current .proposal")).to_contain_text("Proposed:")
    press(page, "a")
    assert len(client.marks(2)) > 2


def test_an_appeal_is_handled_on_the_students_paper_and_listed_as_a_change(client, visit, sample):
    client.download("gradebook")
    page = visit(client)
    press(page, "/", *"one@", "Enter")
    expect(page.locator("#paper-total")).to_have_text("Total: 3 / 3")
    mark = page.get_by_label(f"Mark for: {sample.questions[1]}")
    mark.fill("7")
    press(page, "Enter")
    expect(page.locator("#paper-problem")).to_have_text("Give a mark from 0 to 2.")
    mark.fill("0,5")
    press(page, "Enter")
    expect(page.locator("#paper-total")).to_have_text("Total: 1.5 / 3")
    press(page, "Escape")
    button(page, "1 student changed since the download").click()
    said = "Student One: total 3 to 1.5. Question 2: 2 to 0.5."
    expect(page.locator("#changes li")).to_have_text([said])


def test_a_comment_is_used_again_and_our_feedback_is_switched_off(client, visit):
    page = visit(client)
    go_to(page, "must not")
    press(page, "c", *"Read it again", "Enter")
    go_to(page, "Maybe")
    press(page, "c")
    button(page, "Read it again").click()
    expect(page.locator(".reads", has_text="Your comment: Read it again")).to_have_count(2)
    ours = page.locator(".reads", has_text="Students read")
    expect(ours.first).to_be_visible()
    press(page, "d")
    page.get_by_label("Include samesense’s feedback").uncheck()
    expect(ours).to_have_count(0)
    said = [row["Short answers feedback"] for row in client.download("gradebook")["rows"]]
    assert [text.rpartition("? ")[2] for text in said if text] == ["Read it again"] * 2


def test_a_comment_goes_to_the_answers_that_its_dialog_shows(client, visit):
    page = visit(client)
    go_to(page, "3 students")
    press(page, "ArrowRight", "ArrowDown", "0", "c")
    expect(page.locator("#comment-answers")).to_have_text("The list must be sorted.")
    press(page, *"Copied", "Enter")
    press(page, "ArrowLeft", "c", *"Good", "Enter")
    said = {name: each["comment"] for name, each in client.answers(1).items() if each["comment"]}
    assert said == {"One": "Good", "Two": "Copied", "Three": "Good"}


def test_a_search_opens_the_closest_name_and_an_absent_student_can_get_0(start, visit, sample):
    client, answers = start(), {"Joanna": ["x", "y"], "Anna": ["x", "z"], "Ann": ["-", "-"]}
    export = sample.moodle(answers).replace(b"ann@example.org,Finished", b"ann@example.org,-")
    client.upload({"quiz.csv": export, "key.csv": sample.key})
    page = visit(client)
    expect(page.locator(".group").last).to_contain_text("Made no attempt")
    counts = page.locator("#histogram .bar > div").all_inner_texts()
    assert sum(int(each or 0) for each in counts) == 2
    press(page, "/", *"ann")
    names = ["Student Ann", "Student Anna", "Student Joanna"]
    expect(page.locator("#student-list span")).to_have_text(names)
    press(page, "Enter")
    expect(page.locator("#paper-total")).to_have_text("Total: No attempt")
    page.get_by_label(f"Mark for: {sample.questions[0]}").fill("0")
    press(page, "Enter")
    expect(page.locator("#paper-total")).to_have_text("Total: 0 / 3")
    upload = client.download("gradebook")
    assert (upload["name"], len(upload["rows"])) == ("quiz-gradebook.csv", 3)


def test_a_dropped_file_is_shown_first_and_can_be_undone(client, visit, sample):
    page = visit(client)
    later = {"later.csv": sample.moodle(sample.answers | {"Seven": ["Sorted.", "x"]})}
    for choice, students in [("Cancel", 6), ("Add", 7)]:
        choose(page, "Add answers", later)
        expect(page.locator("#import-notes")).to_contain_text("This adds 2 answers to quiz")
        button(page, choice).click()
        press(page)
        assert len(client.answers(1)) == students
    press(page, "u")
    expect(page.locator("#toast")).to_have_text("Undone: adding later.")
    assert len(client.answers(1)) == 6


FINNISH = [["Kuka", "Luokka", "Vastaus"], ["Ana Paz", "7b", "Se kelluu vedessä."]]


def test_the_teacher_points_at_columns_that_are_in_doubt(start, visit, sample):
    page = visit(start())
    choose(page, "Choose files", {"koe.csv": sample.table(FINNISH)})
    page.get_by_label("Column 1: Kuka").select_option(label="Who the student is")
    page.get_by_label("Column 3: Vastaus").select_option(label="Answers")
    button(page, "Continue").click()
    expect(page.locator("#import-read")).to_contain_text("1 answer of 1 student to 1 question")
    button(page, "Add").click()
    expect(page.locator(".answer")).to_have_text("Se kelluu vedessä.Ana Paz")


def test_a_gradebooks_only_column_is_named_before_it_is_filled(client, visit, sample):
    header = ["Student", "ID", "SIS Login ID", "Section", "Homework (9)"]
    book = [header, ["Points Possible", "", "", "", 3], ["One, S", 1, "one@example.org", "A", 2]]
    client.upload({"grades.csv": sample.table(book)})
    page = visit(client)
    press(page, "d")
    button(page, "Download gradebook").click()
    expect(page.locator("#download-notes")).to_contain_text("Choose the gradebook’s column")
    page.locator("#column").select_option("Homework (9)")
    expect(page.locator("#upload-notes")).to_contain_text('grades are replaced: "Student One"')
    with page.expect_download() as download:
        button(page, "Download gradebook").click()
    assert download.value.path().read_text().splitlines()[-1].endswith(",3.00")


def test_a_quiz_is_renamed_made_strict_deleted_and_brought_back(client, visit):
    page = visit(client)
    button(page, "Settings").click()
    page.get_by_label("Name", exact=True).fill("Week 1")
    press(page, "Enter")
    page.locator("[data-setting=strictness]").select_option("strict")
    button(page, "Delete this quiz").click()
    expect(page.locator("#welcome")).to_be_visible()
    press(page, "u")
    expect(page.locator("#quizzes")).to_have_text("Week 1")
    assert client.state()["quiz"]["strictness"] == "strict"


@pytest.mark.parametrize("size", [(1280, 720), (640, 360)], ids=["100%", "200%"])
def test_axe_finds_nothing_serious_and_nothing_scrolls_sideways(client, visit, sample, size):
    client.download("csv")
    client.give(2, {"Two": 2})
    page, axe = visit(client), Axe()
    page.set_viewport_size({"width": size[0], "height": size[1]})

    def check(shown):
        page.locator(shown).first.wait_for()
        found = axe.run(page).response["violations"]
        grave = [each for each in found if each["impact"] in ("serious", "critical")]
        assert not [(each["id"], each["nodes"][0]["html"]) for each in grave], shown
        wide = "(all) => all.some((each) => each.scrollWidth > each.clientWidth)"
        assert not page.locator("html, dialog").evaluate_all(wide), shown
        press(page, "Escape")

    go_to(page, "3 students")
    press(page, "ArrowRight")
    check(".picked")
    for keys, shown in [("l", "#proposals li"), ("c", "#comment-text"), ("m", "#key-form")]:
        press(page, *keys)
        check(shown)
    for keys, shown in [("d", "#changes li"), ("?", "dl"), (["/", "Enter"], "#paper li")]:
        press(page, *keys)
        check(shown)
    button(page, "Settings").click()
    check("#delete")
    for rows, shown in [(FINNISH, "#columns li"), ([["name", "Why?"], "Ax"], "#import-into")]:
        choose(page, "Add answers", {"next.csv": sample.table(rows)})
        check(shown)
    press(page, "s", "0")
    assert 0 in client.marks(2).values()
    client.post("delete", quiz=1)
    check("#welcome")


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
    expect(page.locator("#import-notes")).to_contain_text("The first one counts.")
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
