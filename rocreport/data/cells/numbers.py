"""Reads a column, or a numeric test, as numbers, with its missing, indeterminate and censored results."""

import re
from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import partial
from itertools import compress, islice

import numpy as np
from numpy.typing import NDArray

from rocreport.data.cells.labels import NO_RESULT, is_usual_missing, read_labels
from rocreport.data.cells.numerals import DECIMAL_MARKS, decimal_mark, read_numeral
from rocreport.data.cohort import Status
from rocreport.data.table import CuresOfValue, DataColumn, number_text
from rocreport.errors import Cure, Edit, Fault, InputError, KeyPath, refuse
from rocreport.stats.arrays import Floats, Mask
from rocreport.study import limits
from rocreport.study.index_tests import IndexTest
from rocreport.study.model import Dataset
from rocreport.study.spelling import label_key, quoted, recode_advice, tidy

_DATE = re.compile(r"\d{1,4}([-/.])\d{1,2}\1\d{1,4}.*|\d{1,2}[-. ]+[a-zä]{3}(-\d+)?|[a-zä]{3}[- ]\d\d|.*\d:\d\d:\d\d.*")
_NOT_PLAIN = {
    mark: re.compile(rf"\0(?! *+-?+\d++(?:[{mark}]\d++)?+(?:[eE][+-]?\d++)?+ *+\0)([^\0]*)(?=\0)", re.ASCII)
    for mark in DECIMAL_MARKS
}
_BEYOND_RANGE = re.compile(
    r"[<>]\D*|[bu]?l?lo[dq]|b(oq|lq|ld|dl|ql)|[nu]\.?d\.?|tnd|tntc|(target )?(not |non-?|un)(det|quant|react)[\w.]*"
    r"|(below|above|under|over|out of) .*|neg\.?|negative|none|nil|absent|trace|no (ct|cq|amp\w*|growth|signal|peak)|-+"
)
_TITRE = re.compile(r"([<>]=?)? ?1 ?[:/] ?(\d+)")
_ABOVE_RANGE = re.compile(r">|above|over|ulo|tntc")
_BELOW_RANGE = re.compile(r"<|below|under|b?l?lo[dq]|b(oq|lq|ld|dl|ql)")
_NO_AMPLIFICATION = re.compile(r"undet(\.|erm|$)|no (ct|cq|amp)")
_UNREADABLE = -1
_MOST_WORDS = 8
_CELL = np.dtype([("value", "f8"), ("status", "i1"), ("censored", "i1"), ("percent", "?")])
_Cell = tuple[float, int, int, bool]
_RECODE_ADVICE = "If it stands for a result, such as none detected, recode it under variables."
_UNIT_ADVICE = "Keep any < or >, and convert the numbers if their units differ."
_SIDE_ADVICE = (
    'Write "> LIMIT" where such a result lies above every number, as an undetected Ct value does, '
    'and "< LIMIT" where it lies below, as an undetected concentration does.'
)


@dataclass(frozen=True)
class NumberColumn:
    """A column's numbers, with `value`, `status` and `censored` as in `Readings`.

    `percent` marks the cells with a percent sign, `mark` is the decimal mark, and `unreadable` marks the cells that are
    neither a number nor a code.
    """

    column: DataColumn
    value: Floats
    status: NDArray[np.int8]
    censored: NDArray[np.int8]
    percent: Mask
    mark: str

    @property
    def unreadable(self) -> Mask:
        return np.equal(self.status, _UNREADABLE)

    @property
    def is_bare(self) -> Mask:
        """Marks the plain numbers: not missing, not beyond a limit, and with no percent sign."""
        return np.asarray((self.status == Status.USABLE) & (self.censored == 0) & ~self.percent)

    @property
    def read_as(self) -> str:
        notes = {
            " with a decimal comma": self.mark == ",",
            ", percent signs dropped": self.percent.any(),
            ", some beyond the measuring range": self.censored.any(),
        }
        return "numbers" + "".join(note for note, applies in notes.items() if applies)

    @property
    def suspect(self) -> Mask:
        """The rows that `checked` may refuse, or that decide whether it does."""
        return self.unreadable | (np.abs(self.value) >= 10.0**limits.NUMBER_EXPONENT) | self.percent.any()

    def faults_in(self, rows: Mask, advice: str) -> list[Fault]:
        arrays = self.value[rows], self.status[rows], self.censored[rows], self.percent[rows]
        part = NumberColumn(self.column.only(rows), *arrays, self.mark)
        return part._faults(advice, finite=True, cures=self.column.as_missing)

    def checked(self, advice: str, *, finite: bool = True, cures: CuresOfValue | None = None) -> "NumberColumn":
        """Refuses what is not a number. `advice` says what else a word could be declared as, and so do its `cures`."""
        refuse(self._faults(advice, finite, cures))
        return self

    def _faults(self, advice: str, finite: bool, cures: CuresOfValue | None) -> list[Fault]:
        faults = list(self._word_faults(advice, cures)) if self.unreadable.any() else []
        if finite and (infinite := np.abs(self.value) >= 10.0**limits.NUMBER_EXPONENT).any():
            cell = self.column.cell(int(infinite.argmax()))
            bound = ">1000" if self.value[infinite.argmax()] > 0 else "<-1000"
            message = f"{quoted(cell)} is infinite, or too large. If it is a result, write a bound such as {bound}."
            faults.append(self.column.fault(infinite, message, self.column.as_missing(cell)))
        if not self.percent.any():
            return faults
        bare = ~self.percent & (np.abs(self.value) > 0) & np.isfinite(self.value)
        largest_fraction = 1 if self.column.stored is None else 2  # a workbook stores 120% as 1.2
        if bare.any() and np.median(np.abs(self.value[bare])) <= largest_fraction:
            message = "Other cells have a percent sign, so this could be a fraction or a percentage. Write all alike."
            faults.append(self.column.fault(bare, message))
        return faults

    def _word_faults(self, advice: str, cures: CuresOfValue | None) -> Iterator[Fault]:
        """One for each word, and one for all the cells of a kind, such as dates."""
        words = read_labels(self.column.only(self.unreadable))
        kinds: defaultdict[str, list[int]] = defaultdict(list)
        for index, cell in enumerate(words.cells[:1000]):
            kinds[self._diagnosis(cell, advice)[0]].append(index)
        for cells in islice(kinds.values(), _MOST_WORDS):
            cell, rows = words.cells[cells[0]], np.isin(words.codes, cells)
            kind, problem = self._diagnosis(cell, advice)
            meanings = cures(tidy(cell)) if cures and kind in (label_key(cell), "<unit>") else ()
            message = f"{quoted(cell)} {problem}".rstrip()
            yield words.column.fault(rows, message, (*meanings, *words.column.skipping(rows)))

    def _diagnosis(self, cell: str, advice: str) -> tuple[str, str]:
        key = label_key(cell)
        if _DATE.fullmatch(key):
            return "<date>", (
                "is a date or a time, where a number belongs. Spreadsheets do this to 1.5: retype it. "
                "For the time between two dates, use the formula days(from, to)."
            )
        other = "," if self.mark == "." else "."
        if read_numeral(cell, other):
            return "<mark>", (
                f"has a decimal {DECIMAL_MARKS[other]}, but dataset.decimal or another cell of the column gives "
                f"a decimal {DECIMAL_MARKS[self.mark]}. Use one mark throughout."
            )
        if _BEYOND_RANGE.fullmatch(key):
            is_high = _NO_AMPLIFICATION.match(key) or _ABOVE_RANGE.match(key)
            limit = '"> LIMIT"' if is_high else '"< LIMIT"'
            names_side = _ABOVE_RANGE.match(key) or _BELOW_RANGE.match(key)
            advice = advice if names_side else f"{_SIDE_ADVICE} {advice}"
            return key, (
                "is not a number. If it means not detected, or beyond the measuring range, recode it as the limit, "
                f"since leaving such results out would bias the estimates: {self._recode(cell, limit)}. {advice}"
            )
        if titre := _TITRE.fullmatch(key):
            dilution = f'"{titre[1]} {titre[2]}"' if titre[1] else titre[2]
            advice = f"If it is a titre, recode each, keeping any < or >: {self._recode(cell, dilution)}."
            return f"<titre{titre[1]}>", f"is not a number. {advice}"
        if re.fullmatch(r"\W*\d[\d.,]*\s*[^\W\d].*", cell.strip()):
            return "<unit>", f"is not a bare number. Take any unit or flag out of the cells. {_UNIT_ADVICE} {advice}"
        return key, f"is not a number. {_RECODE_ADVICE} {advice}"

    def _recode(self, cell: str, new: str) -> str:
        return f"add {recode_advice('result', self.column.name, {quoted(cell): new})}, and use the column result"


def read_numbers(column: DataColumn, dataset: Dataset, indeterminate: Sequence[str] = ()) -> NumberColumn:
    codes = {label_key(code): Status.MISSING for code in (() if column.is_calculated else dataset.missing)}
    codes |= {label_key(code): Status.INDETERMINATE for code in indeterminate}
    labelled = {label_key(code): label_key(label) for code, label in column.value_labels.items()}
    codes |= {code: codes[label] for code, label in labelled.items() if label in codes}
    codes |= {code: codes[both] for code, label in labelled.items() if (both := f"{code} = {label}") in codes}
    codes = dict.fromkeys(map(label_key, column.declared_missing), Status.MISSING) | codes
    mark = "." if column.text is None else column.decimal or dataset.decimal or decimal_mark(column)
    cells = np.zeros(1 if column.text is None else len(column), _CELL)
    if column.text is None:
        cells[:] = _read_cell("", mark, codes)
    for rows, texts in column.text_blocks():
        _read_block(texts, mark, codes, cells[rows])
    value, status, censored, percent = (np.full(len(column), cells[name]) for name in _CELL.names or ())
    if column.stored is not None:
        stored = ~np.isnan(column.stored)
        np.copyto(value, column.stored, where=stored)
        status[stored] = Status.USABLE
    numerals = {key: read_numeral(key, mark if "," in key else ".") for key in codes}
    meanings = {numeral.value: codes[key] for key, numeral in numerals.items() if numeral and not numeral.bound}
    for meaning in set(meanings.values()):
        coded = np.isin(value, [code for code in meanings if meanings[code] == meaning]) & (censored == 0)
        value[coded], status[coded] = np.nan, meaning
    value += 0.0  # −0 becomes 0
    return NumberColumn(column, value, status, censored, percent, mark)


def _read_block(texts: list[str], mark: str, codes: dict[str, Status], cells: NDArray[np.void]) -> None:
    """Nearly every cell is bare digits, which `float` reads exactly. One search finds the other spellings."""
    plain: Mask | slice = slice(None)
    if spellings := set(_NOT_PLAIN[mark].findall("\0".join(["", *texts, ""]))):
        readings = {text: _read_cell(text, mark, codes) for text in spellings}
        other = np.fromiter(map(spellings.__contains__, texts), bool, len(texts))
        cells[other] = np.array(list(map(readings.__getitem__, compress(texts, other.tolist()))), _CELL)
        plain, texts = ~other, list(compress(texts, (~other).tolist()))
    if mark == "," and texts:
        texts = "\0".join(texts).replace(",", ".").split("\0")
    cells["value"][plain] = np.fromiter(map(float, texts), np.float64, len(texts))


def _read_cell(text: str, mark: str, codes: dict[str, Status]) -> _Cell:
    key = label_key(text)
    numeral = read_numeral(text, mark)
    is_bare_number = numeral and not numeral.bound  # compared with the codes by its value, later
    if not is_bare_number and (key in codes or is_usual_missing(key)):
        return np.nan, codes.get(key, Status.MISSING), 0, False
    if numeral is None:
        return np.nan, _UNREADABLE, 0, False
    side = {"<": -1, ">": 1}.get(numeral.bound[:1], 0)
    value = float(np.nextafter(numeral.value, side * np.inf)) if numeral.bound in ("<", ">") else numeral.value
    return value, Status.USABLE, side, numeral.percent


def read_results(column: DataColumn, test: IndexTest, dataset: Dataset, key: KeyPath) -> NumberColumn:
    _refuse_encoded_numbers(column, key)
    numbers = read_numbers(column, dataset, test.indeterminate)
    if numbers.unreadable.any() and np.isnan(numbers.value).all():
        message = (
            f"Column {quoted(column.name)} holds no numbers, but values such as "
            f"{quoted(column.cell(int(numbers.unreadable.argmax())))}. For labels, give levels or positive in "
            "place of direction. For numbers, take any unit out of the cells, and see that they are not dates. "
            'Titres and grades can be given numbers with recode, under variables: {"<1:40": "< 40", "1:40": 40}.'
        )
        raise InputError(Fault(message, key=(*key, "direction")))
    refuse_undeclared_codes(numbers, partial(column.as_no_result, key=key))
    return numbers.checked("", cures=partial(_result_cures, numbers, test, key))


def _result_cures(numbers: NumberColumn, test: IndexTest, key: KeyPath, cell: str) -> Iterator[Cure]:
    """The data do not say where the measuring range ends. Just beyond every number, a result has the same rank."""
    measured = numbers.value[np.isfinite(numbers.value)]
    unit = "%" if numbers.percent.any() else ""
    for side, sign, extreme, opposite in (("below", "<", np.min, _ABOVE_RANGE), ("above", ">", np.max, _BELOW_RANGE)):
        if len(measured) and not opposite.match(label_key(cell)):
            bound = f"{sign} {extreme(measured):.15g}{unit}"
            edits = tuple(_recoding(numbers.column, test, key, cell, bound))
            yield Cure(f"It is a result {side} every number ({bound})", edits, is_in_message=True)
    yield from numbers.column.as_no_result(cell, key)


def _recoding(column: DataColumn, test: IndexTest, key: KeyPath, old: str, new: str) -> Iterator[Edit]:
    """Adds to the test's variable where that passes `old` through, and otherwise gives the test a variable."""
    name = column.name
    if column.recode is None or old in column.recode.values():
        name = f"{test.name} recoded"
        yield Edit("set", ("variables", name, "from"), test.column)
        yield Edit("set", (*key, "column"), name)
        yield Edit("set", (*key, "name"), test.name)
        if test.where:
            yield Edit("set", ("variables", name, "where"), test.where)
            yield Edit("remove", (*key, "where"))
    yield Edit("set", ("variables", name, "recode", old), new)


def _refuse_encoded_numbers(column: DataColumn, key: KeyPath) -> None:
    """Stata's `encode` turns results held as text into 1, 2, 3 and keeps the true numbers only as labels."""
    for code, label in column.value_labels.items():
        is_number = label_key(label).replace(".", "", 1).isdigit()
        if is_number and label_key(label) != label_key(code) and code not in column.declared_missing:
            message = (
                f"In column {quoted(column.name)} the code {code} has the label {quoted(label)}, so either could be "
                "the result. Store the results themselves as numbers, or give levels in place of direction."
            )
            raise InputError(Fault(message, key=key))


def refuse_undeclared_codes(numbers: NumberColumn, cures: CuresOfValue) -> None:
    """People often label 999 "Not done" and never declare it missing."""
    column = numbers.column
    codes = {code: label for code, label in column.value_labels.items() if NO_RESULT.fullmatch(label_key(label))}
    if codes:
        present = [code for code in map(number_text, np.unique(numbers.value).tolist()) if code in codes]
        messages = {code: f"{code} has the label {quoted(codes[code])}." for code in present}
        refuse(column.fault(numbers.value == float(code), messages[code], cures(code)) for code in present)
