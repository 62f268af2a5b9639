"""Take the screenshot review.png, on the default model: python docs/images/review.py

The class is invented and its answers are model-written. The suggestions are the product's own.
"""

import csv
import shutil
import subprocess
import sys
from pathlib import Path
from tempfile import TemporaryDirectory

from playwright.sync_api import Page, sync_playwright

# For each question, its reference and points; then each answer, and how many students gave it.
QUIZ = {
    ("What must be true of a list for binary search to work?", "The list must be sorted.", 1): {
        "The list must be sorted.": 11,
        "It has to be sorted first.": 6,
        "Its elements have to be in order already.": 4,
        "It does not work if the list is not sorted.": 2,
        "The list must not be sorted.": 1,
        "It must hold only numbers.": 3,
        "It needs a middle item.": 2,
        "": 1,
    },
    (
        "How does a stack add and remove items?",
        "A stack is last in, first out: push adds an item to the top and pop removes the top item.",
        2,
    ): {
        "Push adds an item to the top and pop removes the top item: last in, first out.": 8,
        "Last in, first out. Push puts an item on the top and pop takes the top one off.": 5,
        "New things go on the pile and the newest one always comes off first.": 2,
        "Push adds an item to the top.": 3,
        "push adds the item to the top": 2,
        "With push and pop.": 2,
        "A stack is first in, first out, so pop removes the oldest item.": 3,
        "A stack is not last in, first out.": 1,
        "Items are added at the top and removed from the bottom.": 2,
        "You can only reach the top item.": 1,
        "": 1,
    },
    (
        "What is the difference between = and == in Python?",
        "A single = assigns a value to a variable, while == tests whether two values are equal.",
        2,
    ): {
        "A single = assigns a value to a variable and == tests whether two values are equal.": 12,
        "One sign stores something under a name; two signs check if both sides are the same.": 5,
        "A single = assigns a value.": 6,
        "A single = tests whether two values are equal while == assigns a value.": 3,
        "There is no difference between them.": 3,
        "Python was named after a comedy show.": 1,
    },
}


def write_class(path: Path) -> None:
    with path.open("w", newline="", encoding="utf-8") as file:
        writer = csv.writer(file)
        writer.writerow(["student", "question", "reference", "points", "answer"])
        for question, answers in QUIZ.items():
            texts = [text for text, students in answers.items() for _ in range(students)]
            writer.writerows([f"Student {n}", *question, t] for n, t in enumerate(texts, 1))


def pose(page: Page) -> None:
    """Settle the first question, and stop at the start of the second."""
    page.locator(".group.current").wait_for(timeout=600_000)
    page.get_by_text("Reading the answers…").first.wait_for(state="hidden", timeout=600_000)
    page.locator("#dismiss").click()
    page.get_by_label("Hide names").check()
    for _ in range(page.locator(".group.doubtful").count()):
        page.keyboard.press("Enter")
    page.keyboard.press("n")
    page.get_by_text("Question 2 of 3").wait_for()
    page.mouse.move(0, 0)


def main() -> None:
    with TemporaryDirectory() as folder, sync_playwright() as playwright:
        write_class(answers := Path(folder, "Week 3 quiz.csv"))
        flags = ["--step=0.5", "--port=0", "--no-browser", *sys.argv[1:]]
        command = [sys.executable, "-m", "samesense", "review", str(answers), *flags]
        with subprocess.Popen(command, cwd=folder, stdout=subprocess.PIPE, text=True) as server:
            try:
                assert server.stdout
                browser = playwright.chromium.launch(executable_path=shutil.which("chromium"))
                size = {"width": 1200, "height": 780}
                page = browser.new_page(viewport=size, device_scale_factor=1.5)
                page.goto(server.stdout.readline().split()[-1])
                pose(page)
                page.screenshot(path=Path(__file__).with_suffix(".png"))
            finally:
                server.terminate()


if __name__ == "__main__":
    main()
