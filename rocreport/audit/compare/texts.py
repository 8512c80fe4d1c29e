"""Where two texts differ in what they say."""

import re
from collections import defaultdict, deque
from collections.abc import Collection
from itertools import zip_longest

_DECIMAL = re.compile(r"\d+(?:,\d{3})*\.\d+%?")
_BOUND = re.compile(rf"[<>]\s*{_DECIMAL.pattern}")  # as in P < 0.001, which is no rounding
_WORD = re.compile(r"[^\W\d]+")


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
    while index < len(words) and (position := position - len(words[index])) >= 0:
        index += 1
    return " ".join(words[max(index - 4, 0) : index + 4])[:200]


def unexplained_numbers(found: str, expected: str, results: Collection[float]) -> list[str]:
    """The decimals in `found` that `expected` does not print, and that are no rounding of any of the results."""
    only_there = sorted(set(_DECIMAL.findall(_BOUND.sub("", found))) - set(_DECIMAL.findall(expected)))
    return [text for text in only_there if not _is_among(text, results)]


def _is_among(printed: str, results: Collection[float]) -> bool:
    return any(rounds_to(abs(value), printed) for value in results)


def rounds_to(value: float, printed: str) -> bool:
    """Whether the value could be printed so, as it is or as a percentage."""
    digits = printed.removesuffix("%").replace(",", "")
    half = 0.51 * 10.0 ** -len(digits.partition(".")[2])
    return any(abs(value * scale - float(digits)) < half for scale in (1, 100))


def replaced_number(found: str, expected: str, results: Collection[float]) -> str:
    """For texts that are worded differently: quotes an unexplained decimal that stands where a result belongs."""
    suspects = unexplained_numbers(found, expected, results)
    ours = _decimals_by_phrase(expected)
    for phrase, numbers in _decimals_by_phrase(found).items():
        if len(numbers) == len(ours.get(phrase, ())):
            for old, new in zip(numbers, ours[phrase], strict=True):
                if old in suspects and _is_among(new, results):
                    return f'After "{phrase}" it prints {old} in place of {new}.'
    return ""


def _decimals_by_phrase(text: str) -> dict[str, list[str]]:
    numbers: defaultdict[str, list[str]] = defaultdict(list)
    words: deque[str] = deque(maxlen=4)
    for token in re.findall(f"{_DECIMAL.pattern}|{_WORD.pattern}", text):
        (numbers[" ".join(words)] if token[0].isdecimal() else words).append(token)
    return numbers
