"""Works a formula out on whole columns."""

from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass, replace
from functools import partial, reduce

import numpy as np
from numpy.typing import NDArray

from rocreport.data.cells.categorical import absent_label
from rocreport.data.cells.dates import date_faults, day_number, read_dates, years_between
from rocreport.data.cells.labels import NO, YES, LabelColumn, is_plain_number, read_labels, refuse_merge_into_one
from rocreport.data.cells.numbers import NumberColumn, read_numbers
from rocreport.data.table import TEXT, DataColumn, DataTable, PendingFault, Texts, number_text
from rocreport.data.variables.formula_doubts import Doubt, FormulaDoubts, refuse_split_names, written_number
from rocreport.errors import Fault, InputError, KeyPath
from rocreport.stats.arrays import Floats, Mask
from rocreport.study.columns import indeterminate_codes, with_sources
from rocreport.study.formulas import COMPARISONS, Node, parse_formula, place_in
from rocreport.study.model import StudySettings
from rocreport.study.spelling import label_key, name_key, quoted

DIGITS = 12
"""What is calculated keeps this many digits, so that 0.3 / 0.1 is 3 and meets a cut-off of 3, on every machine."""
_POWERS = np.array([float(f"1e{power}") for power in range(301)])
_BOUNDS = {-2: "<", -1: "<=", 1: ">=", 2: ">"}
_WORD_ADVICE = "To use a label, compare with it in quotes."


@dataclass(frozen=True)
class _Numbers:
    """NaN is missing, yes is 1 and no is 0. A censored result has its limit as `value`, and a key of `_BOUNDS`."""

    value: Floats
    bound: NDArray[np.int8] | None = None
    is_calculated: bool = False

    def extremes(self, *, rounded: bool) -> tuple[Floats, Floats]:
        """The least and the most that each could be."""
        value = significant(self.value) if rounded else self.value
        if self.bound is None:
            return value, value
        value = np.where(np.abs(self.bound) == 2, np.nextafter(value, np.copysign(np.inf, self.bound)), value)
        return np.where(self.bound < 0, -np.inf, value), np.where(self.bound > 0, np.inf, value)


def significant(values: Floats) -> Floats:
    """Rounded to `DIGITS` significant digits, or to a whole number if that keeps more."""
    with np.errstate(all="ignore"):
        decimals = np.nan_to_num(DIGITS - 1 - np.floor(np.log10(np.abs(values))))
        scale = _POWERS[np.clip(decimals, 0, len(_POWERS) - 1).astype(np.intp)]
        rounded: Floats = np.rint(values * scale) / scale + 0.0
    return rounded


def _sum(first: Floats, second: Floats) -> Floats:
    """What is left of 0.1 + 0.2 − 0.3 is rounding error, and must not pass for a divisor."""
    total = first + second
    return np.where(np.abs(total) < 1e-14 * np.abs(first), 0.0, total)


def _round(values: Floats, digits: Floats | None = None) -> Floats:
    """Halves go away from zero, as in a spreadsheet."""
    scale = 1.0 if digits is None else 10.0 ** digits[0]
    return np.copysign(np.floor(significant(np.abs(values) * scale) + 0.5), values) / scale


_NOT_POSITIVE = "takes the logarithm of zero or less"
# Each with what it does where its result is not finite.
_ARITHMETIC: dict[str, tuple[Callable[..., Floats], str]] = {
    "+": (_sum, ""),
    "-": (lambda first, second: _sum(first, -second), ""),
    "*": (np.multiply, ""),
    "/": (np.divide, "divides by zero"),
    "^": (np.power, "is too large, or has no value"),
    "minus": (np.negative, ""),
    "plus": (np.positive, ""),
    "ln": (np.log, _NOT_POSITIVE),
    "log10": (np.log10, _NOT_POSITIVE),
    "log2": (np.log2, _NOT_POSITIVE),
    "exp": (np.exp, ""),
    "sqrt": (np.sqrt, "takes the root of a negative number"),
    "abs": (np.abs, ""),
    "floor": (lambda values: np.floor(significant(values)), ""),
    "round": (_round, ""),
    "min": (lambda *values: reduce(np.minimum, values), ""),
    "max": (lambda *values: reduce(np.maximum, values), ""),
}


@dataclass
class Calculation:
    """Each method takes the `rows` in which its value is used. A fault in any other row is none."""

    formula: str
    study: StudySettings
    table: DataTable
    key: KeyPath = ()
    name: str = ""
    censored: str | None = None
    decides_state: bool = False

    def __post_init__(self) -> None:
        self.size, self.tree = len(self.table.row), parse_formula(self.formula)
        self.doubts = FormulaDoubts(self.study, self.tree, self.key, self.decides_state)
        # Each fault and each comparison is kept once, however often it is reached, or their number would double.
        self.pending: dict[Callable[[Mask], list[Fault]], Mask] = {}
        self.kept_answers: dict[int, NDArray[np.float16]] = {}
        self.numbers_read: dict[str, tuple[NumberColumn, _Numbers]] = {}
        self.labels_read: dict[str, tuple[LabelColumn, Mask]] = {}

    @np.errstate(all="ignore")
    def result(self) -> DataColumn:
        """A column with the formula's value in every row of the table.

        A row in which it has no value, as after a division by zero, is refused by the column's `needed_in`.
        """
        refuse_split_names(self.formula, self.table.headings, self.key)
        column = self._cells(self.tree, np.ones(self.size, bool))
        return replace(column, pending=tuple(PendingFault(rows, faults) for faults, rows in self.pending.items()))

    @np.errstate(all="ignore")
    def answers(self, condition: Node) -> Floats:
        """In every row, 1 for yes, 0 for no, and NaN for missing. Ask for inner ones first: each is worked out once."""
        return self._answer(condition, np.ones(self.size, bool))

    def _source(self, node: Node) -> DataColumn:
        """The column whose rows a message about this part of the formula gives."""
        return self.table.columns[(node.columns or self.tree.columns)[0]]

    def _defer(self, rows: Mask, faults: Callable[[Mask], list[Fault]]) -> None:
        known = self.pending.get(faults)
        if known is not rows and rows.any():
            self.pending[faults] = rows if known is None else known | rows

    def _refuse(self, node: Node, rows: Mask, problem: str, cause: Node | None = None) -> None:
        """`problem` may have a place for the `{cell}` of the node's column. `cause` is the operand at fault."""
        if not rows.any():
            return
        cause = cause if cause and cause.columns else node
        column, part = self._source(cause), quoted(self.formula[node.start : node.end])
        # The evaluation's arrays must not live as long as the fault does.
        study, table, name = self.study, self.table, self.name

        def faults(among: Mask) -> list[Fault]:
            detail = problem.replace("{cell}", quoted(column.cell(int(among.argmax()))))
            others = _other_files(study, table, cause.columns, column, int(among.argmax()))
            return [column.fault(among, f"In the formula for {quoted(name)}, {part} {detail}{others}")]

        self._defer(rows, faults)

    def _refuse_doubts(self, node: Node, rows: Mask, doubts: Iterable[Doubt]) -> None:
        for doubtful, problem in doubts:
            self._refuse(node, rows & doubtful, problem)

    def _column(self, name: str, rows: Mask) -> DataColumn:
        column = self.table.columns[name]
        for pending in column.pending:
            # A long chain of variables shares one mask.
            is_whole = not (pending.rows & ~rows).any()
            self._defer(pending.rows if is_whole else pending.rows & rows, pending.faults)
        return column

    def _labels(self, name: str, rows: Mask) -> tuple[LabelColumn, Mask]:
        """With a mask by cell of those that are missing. A result that the study calls indeterminate is one."""
        column = self._column(name, rows)
        if name not in self.labels_read:
            labels = read_labels(column)
            unusable = labels.matching(indeterminate_codes(self.study, name), self.key)
            named = [label for other, label in self.tree.labels if name_key(other) == name_key(name) and label.strip()]
            missing = (labels.missing(self.study.dataset.missing) | unusable) & ~labels.matching(named, self.key)
            self.labels_read[name] = labels, missing
        return self.labels_read[name]

    def _read(self, name: str, rows: Mask) -> tuple[NumberColumn, _Numbers]:
        column = self._column(name, rows)
        if name not in self.numbers_read:
            found = read_numbers(column, self.study.dataset, indeterminate_codes(self.study, name))
            self.numbers_read[name] = found, _with_limits(found)
        return self.numbers_read[name]

    def _numbers(self, node: Node, rows: Mask) -> _Numbers:
        operation = node.operation
        if operation in ("number", "label"):  # only an empty label passes the parser here
            return _Numbers(np.broadcast_to(float(node.text or "nan"), self.size))
        if operation == "column":
            if (unrounded := self.table.columns[node.text].unrounded) is not None:
                self._column(node.text, rows)
                return _Numbers(unrounded, is_calculated=True)
            found, numbers = self._read(node.text, rows)
            self._defer(rows & found.suspect, lambda among: found.faults_in(rows & among, _WORD_ADVICE))
            return numbers
        if operation == "ifelse":
            return self._chosen_numbers(node, rows, self._numbers)
        if operation in ("days", "years"):
            start, end = (self._days(operand, rows) for operand in node.operands)
            return _Numbers(end - start if operation == "days" else years_between(start, end), is_calculated=True)
        if node.kind == "yes or no":
            return self._condition(node, rows)
        function, problem = _ARITHMETIC[operation]
        values = [self._measured(operand, rows) for operand in node.operands]
        result, known = function(*values), ~reduce(np.logical_or, map(np.isnan, values))
        is_finite = np.isfinite(result)
        advice = "Such rows hold extreme results, so none is dropped. Say what they get with ifelse, or exclude them."
        divisor = node.operands[1] if operation == "/" else None
        self._refuse(node, rows & known & ~is_finite, f"{problem or 'is too large'}. {advice}", divisor)
        return _Numbers(np.where(known & is_finite, result, np.nan), is_calculated=True)

    def _measured(self, node: Node, rows: Mask) -> Floats:
        """For arithmetic, which needs a value in place of each censored result."""
        numbers = self._numbers(node, rows)
        if numbers.bound is None:
            return numbers.value
        if self.censored is None:
            advice = (
                "To take the limit as the value, add censored: limit to the variable; to take half of a lower limit, "
                "censored: half."
            )
            self._refuse_censored(node, rows & (numbers.bound != 0), f"which arithmetic cannot use. {advice}")
            return np.where(numbers.bound == 0, numbers.value, np.nan)
        if self.censored == "limit":
            return numbers.value
        is_below = numbers.bound < 0
        problem = "and half of a negative limit lies above it. Write censored: limit, or recode it."
        self._refuse_censored(node, rows & is_below & (numbers.value < 0), problem)
        return np.where(is_below, numbers.value / 2, numbers.value)

    def _refuse_censored(self, node: Node, rows: Mask, problem: str) -> None:
        for outcome in node.outcomes:
            if outcome.operation == "column" and outcome.text in self.numbers_read:
                beyond = rows & (self.numbers_read[outcome.text][0].censored != 0)
                self._refuse(outcome, beyond, f"is {{cell}}, a result beyond the measuring range, {problem}")

    def _chosen_numbers(self, node: Node, rows: Mask, evaluate: Callable[[Node, Mask], _Numbers]) -> _Numbers:
        test = self._answer(node.operands[0], rows)
        taken = [test == 1, test == 0]
        branches = [evaluate(branch, rows & mask) for branch, mask in zip(node.operands[1:], taken, strict=True)]
        bounds = [np.int8(0) if branch.bound is None else branch.bound for branch in branches]
        value = np.select(taken, [branch.value for branch in branches], np.nan)
        bound = np.select(taken, bounds, np.int8(0)) if any(map(np.any, bounds)) else None
        return _Numbers(value, bound, any(branch.is_calculated for branch in branches))

    def _days(self, node: Node, rows: Mask) -> Floats:
        if node.operation == "label":
            if np.isnan(day := day_number(node.text.strip().lower())):
                message = f'The formula has no date {place_in(self.formula, node.start)}. Write it as "2020-12-31".'
                raise InputError(Fault(message, key=self.key))
            return np.broadcast_to(float(day), self.size)
        labels, missing = self._labels(node.text, rows)
        days = read_dates(labels, missing, self.study.dataset.date_order, self.study.dataset.earliest_year)
        self._defer(rows & np.isnan(days) & ~missing[labels.codes], partial(date_faults, labels))
        return days

    def _answer(self, node: Node, rows: Mask) -> Floats:
        """That of a comparison or of an `ifelse`'s test, which is kept."""
        if id(node) not in self.kept_answers:
            value = self._compared(node, rows) if node.operation in COMPARISONS else self._condition(node, rows).value
            self.kept_answers[id(node)] = value.astype(np.float16)
        return self.kept_answers[id(node)].astype(np.float64)

    def _condition(self, node: Node, rows: Mask) -> _Numbers:
        operation = node.operation
        if node.kind == "number" or operation == "label":
            return self._numbers(node, rows)
        if operation == "ifelse":
            return self._chosen_numbers(node, rows, self._condition)
        if operation == "column":
            labels, missing = self._labels(node.text, rows)
            keys = [label_key(spelling) for spelling in labels.spellings]
            answers = np.array([1 if key in YES else 0 if key in NO else np.nan for key in keys])
            unclear = rows & (np.isnan(answers) & ~missing)[labels.codes]
            self._refuse(node, unclear, "is {cell}, where yes or no belongs. Compare it with a value, using ==.")
            return _Numbers(np.where(missing, np.nan, answers)[labels.codes])
        if operation == "missing":
            return _Numbers(np.where(self._cells(node.operands[0], rows).is_filled, 0.0, 1.0))
        if operation in COMPARISONS:
            return _Numbers(self._answer(node, rows))
        if operation == "not":
            return _Numbers(1 - self._condition(node.operands[0], rows).value)
        return _Numbers(self._joined(node, rows))

    def _joined(self, node: Node, rows: Mask) -> Floats:
        """An `and` or an `or`. Where asking what is missing settles it, its other terms are not used."""
        join, decisive = (np.minimum, 0.0) if node.operation == "and" else (np.maximum, 1.0)
        guards = [self._condition(term, rows).value for term in node.terms if term.asks_only_what_is_missing]
        settled = reduce(np.logical_or, (guard == decisive for guard in guards), np.zeros(self.size, bool))
        others = (self._condition(term, rows & ~settled) for term in node.terms if not term.asks_only_what_is_missing)
        answer = reduce(join, (other.value for other in others), np.full(self.size, 1 - decisive))
        return np.where(settled, decisive, answer)

    def _compared(self, node: Node, rows: Mask) -> Floats:
        sign, (left, right) = node.operation, node.operands
        if sign in ("==", "!=") and (same := self._same_label(left, right, rows)) is not None:
            return same if sign == "==" else 1 - same
        if sign in (">", ">="):
            left, right = right, left
        first, second = self._numbers(left, rows), self._numbers(right, rows)
        rounded = first.is_calculated or second.is_calculated
        (low, high), (other_low, other_high) = first.extremes(rounded=rounded), second.extremes(rounded=rounded)
        if sign in ("<", ">"):
            yes, no = high < other_low, low >= other_high
        elif sign in ("<=", ">="):
            yes, no = high <= other_low, low > other_high
        else:
            same_value, apart = (high == other_low) & (low == other_high), (high < other_low) | (low > other_high)
            yes, no = (same_value, apart) if sign == "==" else (apart, same_value)
        known = ~np.isnan(first.value) & ~np.isnan(second.value)
        problem = f"which does not settle {quoted(self.formula[node.start : node.end])}. Move the limit, or recode it."
        for side in (left, right):
            self._refuse_censored(side, rows & known & ~yes & ~no, problem)
        return np.where(known & (yes | no), yes, np.nan)

    def _same_label(self, left: Node, right: Node, rows: Mask) -> Floats | None:
        """None where the two sides are numbers."""
        if right.operation == "column":
            left, right = right, left
        # The numbers that the study itself makes are declared.
        is_recorded = left.operation == "column" and not self.table.columns[left.text].is_calculated
        if is_recorded and (code := written_number(right)) is not None:
            found, numbers = self._read(left.text, rows)
            self._refuse_doubts(left, rows, self.doubts.third_codes(left, found.column, numbers.value, code))
        if (left.operation, right.operation) == ("column", "label"):
            return self._holds(left, right, rows)
        if (left.operation, right.operation) == ("column", "number") and self.table.columns[left.text].value_labels:
            labels, missing = self._labels(left.text, rows)
            for at in np.flatnonzero(labels.matching([right.text], self.key)).tolist():
                self._refuse_doubts(left, rows, self.doubts.undeclared(left, labels, ~missing, [labels.spellings[at]]))
        if "number" in (left.kind, right.kind):
            return None
        has_label = any(outcome.operation == "label" for side in (left, right) for outcome in side.outcomes)
        if not has_label and (self._is_yes_or_no(left) or self._is_yes_or_no(right)):
            first, second = (self._condition(side, rows).value for side in (left, right))
            return np.where(np.isnan(first + second), np.nan, first == second)
        cells = [self._cells(side, rows) for side in (left, right)]
        if not has_label and not any(map(_has_words, cells)):
            return None
        index: dict[str, float] = {"": np.nan}
        sides = list(map(read_labels, cells))
        by_cell = [np.array([index.setdefault(key, len(index)) for key in labels.keys]) for labels in sides]
        first, second = by_cell[0][sides[0].codes], by_cell[1][sides[1].codes]
        known = rows & ~np.isnan(first + second)
        if not has_label and not np.isin(first, second).any():
            self._refuse(left, known, "shares no value with what it is compared with. Recode them alike.")
        for node, labels, other in zip((left, right), sides, sides[::-1], strict=True):
            if node.columns:
                present = np.array(labels.keys) != ""
                self._refuse_doubts(node, known, self.doubts.undeclared(node, labels, present, other.spellings))
        named = left if left.columns else right
        self._refuse_doubts(named, known, self.doubts.near_pairs(named, sides[0], sides[1], known))
        return np.where(known, first == second, np.nan)

    def _is_yes_or_no(self, node: Node) -> bool:
        column = self.table.columns[node.text] if node.operation == "column" else None
        return node.kind == "yes or no" or bool(column and column.unrounded is not None and column.text is not None)

    def _holds(self, column: Node, label: Node, rows: Mask) -> Floats:
        labels, missing = self._labels(column.text, rows)
        found = labels.matching([label.text], self.key)
        # A misspelt label would make every answer no.
        if not label.text.strip() or not found.any():
            absence = absent_label(labels, label.text, self.study.dataset.missing, self.key).message
            problem = absence if label.text.strip() else "Write missing(column) to ask whether a value is missing."
            message = f"The formula has a mistake {place_in(self.formula, label.start)}. {problem}"
            raise InputError(Fault(message, key=self.key))
        advice = "Name each spelling in the formula, or recode them."
        refuse_merge_into_one(labels, ~missing, advice, self.key)
        spelling = labels.spellings[int(found.argmax())]
        self._refuse_doubts(column, rows, self.doubts.undeclared(column, labels, ~missing & ~found, [spelling]))
        return np.where(missing, np.nan, found)[labels.codes]

    def _cells(self, node: Node, rows: Mask) -> DataColumn:
        """As a column whose numbers are all `stored`, and whose missing cells are empty."""
        source = self._source(node)
        column = DataColumn(
            self.name, source.origin, source.row, decimal=".", is_calculated=True, elsewhere=source.elsewhere
        )
        if all(outcome.kind == "number" for outcome in node.outcomes) or node.kind == "yes or no":
            numbers = self._numbers(node, rows)
            value = numbers.value
            if node.kind == "number":
                return replace(column, stored=significant(value) if numbers.is_calculated else value, unrounded=value)
            text = np.array(["no", "yes", ""], TEXT)[np.nan_to_num(value, nan=2).astype(np.intp)]
            return replace(column, text=text, stored=np.broadcast_to(np.nan, self.size), unrounded=value)
        stored, text = np.full(self.size, np.nan), np.zeros(self.size, TEXT)
        for outcome, taken in self._branches(node, rows):
            if outcome.operation == "label":
                text[taken] = outcome.text.replace("\0", "")
            elif outcome.operation == "column":
                self._copy(outcome.text, taken, stored, text)
            else:
                cells = self._cells(outcome, taken)
                np.copyto(stored, np.nan if cells.stored is None else cells.stored, where=taken)
                if cells.text is not None:
                    text[taken] = cells.text[taken]
        return replace(column, stored=stored, text=text if (text != "").any() else None)

    def _branches(self, node: Node, rows: Mask) -> Iterator[tuple[Node, Mask]]:
        if node.operation != "ifelse":
            yield node, rows
            return
        test = self._answer(node.operands[0], rows)
        yield from self._branches(node.operands[1], rows & (test == 1))
        yield from self._branches(node.operands[2], rows & (test == 0))

    def _copy(self, name: str, rows: Mask, stored: Floats, text: Texts) -> None:
        """A code that has a value label is copied as that label."""
        found, numbers = self._read(name, rows)
        column = found.column
        as_text = found.unreadable
        if column.value_labels:
            as_text |= np.isin(found.value, [float(code) for code in column.value_labels if is_plain_number(code)])
        np.copyto(stored, found.value, where=rows & ~as_text & (found.censored == 0))
        if (words := rows & as_text).any():
            labels = read_labels(column.only(words))
            text[words] = np.array(labels.spellings, TEXT)[labels.codes]
        if numbers.bound is not None:
            beyond = rows & (numbers.bound != 0)
            pairs = zip(numbers.bound[beyond].tolist(), numbers.value[beyond].tolist(), strict=True)
            text[beyond] = np.array([_BOUNDS[bound] + number_text(limit) for bound, limit in pairs], TEXT)


def _other_files(study: StudySettings, table: DataTable, names: tuple[str, ...], named: DataColumn, at: int) -> str:
    """A sentence to append where these columns take the values of a row from more files than that of `named`."""
    if not table.files:
        return ""
    sources = with_sources(study, names)
    places = dict.fromkeys(_place(column, at) for name, column in table.columns.items() if name_key(name) in sources)
    others = [place for place in places if place and place != _place(named, at)]
    return f" Its values also come from {'; '.join(others)}." if others else ""


def _place(column: DataColumn, at: int) -> str | None:
    rows = ((column.origin, column.row), *column.elsewhere)
    return next((str(origin.at(row[at])) for origin, row in rows if row[at]), None)


def _has_words(cells: DataColumn) -> bool:
    if (text := cells.text) is None:
        return False
    return not np.all((text == "") | np.strings.startswith(text, "<") | np.strings.startswith(text, ">"))


def _with_limits(found: NumberColumn) -> _Numbers:
    """Undoes the step that puts `<x` just below x."""
    value = found.value
    if not (beyond := found.censored != 0).any():
        return _Numbers(value)
    labels = read_labels(found.column.only(beyond))
    bound = found.censored.copy()
    bound[beyond] *= np.array([1 if "=" in key else 2 for key in labels.keys], np.int8)[labels.codes]
    return _Numbers(np.where(np.abs(bound) == 2, np.nextafter(value, np.copysign(np.inf, -bound)), value), bound)
