"""Finds the rows in which a formula's `==` or `!=` would give an answer that the authors may not mean.

Also finds a column's name that a formula would take apart: beside calcium as Ca, CA-125 is a subtraction.
"""

import re
from collections.abc import Collection, Iterable, Iterator, Sequence
from itertools import accumulate, compress, islice

import numpy as np

from rocreport.data.cells.categorical import may_mean_no_result
from rocreport.data.cells.label_doubts import MOST_LABELS, are_alike, is_genotype, is_grade
from rocreport.data.cells.labels import LabelColumn, is_plain_number, read_labels
from rocreport.data.table import DataColumn, number_text
from rocreport.errors import Fault, InputError, KeyPath
from rocreport.stats.arrays import Floats, Mask
from rocreport.study.formulas import Node, parse_formula, place_in
from rocreport.study.model import StudySettings
from rocreport.study.spelling import cased_key, label_key, name_key, quoted, recode_advice

# Some rows, and the rest of a sentence that starts with the part of the formula at fault.
Doubt = tuple[Mask, str]
_MOST_THIRD_CODES = 3  # as 7, 8 and 9 are; more are counts
_POLES = (
    (
        re.compile(r"y|yes|true|checked|ja|oui|s[iíì]|sim|\+(ve)?|pos\.?|po[sz]itiv\w*|positif|present|detected"),
        re.compile(r"n|no|false|unchecked|nein|nee|non|n[aã]o|-(ve)?|neg\.?|negati[vf]\w*|absent|not detected"),
    ),
    (re.compile(r"f|female|woman|women"), re.compile(r"m|male|man|men")),
)
_NEGATING = re.compile(r"(?:non|not?|un|ab)[- ]?(.{3,})")
_UNSPACED = re.compile(r"\w+(?:[-–−－]\w+|[+＋]\w*)+")
_PART = re.compile(r"\w+|\+")
_PIECE = re.compile(r"[^\W\d_]+|\d+|\+")


def deciding_parts(node: Node) -> Iterator[Node]:
    """Those whose answer is the formula's, or part of it. A test that chooses between two rules is none."""
    if node.operation == "ifelse":
        test, *branches = node.operands
        gives_an_answer = any(branch.text and not branch.columns for branch in branches)
        inner = [test, *branches] if gives_an_answer else branches
    elif node.operation in ("and", "or", "not"):
        inner = list(node.operands)
    else:
        yield node
        return
    for operand in inner:
        yield from deciding_parts(operand)


def written_number(node: Node) -> float | None:
    if node.operation == "minus" and node.operands[0].operation == "number":
        return -float(node.operands[0].text)
    is_number = node.operation == "number" or (node.operation == "label" and is_plain_number(node.text))
    return float(node.text) if is_number else None


def are_opposites(first: str, second: str) -> bool:
    """Of two `label_key`s: as yes and no, or `reactive` and `non-reactive`. 1 and 0 may be two of many codes."""
    for one, other in ((first, second), (second, first)):
        if other in (f"no {one}", f"not {one}") or ((negated := _NEGATING.fullmatch(other)) and negated[1] == one):
            return True
        if any(yes.fullmatch(one) and no.fullmatch(other) for yes, no in _POLES):
            return True
    return False


def third_values(keys: Collection[str], compared: Iterable[str]) -> set[str]:
    """Where one of `compared` has its opposite among `keys`, those that are neither."""
    poles = {pole for label in compared for key in keys if are_opposites(label, key) for pole in (label, key)}
    return set(keys) - poles if poles else set()


def third_codes(values: Floats) -> tuple[set[float], set[float]]:
    """The two codes of an answer, 0 and 1 or 1 and 2, and the few whole numbers that stand apart from them.

    A number that goes on from the pair, with at most one left out, makes the column a scale or a count.
    """
    distinct = np.unique(values[~np.isnan(values)])
    if len(distinct) <= 2 + _MOST_THIRD_CODES and np.all(distinct == np.floor(distinct)):
        codes = set(distinct.tolist())
        for low in (0.0, 1.0):
            pair = {low, low + 1}
            if pair <= codes and all(code < 0 or code > low + 3 for code in codes - pair):
                return pair, codes - pair
    return set(), set()


class FormulaDoubts:
    """Of one formula. Each method takes one side of a comparison, and that side's values."""

    def __init__(self, study: StudySettings, tree: Node, key: KeyPath, decides_state: bool) -> None:
        self.study, self.tree, self.key = study, tree, key
        deciding = deciding_parts(tree) if decides_state else ()
        with_a_value = (part for part in deciding if any(not side.columns for side in part.operands))
        self.sides_deciding_state = {id(side) for part in with_a_value for side in part.operands}
        self.codes: dict[str, tuple[set[float], set[float]]] = {}

    def third_codes(self, side: Node, column: DataColumn, values: Floats, compared: float) -> Iterator[Doubt]:
        """Such as the 9 of 0, 1 and 9."""
        if side.text not in self.codes:
            pair, thirds = third_codes(values)
            if thirds:
                thirds -= {written_number(other) for own, other in self.tree.equalities if own.text == side.text}
                labels = read_labels(column)
                is_declared = labels.matching(self._declared(side), self.key)[labels.codes]
                thirds -= set(np.unique(values[is_declared]).tolist())
            self.codes[side.text] = pair, thirds
        pair, thirds = self.codes[side.text]
        for code in sorted(thirds) if compared in pair else ():
            first, second, third = map(number_text, (*sorted(pair), code))
            doubt = f"stands apart from the codes {first} and {second}, and would count as an answer"
            yield values == code, _no_answer(side, third, doubt)

    def near_pairs(self, side: Node, first: LabelColumn, second: LabelColumn, rows: Mask) -> Iterator[Doubt]:
        """Rows whose two labels differ though they may mean the same, or match though they may not."""
        if max(len(first.cells), len(second.cells)) > MOST_LABELS:
            return
        pairs = first.codes * len(second.cells) + second.codes
        for pair in np.unique(pairs[rows]).tolist():
            one, other = first.spellings[pair // len(second.cells)], second.spellings[pair % len(second.cells)]
            key, other_key = label_key(one), label_key(other)
            if key == other_key and is_genotype(key) and cased_key(one) != cased_key(other):
                problem = "which differ in letter case alone, and would count as the same"
            elif are_alike(key, other_key) and not {key, other_key} <= self._declared(side):
                problem = "which may be two ways of writing one label"
            else:
                continue
            yield pairs == pair, f"compares {quoted(one)} with {quoted(other)}, {problem}. Recode both columns alike."

    def undeclared(self, side: Node, labels: LabelColumn, present: Mask, compared: list[str]) -> Iterator[Doubt]:
        """Cells that would count as an answer to a comparison with these labels, though they may be none."""
        keys, wanted = list(map(label_key, labels.spellings)), list(map(label_key, compared[:MOST_LABELS]))
        others = (other for own, other in self.tree.equalities if own.text == side.text)
        codes = [other.text for other in others if other.operation == "number"]
        declared = self._declared(side)
        is_named = labels.matching([*declared, *codes], self.key) | np.array([key in declared for key in keys])
        third = third_values(set(compress(keys, present)), wanted)
        unnamed = set(compress(keys, present & ~is_named))
        # As under `state` itself, only one value can go without saying.
        is_open = id(side) in self.sides_deciding_state and len(unnamed) > 1
        all_doubtful = is_open or len(keys) <= MOST_LABELS
        doubtful = np.array([all_doubtful or key in third or may_mean_no_result(key) for key in keys])
        for spelling, cells in islice(labels.groups(present & ~is_named & doubtful).items(), MOST_LABELS):
            key = label_key(spelling)
            like = [label for label in compared if are_alike(label_key(label), key)] if len(compared) == 1 else []
            if may_mean_no_result(key):
                doubt = "may mean that there is no result, and would count as an answer"
            elif like and len(keys) <= MOST_LABELS:
                doubt = f"may be another way of writing {quoted(like[0])}"
            elif key in third:
                doubt = "stands beside a label and its opposite, and would count as an answer"
            elif is_open and not is_grade(key):
                doubt = "is one of several values that the study does not name, and would decide the state"
            else:
                continue
            yield np.isin(labels.codes, cells), _no_answer(side, spelling, doubt)

    def _declared(self, side: Node) -> set[str]:
        """The `label_key`s that the study has given a meaning: in this formula, or for the columns of this side."""
        study, columns = self.study, set(map(name_key, side.columns))
        declared = [label for name, label in self.tree.labels if name_key(name) in columns]
        declared += [each.text for each in side.walk() if each.operation == "label"]
        for variable in filter(None, map(study.variable, side.columns)):
            outcomes = parse_formula(variable.formula).outcomes if variable.formula else ()
            made = [*variable.recode.values(), *(each.text for each in outcomes if each.operation == "label")]
            declared += [label for label in made if not may_mean_no_result(label_key(label))]
        for entry in filter(None, (study.state, *study.tests)):
            if name_key(entry.column) in columns:
                declared += [*entry.positive, *entry.negative]
        declared += [level for test in study.tests if name_key(test.column) in columns for level in test.levels]
        return set(map(label_key, declared))


def _no_answer(side: Node, spelling: str, doubt: str) -> str:
    example = recode_advice("recoded", side.columns[0], {quoted(spelling): "ANSWER"})
    return (
        f"is {quoted(spelling)}, which {doubt}. If it is no result, write missing: [{quoted(spelling)}] under dataset. "
        f"If it is one, such as a no, name it in the formula, or say which with {example}, and use that column."
    )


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
