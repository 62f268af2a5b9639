"""Times of day, as seconds after midnight."""

import re

from samesense.text.lexicon import numbered, words
from samesense.text.numerals import numeral_at
from samesense.text.quantity import Quantity, Value
from samesense.text.source import Source

_HOUR, _HALF_DAY, _DAY = 3600, 43_200, 86_400
_NAMED = re.compile(r"(?:(?:12|twelve)(?::00)? (?:o'clock )?)?(noon|midday|midnight)(?!\w)")
_DIGITS = re.compile(r"([0-9]{1,2})(?:([:.])([0-5][0-9])(?::([0-5][0-9]))?)?(?![0-9]|[:.][0-9])")
_OFFSET = re.compile(
    r"(?:a )?(half|quarter|five|ten|twenty|twenty[ -]five)[ -](past|(?<=quarter )to)[ -]"
)
_SUFFIX = re.compile(
    r"( o'?clock)?(?: ?([ap])(?:\.m\.(?= [a-z0-9]|[,;)?])|\.?m)(?!\w)"
    r"| in the (morning|afternoon|evening)| at (night))?"
)
# The last dot of "p.m." stays outside the span where it may also end the sentence.
_NEW_SENTENCE = re.compile(r"\. [A-Z][a-z]")


def time_at(source: Source, start: int) -> Quantity | None:
    """Read the time that starts at `start`. Without am or pm, 3:00 has two values."""
    text = source.lower
    if named := _NAMED.match(text, start):
        return _time(source, start, named.end(), 0 if named[1] == "midnight" else _HALF_DAY)
    offset = _OFFSET.match(text, start)
    at = offset.end() if offset else start
    if not (face := _clock_face(source, at)):
        return None
    hour, seconds, end, has_colon = face
    suffix = _SUFFIX.match(text, end)
    if suffix is None or hour > 24 or not (suffix[0] or has_colon or offset):
        return None
    if offset:
        minutes = numbered("dates", "minutes")[offset[1].replace(" ", "-")]
        seconds += minutes * (60 if offset[2] == "past" else -60)
    period = suffix[2] or suffix[3] or suffix[4]
    is_plain = suffix[1] or suffix[2] or has_colon or offset
    if not is_plain and source.words_before(start)[-1] not in words("dates", "before a time"):
        return None  # "take two in the morning"
    end = suffix.end() - bool(_NEW_SENTENCE.match(source.plain, suffix.end() - 1))
    early = hour % 12 * _HOUR + seconds
    if hour > 12 or hour == 0 or (text[at] == "0" and not period):
        return _time(source, start, end, hour * _HOUR + seconds)
    if not period:
        return _time(source, start, end, early, early + _HALF_DAY)
    is_early = period in ("a", "morning") or (period == "night" and hour % 12 < 5)
    return _time(source, start, end, early if is_early else early + _HALF_DAY)


def _clock_face(source: Source, at: int) -> tuple[int, int, int, bool] | None:
    """Return the hour, the seconds past it, the end, and whether it is written with a colon."""
    if found := _DIGITS.match(source.lower, at):
        seconds = int(found[3] or 0) * 60 + int(found[4] or 0)
        return int(found[1]), seconds, found.end(), found[2] == ":"
    word, end = source.word_at(at)
    hour = numbered("numbers", "cardinals").get(word, 0)
    if not 1 <= hour <= 12:
        return None
    if source.word_after(end)[0] in numbered("numbers", "cardinals"):  # "three thirty"
        minutes = numeral_at(source, end + 1)
        if minutes and 10 <= minutes.value < 60:
            return hour, int(minutes.value) * 60, minutes.end, False
    return hour, 0, end, False


def _time(source: Source, start: int, end: int, *seconds: int) -> Quantity:
    zone = source.word_after(end)[0]
    zone = zone if zone in words("dates", "zones") else ""
    values = tuple(Value("time", float(second % _DAY)) for second in seconds)
    return Quantity("time", start, end, values, qualifier=zone)
