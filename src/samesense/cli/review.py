"""`samesense review`: mark a class's answers in a page on this computer."""

import argparse
from functools import cache
from pathlib import Path
from typing import Any

from samesense.cli.console import notice, printable
from samesense.cli.grade import add_class_options, named_columns, step_size
from samesense.cli.options import (
    add_scorer_options,
    given_options,
    load_scorer,
    warn_of_blind_spots,
)
from samesense.methods import MULTILINGUAL
from samesense.scorer import NamedScorer

USUAL_PORT = 8765
USUAL_SESSION = "samesense-review.sqlite"


def add_parser(commands: "argparse._SubParsersAction[Any]") -> None:
    parser = commands.add_parser(
        "review",
        help="mark a class's short answers in your browser",
        description="Open a page that suggests marks and shows the doubtful ones first. Files can "
        "also be added there. Your work is saved as you go: run the command again to go on.",
    )
    add = parser.add_argument
    add("files", metavar="FILE", nargs="*", type=Path, help="the answers, from the platform")
    add("--key", metavar="FILE", help="the model answers: CSV, xlsx, XML or GIFT")
    add(
        "--session",
        metavar="FILE",
        type=Path,
        default=Path(USUAL_SESSION),
        help=f"where your work is saved (default: {USUAL_SESSION} in this folder)",
    )
    add("--step", type=step_size, metavar="N", help="round suggestions, as to 0.5")
    add(
        "--attempt",
        choices=["last", "first", "best", "all"],
        help="which of a student's attempts counts (default: last; the page asks)",
    )
    add_class_options(parser)
    add("--port", type=int, metavar="N", help=f"default: the first free one from {USUAL_PORT}")
    add("--no-browser", action="store_true", help="only print the page's address")
    add_scorer_options(parser)
    parser.set_defaults(run=run)


def run(args: argparse.Namespace) -> int:
    from samesense.classroom.keys import read_key
    from samesense.server import launch
    from samesense.server.review.app import review_app
    from samesense.server.review.importing import read_answers
    from samesense.server.review.service import ReviewService

    key = read_key(args.key) if args.key else ()
    contents = read_answers(args.files, args.attempt, key, named_columns(args))
    warn_of_blind_spots(args, "check every mark")
    load = cache(lambda: load_scorer(args, one_way=True).marker())
    with launch.listen(args.port, USUAL_PORT) as listener:
        # A mistaken flag should stop the command. The usual model loads behind the page.
        options = given_options(args)
        chosen = load().signature if args.methods or options else None
        other = None if args.methods else lambda: NamedScorer(MULTILINGUAL, **options).marker()
        service = ReviewService(args.session, load, args.step, args.attempt, args.strictness, other)
        for note in service.resume(contents, chosen):
            notice(printable(note))
        notice(f"Your work is saved in {service.session.path}")
        notice("Keep this window open while you mark. Press Ctrl+C here when you have finished.")
        print(f"The page is at {launch.address(listener)}", flush=True)
        try:
            launch.serve(review_app(service), listener, browser=not args.no_browser)
        finally:
            service.suggester.stop()
    notice("Stopped. Your work is saved.")
    return 0
