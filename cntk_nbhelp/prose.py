"""Small helpers for the sentences on a card."""

import math
from typing import Iterable

MAX_LISTED = 6


def code(text: object, limit: int = 60) -> str:
    """Return any text as one short code span."""
    return "`" + clip(" ".join(str(text).split()).replace("`", "'"), limit) + "`"


def clip(text: str, limit: int) -> str:
    return text if len(text) <= limit else text[: limit - 1] + "…"


def as_sentence(text: str) -> str:
    """Return the text with a capital if it opens with an article, as "an unnamed input" does. Names keep their case."""
    return text[0].upper() + text[1:] if text.startswith(("a ", "an ", "the ")) else text


def listed(items: Iterable[str], conjunction: str = "and", limit: int = MAX_LISTED) -> str:
    """Return the items as in `a, b and c`. A long list ends in a count."""
    shown = list(items)
    if len(shown) > limit:
        shown[limit - 1 :] = [f"{len(shown) - limit + 1:,} more"]
    return f"{', '.join(shown[:-1])} {conjunction} {shown[-1]}" if len(shown) > 1 else "".join(shown)


def counted(number: int, noun: str, plural: str = "") -> str:
    """Return a number with its noun, as in `1 row` or `20,000 rows`."""
    return f"1 {noun}" if number == 1 else f"{number:,} {plural or noun + 's'}"


def figure(number: float) -> str:
    """Return a measurement to two digits: `0.053`, `1,200`, `4e-33`, `NaN`."""
    if math.isnan(number):
        return "NaN"
    rounded = float(f"{number:.2g}") or 0  # A negative zero would show its sign.
    return f"{rounded:,.0f}" if 100 <= abs(rounded) < 1e7 else f"{rounded:g}"


def percent(share: float) -> str:
    return f"{share:.0%}"
