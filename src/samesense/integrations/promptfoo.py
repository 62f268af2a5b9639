"""A `python` assertion for promptfoo. Import `get_assert` in the file that the assertion names."""

import json
from collections.abc import Mapping
from functools import cache
from typing import Any

from samesense.checking.result import Check
from samesense.errors import SamesenseError
from samesense.limits import check_text, is_blank
from samesense.methods.base import check_choice
from samesense.results import Comparison
from samesense.scorer import NamedScorer, load
from samesense.wording import escape_controls

__all__ = ["get_assert"]

_REFERENCES = {"same": "expected", "says": "expected", "supported": "source"}  # by mode
_load = cache(load)
_load_on_use = cache(NamedScorer)  # so that a check fetches only the model that it needs


def get_assert(output: object, context: Mapping[str, Any]) -> dict[str, Any]:
    """Judge the output as the config's `mode` says, by values from the config or else the vars.

    "same", the default: it says the same as `expected`, or as one of a list.
    "says": it states `expected`, or all of a list, perhaps as the answer to `question`.
    "supported": `source`, a text or a list of passages, states every claim that it makes.
    The config's other keys go to `load`.
    """
    options, variables = dict(context.get("config") or {}), context.get("vars") or {}
    mode = check_choice("mode", options.pop("mode", "same"), _REFERENCES)
    given = {x: options.pop(x, variables.get(x)) for x in ("expected", "source", "question")}
    reference = given[name := _REFERENCES[mode]]
    if reference in (None, []):
        raise SamesenseError(
            f"There is nothing to compare with. Put `{name}` in the assertion's `config`, or in "
            "the test's `vars`.",
            code="no-reference",
        )
    is_list = isinstance(reference, list)
    references = [*map(_as_text, reference if is_list else [reference])]
    if mode != "supported":
        references = [check_text(each, "`expected`") for each in references]
    text, question = _as_text(output), _as_text(given["question"])
    # What cannot be judged raises instead, so that `not-python` does not pass it.
    if is_blank(text):
        return {"pass": False, "score": 0.0, "reason": "The output is blank."}
    result: Comparison | Check
    if mode == "same":
        pairs = [(check_text(text, "The output"), each) for each in references]
        results = _load(**options).compare_many(pairs, explain=True)
        result = max(results, key=lambda each: (each.verdict == "same", each.probability))
    elif mode == "says":
        claims = references if is_list else references[0]
        result = _load_on_use(**options).check(text, claims, question)
    else:
        result = _load_on_use(**options).check(references, text, question)
    reason = escape_controls(result.reason)  # promptfoo prints it
    return {
        "pass": result.verdict in ("same", "supported"),
        "score": float(result.probability),
        "reason": f"{result.verdict}{' (unsure)' if result.unsure else ''}: {reason}",
    }


def _as_text(value: object) -> str:
    """YAML and providers hand over numbers and objects already parsed."""
    if value is None or isinstance(value, str):
        return value or ""
    return json.dumps(value, ensure_ascii=False)
