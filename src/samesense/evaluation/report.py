"""One HTML page for one or more evaluations, with no scripts and nothing to fetch."""

import base64
from collections.abc import Iterable, Mapping, Sequence
from html import escape

from samesense.errors import SamesenseError
from samesense.evaluation import plots
from samesense.evaluation.result import METRIC_TITLES, Evaluation
from samesense.evaluation.significance import describe_test, mcnemar_tests
from samesense.page import report_page


def render_report(
    results: Mapping[str, Evaluation],
    *,
    title: str = "Evaluation",
    rows: Sequence[int] | None = None,
    notes: Iterable[str] = (),
) -> str:
    """Return the page for named evaluations of the same pairs.

    `rows` gives each pair's row in its file; without it, mistakes are shown by index.
    """
    if len({(result.kind, result.expected.tobytes()) for result in results.values()}) != 1:
        raise SamesenseError(
            "A report sets methods side by side. Give one or more evaluations of the same pairs.",
            code="not-paired",
        )
    first = next(iter(results.values()))
    tests = [describe_test(*names, test) for names, test in mcnemar_tests(results).items()]
    remarks = [*tests, *notes, *collect_notes(results)]
    methods = [_method(i, name, results[name], rows) for i, name in enumerate(results)]
    body = f"""<p>{escape(describe_gold(first))}</p>
{_metrics(results)}
<ul>{"".join(f"<li>{escape(remark)}</li>" for remark in remarks)}</ul>
{_curves(results) if first.kind == "labels" else ""}
{"".join(methods)}"""
    return report_page("samesense.evaluation", title, body)


def describe_gold(result: Evaluation) -> str:
    """Return a sentence or two on what was measured."""
    if result.scale:
        gold = f"graded {result.scale[0]:g} to {result.scale[1]:g} and scaled to 0 to 1"
    else:
        gold = f"{int(result.expected.sum()):,} labelled the same"
    pairs = "pair" if result.count == 1 else "pairs"
    return f"{result.count:,} {pairs}, {gold}. Brackets hold 95% bootstrap intervals."


def collect_notes(results: Mapping[str, Evaluation]) -> list[str]:
    """Return each note once, naming its method unless all have it."""
    notes = (
        note if all(note in other.notes for other in results.values()) else f"{name}: {note}"
        for name, result in results.items()
        for note in result.notes
    )
    return list(dict.fromkeys(notes))


def _table(kind: str, heads: Sequence[str], rows: Iterable[Sequence[str]]) -> str:
    head = "".join(f'<th scope="col">{cell}</th>' for cell in heads)
    body = "".join(f"<tr>{''.join(f'<td>{cell}</td>' for cell in row)}</tr>\n" for row in rows)
    return (
        f'<div class="scroll"><table class="{kind}"><thead><tr>{head}</tr></thead>\n'
        f"<tbody>{body}</tbody></table></div>"
    )


def _name(position: int, name: str) -> str:
    return f'<span class="swatch" style="background:{plots.colour(position)}"></span>{escape(name)}'


def _metrics(results: Mapping[str, Evaluation]) -> str:
    rows = [
        [METRIC_TITLES[metric]]
        + ["{} <small>{}</small>".format(*result.formatted(metric)) for result in results.values()]
        for metric in next(iter(results.values())).metrics
    ]
    return _table("metrics", ["Metric", *(_name(*named) for named in enumerate(results))], rows)


def _figure(caption: str, svg: bytes) -> str:
    source = f"data:image/svg+xml;base64,{base64.b64encode(svg).decode()}"
    image = f'<img alt="Plot: {caption}" src="{source}">'
    return f"<figure><figcaption>{caption}</figcaption>{image}</figure>\n"


def _curves(results: Mapping[str, Evaluation]) -> str:
    each = list(results.values())
    figures = _figure("Calibration", plots.calibration_plot(each))
    if each[0].metrics["auc"] is not None:
        precision = _figure("Precision and recall", plots.precision_recall_plot(each))
        figures = _figure("ROC", plots.roc_plot(each)) + precision + figures
    legend = " &emsp;".join(_name(*named) for named in enumerate(results))
    return f'<h2>Curves</h2><p>{legend}</p><div class="plots">{figures}</div>'


def _confusion(counts: Mapping[str, int], colour: str) -> str:
    rows = ""
    for gold, outcomes in (
        ("Gold: same", ("true_positive", "false_negative")),
        ("Gold: not same", ("false_positive", "true_negative")),
    ):
        rows += f'<tr><th scope="row">{gold}</th>'
        for outcome in outcomes:
            opacity = round(150 * counts[outcome] / max(counts.values()))
            rows += (
                f'<td style="background:{colour}{opacity:02x}">{counts[outcome]:,}<br>'
                f"<small>{outcome.replace('_', ' ')}</small></td>"
            )
        rows += "</tr>"
    return (
        '<figure><figcaption>Confusion</figcaption><table class="confusion"><tr><th></th>'
        f'<th scope="col">Said same</th><th scope="col">Said not</th></tr>{rows}</table></figure>'
    )


def _text(text: str) -> str:
    return f'<div class="text" dir="auto">{escape(text)}</div>'


def _mistakes(result: Evaluation, rows: Sequence[int] | None) -> str:
    if not result.mistakes:
        return "<p>None.</p>"
    score = "Similarity" if result.kind == "grades" else "Probability"
    scaled = "&nbsp;<small>({:.2f})</small>" if result.kind == "grades" else ""
    heads = ["Index" if rows is None else "Row", "Texts", "Gold", score, "Verdict"]
    body = [
        [
            str(mistake.index if rows is None else rows[mistake.index]),
            _text(mistake.a) + _text(mistake.b),
            escape(mistake.gold) + scaled.format(mistake.expected),
            f"{mistake.score:.2f}",
            f"{escape(mistake.verdict)}<small>{_text(mistake.reason)}</small>",
        ]
        for mistake in result.mistakes
    ]
    return _table("mistakes", heads, body)


def _method(position: int, name: str, result: Evaluation, rows: Sequence[int] | None) -> str:
    figures = _figure("Scores against gold", plots.scatter_plot(result, position))
    if result.confusion:
        figures += _confusion(result.confusion, plots.colour(position))
    return (
        f"<section><h2>{_name(position, name)}</h2><p><code>{escape(result.signature)}</code></p>\n"
        f'<div class="plots">{figures}</div>\n'
        f"<h3>Worst mistakes</h3>{_mistakes(result, rows)}</section>\n"
    )
