"""A cache for LangChain that serves a reworded prompt, and not its opposite."""

import json
from collections.abc import Sequence
from contextlib import suppress
from typing import Any

from samesense.errors import SamesenseError
from samesense.index.entries import digest, scope_of
from samesense.indexing import Index, remove_prefixed
from samesense.limits import LONGEST_TEXT, is_blank

try:
    from langchain_core.caches import BaseCache
    from langchain_core.messages import message_to_dict, messages_from_dict
    from langchain_core.outputs import ChatGeneration, Generation
except ImportError:
    raise SamesenseError(
        "The cache for LangChain needs langchain-core. Run `pip install 'samesense[langchain]'`.",
        code="missing-extra",
    ) from None

__all__ = ["SameSenseCache"]


class SameSenseCache(BaseCache):
    """Give it to `set_llm_cache`, or as a model's `cache`. With no `index`, it is in memory.

    Only the user's last message is matched by meaning. The model, its settings, every earlier
    message and `within` must be equal.
    """

    def __init__(self, index: Index | None = None, *, within: Any = None) -> None:
        self.index, self._within = index or Index(), within
        self._prefix = f"langchain:{scope_of(within)}:"  # of its ids, by which `clear` knows them

    def lookup(self, prompt: str, llm_string: str) -> Sequence[Generation] | None:
        """Return the reply to a prompt that surely says the same, or None."""
        hit = self.index.match(*self._split(prompt, llm_string))
        return hit and [*map(_generation, hit.value)]

    def update(self, prompt: str, llm_string: str, return_val: Sequence[Generation]) -> None:
        """Store a reply. One that JSON cannot hold is not cached."""
        text, within = self._split(prompt, llm_string)
        try:
            value = [*map(_stored, return_val)]
            self.index.add([text], [self._prefix + digest(text, scope_of(within))], [value], within)
        except SamesenseError as error:
            if error.code != "bad-value":
                raise

    def clear(self, **kwargs: Any) -> None:
        """Remove the replies that were cached with this `within`, and nothing else."""
        remove_prefixed(self.index, self._prefix)

    def _split(self, prompt: str, llm_string: str) -> tuple[str, tuple[Any, ...]]:
        """Return what is matched by meaning, and what must be equal."""
        text, context = _last_message(prompt)
        if is_blank(text) or len(text) > LONGEST_TEXT:
            text, context = "Only this very prompt.", prompt
        return text, (self._within, llm_string, context)


def _last_message(prompt: str) -> tuple[str, str]:
    """A chat model's prompt is its messages as JSON. A tool's result or a picture gives no text."""
    if not prompt.startswith('[{"lc":'):
        return prompt, ""
    with suppress(ValueError, LookupError, TypeError, RecursionError):
        messages = json.loads(prompt)
        last = messages[-1]["kwargs"]
        blocks = last["content"]
        if isinstance(blocks, list) and len(blocks) == 1 and isinstance(blocks[0], dict):
            last["content"] = blocks[0]["text"] if blocks[0]["type"] == "text" else None
        if last["type"] == "human" and isinstance(last["content"], str):
            return last.pop("content"), json.dumps(messages)
    return "", ""


def _stored(generation: Generation) -> dict[str, Any]:
    if isinstance(generation, ChatGeneration):
        return {"message": message_to_dict(generation.message), "info": generation.generation_info}
    return {"text": generation.text, "info": generation.generation_info}


def _generation(stored: dict[str, Any]) -> Generation:
    """LangChain's own `loads` would build whatever class the stored JSON names."""
    if "message" in stored:
        [message] = messages_from_dict([stored["message"]])
        return ChatGeneration(message=message, generation_info=stored["info"])
    return Generation(text=stored["text"], generation_info=stored["info"])
