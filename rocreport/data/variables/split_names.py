"""Finds a column's name that a formula would take apart: beside calcium as Ca, CA-125 is a subtraction."""

import re
from collections.abc import Sequence
from itertools import accumulate

from rocreport.errors import Fault, InputError, KeyPath
from rocreport.study.formulas import parse_formula, place_in
from rocreport.study.spelling import name_key

_UNSPACED = re.compile(r"\w+(?:[-–−－]\w+|[+＋]\w*)+")
_PART = re.compile(r"\w+|\+")
_PIECE = re.compile(r"[^\W\d_]+|\d+|\+")


def refuse_split_names(formula: str, headings: Sequence[str], key: KeyPath) -> None:
    """A heading may have more than was typed, such as a unit, and other dashes or spaces."""
    starts = (node.start for node in parse_formula(formula).walk() if node.operation in ("column", "number"))
    runs = [found for start in starts if (found := _UNSPACED.match(formula, start))]
    pieces = {heading: _PIECE.findall(name_key(heading)) for heading in headings} if runs else {}
    for run in runs:
        parts = [part.replace("_", "") for part in _PART.findall(name_key(run[0]))]
        if holding := [heading for heading in pieces if _spells(pieces[heading], parts)]:
            message = (
                f"The formula could be read in two ways {place_in(formula, run.start())}. For the column, "
                f"write `{min(holding, key=len)}` in backticks. To add or subtract, put spaces round the sign."
            )
            raise InputError(Fault(message, key=key))


def _spells(pieces: list[str], parts: list[str]) -> bool:
    """Whether some neighbouring pieces of a heading spell the first two or more `parts`."""
    heading = "".join(pieces)
    if (shortest := "".join(parts[:2])) not in heading:
        return False
    edges = {0, *accumulate(map(len, pieces))}
    typed = [text for text in accumulate(parts) if len(text) >= len(shortest)]
    return any(heading.startswith(text, at) and at + len(text) in edges for text in typed for at in edges)
