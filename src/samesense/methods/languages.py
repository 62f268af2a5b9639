"""What a method does about text in a language that its model does not read."""

import logging
from collections.abc import Collection
from functools import cache

from samesense.methods import MULTILINGUAL
from samesense.runtime import hub
from samesense.text.detection import ENGLISH
from samesense.text.reading import ANY, is_in

log = logging.getLogger(__name__)


def reads(languages: Collection[str], *texts: str) -> bool:
    """Say whether every text is in one of these. The first time that one is not, name the cure."""
    if all(is_in(text, languages) for text in texts):
        return True
    _suggest_multilingual()
    return False


def languages_of(encoder: str) -> tuple[str, ...]:
    """Go by an encoder's name, since its files do not say."""
    return (ANY if "multilingual" in encoder.lower() else ENGLISH,)


def multilingual_download() -> int:
    """Return the megabytes that the multilingual model has still to fetch."""
    return sum(size for name, size in hub.MEGABYTES.items() if not hub.find(name).is_downloaded())


@cache
def _suggest_multilingual() -> None:
    size = multilingual_download()
    log.warning(
        "Some text does not seem to be in English, so its results are guesses. For other "
        "languages, use --method %s%s.",
        MULTILINGUAL,
        f", which downloads {size:,} MB once" if size else "",
    )
