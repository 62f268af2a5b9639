"""The page to try it, the reference page, and the rules that the first draws."""

from pathlib import Path
from typing import Any

from fastapi import FastAPI, Response

from samesense.errors import SamesenseError
from samesense.fuzzy import Rule, RuleSet, Variable
from samesense.scorer import Scorer, method_of
from samesense.server.media import MEDIA_TYPES

_STATIC = Path(__file__).parent / "static"


def add_pages(app: FastAPI, scorer: Scorer) -> None:
    files = {
        path.name: path.read_bytes() for path in _STATIC.iterdir() if path.suffix in MEDIA_TYPES
    }

    @app.get("/static/{name}", include_in_schema=False)
    async def static(name: str) -> Response:
        if name not in files:
            raise SamesenseError("There is no such file. Reload the page.", code="not-found")
        return Response(files[name], media_type=MEDIA_TYPES[Path(name).suffix])

    @app.get("/", include_in_schema=False)
    async def front() -> Response:
        return await static("index.html")

    @app.get("/docs", include_in_schema=False)
    async def docs() -> Response:
        return await static("docs.html")

    @app.get("/rules")
    def rules() -> dict[str, Any] | None:
        """Give the method's fuzzy terms, as trapezoids' corners, and its rules; or null."""
        found = _rules_of(scorer)
        if found is None:
            return None
        return {
            "inputs": {name: _terms(variable) for name, variable in found.inputs.items()},
            "output": {"name": found.output.name, "terms": _terms(found.output)},
            "rules": [_rule(rule) for rule in found.rules],
        }


def _rules_of(scorer: Scorer) -> RuleSet | None:
    rules = getattr(method_of(scorer), "rules", None)
    return rules if isinstance(rules, RuleSet) else None


def _terms(variable: Variable) -> dict[str, tuple[float, ...]]:
    return {name: term.corners for name, term in variable.terms.items()}


def _rule(rule: Rule) -> dict[str, Any]:
    return {
        "rule": rule.text,
        "alternatives": [
            [
                {"input": each.input, "term": each.term.name, "negated": each.negated}
                for each in group
            ]
            for group in rule.alternatives
        ],
        "conclusion": rule.conclusion,
        "weight": rule.weight,
    }
