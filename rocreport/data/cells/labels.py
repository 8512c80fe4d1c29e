"""Reads a column as labels, and matches them with the labels that the study names."""

import re
from collections import defaultdict
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from itertools import count, islice

import numpy as np

from rocreport.data.table import BLOCK, DataColumn, Texts, number_text
from rocreport.errors import Fault, InputError, KeyPath
from rocreport.stats.arrays import Floats, Ints, Mask
from rocreport.study import limits
from rocreport.study.spelling import cased_key, label_key, listed, quoted, tidy

_FEW = 8
_MOST_GROUPS = 1000
ERROR_CELL = re.compile(r"#n/a|#n/d|#nv|#getting_data|#[¡¿]?[^\W\d][\w/]*[!?]|err:\d{3}")
_USUAL_MISSING = re.compile(rf"|na|n/a|<na>|nan|null|\.|{ERROR_CELL.pattern}")
NO_RESULT = re.compile(
    r"missing.*|unknown|refused|invalid|indeterminate|n/?a|no (data|sample|result)|(don't|do not) know"
    r"|not (done|tested|measured|performed|assessed|recorded|available|applicable|known)"
)
YES = frozenset({"yes", "y", "true", "1", "x", "checked"})
NO = frozenset({"no", "n", "false", "0", "unchecked"})


def is_usual_missing(key: str) -> bool:
    """Blank, the spellings of statistics programs, and a spreadsheet's errors in any language."""
    return _USUAL_MISSING.fullmatch(key) is not None


def is_plain_number(key: str) -> bool:
    """Digits, with at most a minus and a decimal point."""
    return key.removeprefix("-").replace(".", "", 1).isdecimal()


def distinct_cells(column: DataColumn) -> tuple[list[str], Ints]:
    """Each different cell as text, and the index of each row's cell among them."""
    numbers, codes = ([], np.zeros(len(column), np.int64)) if column.stored is None else _number_codes(column.stored)
    index: defaultdict[str, int] = defaultdict(count(len(numbers)).__next__)
    index.update(zip(map(number_text, numbers), count(), strict=False))
    as_text = ~column.is_stored
    if as_text.any():
        text = column.only(as_text).text
        starts = range(0, np.count_nonzero(as_text), BLOCK)
        codes[as_text] = (
            index[""] if text is None else np.concatenate([_block_codes(text[at : at + BLOCK], index) for at in starts])
        )
    return list(index), codes


def _number_codes(stored: Floats) -> tuple[list[float], Ints]:
    """The different numbers in order, and each row's place among them. That of a NaN means nothing."""
    numbers = np.unique(stored)
    numbers = numbers[~np.isnan(numbers)] + 0.0
    if len(numbers) > _FEW:
        return numbers.tolist(), np.searchsorted(numbers, stored)
    codes = np.zeros(len(stored), np.int8)
    for number in numbers[1:]:
        codes += stored >= number
    return numbers.tolist(), codes.astype(np.int64)


def _block_codes(text: Texts, index: defaultdict[str, int]) -> Ints:
    """Most columns have a few labels, and comparing with each is far quicker than looking up every cell."""
    codes = np.full(len(text), -1, np.int64)
    for cell, code in islice(index.items(), _FEW):
        codes[text == cell] = code
    new = codes < 0
    codes[new] = list(map(index.__getitem__, text[new].tolist()))
    return codes


@dataclass(frozen=True)
class LabelColumn:
    """A column as its distinct `cells`, and for each row the index of its cell in `codes`.

    A mask "by cell" has one entry for each distinct cell. Indexing it with `codes` gives a mask over the rows.
    """

    column: DataColumn
    cells: Sequence[str]
    codes: Ints

    @cached_property
    def keys(self) -> list[str]:
        return list(map(self.key, self.cells))

    def key(self, label: str) -> str:
        """Equal for spellings that are the same label in this column."""
        key = label_key(label)
        return cased_key(label) if key in self.column.case_sensitive else key

    @cached_property
    def spellings(self) -> list[str]:
        """What to call each cell: its value label, where it has one."""
        return [tidy(self.column.value_labels.get(cell, cell)) for cell in self.cells]

    @cached_property
    def _label_keys(self) -> list[str]:
        return list(map(self.key, self.spellings)) if self.column.value_labels else self.keys

    def matching(self, labels: Iterable[str], key: KeyPath) -> Mask:
        """By cell: whether it is one of `labels`, by its code, its value label or both, as in `2 = Diseased`."""
        if not self.column.value_labels:
            wanted = set(map(self.key, labels))
            return np.array([own in wanted for own in self.keys], bool)
        found = np.zeros(len(self.cells), bool)
        for label in labels:
            found |= self._by_code_or_label(label, key)
        return found

    def _by_code_or_label(self, label: str, key: KeyPath) -> Mask:
        wanted = self.key(label)
        by_code: Mask = np.array([other == wanted for other in self.keys], bool)
        pairs = [f"{cell} = {spelling}" for cell, spelling in zip(self.cells, self.spellings, strict=True)]
        by_label: Mask = np.array([other == wanted for other in self._label_keys], bool)
        if by_code.any() and (by_label & ~by_code).any():
            choices = " or ".join(quoted(pairs[index]) for index in np.flatnonzero(by_code | by_label))
            message = f"{quoted(label)} is one value's code and another's label in this column. Write {choices}."
            raise InputError(Fault(message, key=key))
        by_both: Mask = np.array([self.key(pair) == wanted for pair in pairs], bool)
        return by_code | by_label | by_both

    def missing(self, own_codes: Iterable[str]) -> Mask:
        """By cell. The caller lets a label that the study names overrule this."""
        own_codes = () if self.column.is_calculated else own_codes
        own = set(map(self.key, (*own_codes, *self.column.declared_missing)))
        pairs = zip(self.keys, self._label_keys, strict=True)
        return np.array([is_usual_missing(code) or code in own or label in own for code, label in pairs], bool)

    def groups(self, among: Mask) -> dict[str, list[int]]:
        """The cells that are the same label, under one spelling, in natural order. Row order changes neither.

        It stops at a thousand labels, which is more than any use of them allows.
        """
        alike: defaultdict[str, list[int]] = defaultdict(list)
        for index in np.flatnonzero(among).tolist():
            alike[self._label_keys[index]].append(index)
            if len(alike) == _MOST_GROUPS:
                break
        ordered = sorted(alike.values(), key=lambda cells: min(natural_order(self.keys[index]) for index in cells))
        return {min((self.spellings[index] for index in cells), key=_plainness): cells for cells in ordered}

    def group_codes(self, groups: Mapping[str, list[int]]) -> Ints:
        """Each row's place among these `groups`, or −1."""
        by_cell = np.full(len(self.cells), -1, np.int64)
        for code, cells in enumerate(groups.values()):
            by_cell[cells] = code
        return by_cell[self.codes]

    def merged_by_case(self, among: Mask) -> list[list[str]]:
        """For each label that is written in more than one letter case, its spellings."""
        groups = self.groups(among).values()
        spellings = ({cased_key(self.spellings[at]): self.spellings[at] for at in cells} for cells in groups)
        return [sorted(found.values()) for found in spellings if len(found) > 1]


def read_labels(column: DataColumn) -> LabelColumn:
    return LabelColumn(column, *distinct_cells(column))


def read_words(column: DataColumn, wanted: Iterable[str]) -> LabelColumn:
    """For finding the `wanted` labels among many numbers. Unless one is a number itself, all numbers are read as 0."""
    if column.value_labels or any(is_plain_number(label_key(label)) for label in wanted):
        return read_labels(column)
    is_number = column.is_stored
    if column.text is not None:
        is_number |= np.strings.isdecimal(np.strings.replace(np.strings.lstrip(column.text, "-"), ".", "", 1))
    return LabelColumn(column, *distinct_cells(replace(column, stored=np.where(is_number, 0.0, np.nan))))


def refuse_merge_into_one(labels: LabelColumn, among: Mask, advice: str, key: KeyPath) -> None:
    """Where letter case is all that varies in a column, as with the genotypes AA and Aa, it may carry the meaning."""
    if len(labels.groups(among)) != 1:
        return
    for spellings in labels.merged_by_case(among):
        word = spellings[0]
        is_word = len(word) > 3 or label_key(word) in ("yes", "no")
        if not (is_word and set(spellings) <= {word.lower(), word.upper(), word.title(), word.capitalize()}):
            message = (
                f"Column {quoted(labels.column.name)} holds only {listed(spellings)}, which differ in letter case "
                f"alone and would count as one value. {advice}"
            )
            raise InputError(Fault(message, key=key))


def refuse_overlong(labels: LabelColumn, count: Ints, fewest_printed: int) -> None:
    """A label is printed only where `fewest_printed` people share it."""
    for label, cells in labels.groups(np.array([len(text) > limits.LABEL_LENGTH for text in labels.spellings])).items():
        if count[rows := np.isin(labels.codes, cells)].sum() >= fewest_printed:
            message = f"{quoted(label)} is over the limit of {limits.LABEL_LENGTH} characters for a label. Shorten it."
            raise InputError(labels.column.fault(rows, message))


def _plainness(spelling: str) -> tuple[int, bool, str]:
    return len(spelling), spelling.isupper() and len(spelling) > 3, spelling


def natural_order(key: str) -> tuple[tuple[int, float, str], ...]:
    """Sorts `site 2` before `site 10`, `<40` before `40-60`, and numbers by their value."""
    bound, rest = (key[0], key.lstrip("<>=")) if re.match(r"[<>]=?-?\d", key) else ("", key)
    parts = re.findall(r"((?:^-)?\d+(?:\.\d+)?)|(\D+)", rest, re.ASCII)
    order = [(0, float(number), "") if number else (1, 0.0, text) for number, text in parts]
    return (*order[:1], (0, {"<": -1.0, "": 0.0, ">": 1.0}[bound], ""), *order[1:], (-1, 0.0, key))
