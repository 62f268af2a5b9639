"""The frame of a report: one HTML page, with no scripts and nothing to fetch."""

from html import escape
from importlib.resources import files

_POLICY = "default-src 'none'; img-src data:; style-src 'unsafe-inline'"


def report_page(package: str, title: str, body: str) -> str:
    """`body` is HTML, styled by the package's report.css."""
    style = files(package).joinpath("report.css").read_text(encoding="utf-8")
    page = f"""<!doctype html>
<html lang="en">
<head>
<meta charset="utf-8">
<meta name="viewport" content="width=device-width, initial-scale=1">
<meta http-equiv="Content-Security-Policy" content="{_POLICY}">
<link rel="icon" href="data:,">
<title>{escape(title)}</title>
<style>{style}</style>
</head>
<body><main>
<h1>{escape(title)}</h1>
{body}
</main></body>
</html>
"""
    return page.encode("utf-8", "backslashreplace").decode()  # half a surrogate pair has no UTF-8
