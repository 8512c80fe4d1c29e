"""Where two texts differ in what they say."""

import re
from collections.abc import Collection
from itertools import zip_longest

_DECIMAL = re.compile(r"\d+(?:,\d{3})*\.\d+%?")
# A bound, as in P < 0.001, is no rounding, and a version such as 3.11.7 is no decimal.
_NOT_A_RESULT = re.compile(rf"[<>]\s*{_DECIMAL.pattern}|\d+(\.\d+){{2,}}")


def text_difference(found: str, expected: str) -> str:
    """Quotes the first difference. Spaces and line breaks do not count."""
    squeezed = ["".join(text.split()) for text in (found, expected)]
    if squeezed[0] == squeezed[1]:
        return ""
    shared = next(at for at, (old, new) in enumerate(zip_longest(*squeezed)) if old != new)
    return f'It reads "{_around(found, shared)}" in place of "{_around(expected, shared)}".'


def _around(text: str, position: int) -> str:
    """The words around a position that was counted without spaces."""
    words, index = text.split(), 0
    while index < len(words) and position >= len(words[index]):
        position -= len(words[index])
        index += 1
    return " ".join(words[max(index - 4, 0) : index + 4])[:200]


def unexplained_decimals(text: str, results: Collection[float]) -> list[str]:
    """The decimals in the text that are no rounding of any of the results."""
    decimals = sorted(set(_DECIMAL.findall(_NOT_A_RESULT.sub("", text))))
    return [printed for printed in decimals if not any(rounds_to(abs(value), printed) for value in results)]


def rounds_to(value: float, printed: str) -> bool:
    """Whether the value could be printed so, as it is or as a percentage."""
    digits = printed.removesuffix("%").replace(",", "")
    decimal_places = len(digits.partition(".")[2])
    tolerance = 0.51 * 10.0**-decimal_places
    return any(abs(value * scale - float(digits)) < tolerance for scale in (1, 100))
