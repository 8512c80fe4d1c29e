"""Makes one row for each participant from a long layout, and from several files, by their identifiers."""

import re
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from functools import partial, reduce
from typing import Any

import numpy as np
from numpy.typing import NDArray

from rocreport.data.cells.categorical import absent_label
from rocreport.data.cells.identifiers import must_not_repeat, number_people
from rocreport.data.cells.label_doubts import with_label_doubts
from rocreport.data.cells.labels import read_labels
from rocreport.data.cells.numerals import decimal_mark
from rocreport.data.cohort import Source
from rocreport.data.layout.separate_units import refuse_merged_units
from rocreport.data.table import TEXT, DataColumn, DataTable, MatchedRows, PendingFault
from rocreport.errors import Fault, InputError, KeyPath, refuse
from rocreport.stats.arrays import Ints, Mask
from rocreport.study.columns import file_columns, named_labels, picked_name, whole_columns
from rocreport.study.model import StudySettings
from rocreport.study.spelling import label_key, name_key, quoted

_NONE = -1
_MOST_SHOWN = 5
_COMMA_IN_NUMBER = re.compile(r"\d,\d")


@dataclass(frozen=True, eq=False)
class _File:
    """`group` numbers the rows that must agree, and `group_of_row` gives the group of each row of the result."""

    table: DataTable
    person: Ints
    kept: Mask
    group: Ints
    group_of_row: Ints


def one_row_each(study: StudySettings, id_column: str, tables: Sequence[DataTable]) -> DataTable:
    """`tables` are the main one, then those joined to it. Each has the columns that its file holds."""
    return _Join(study, id_column, tables).table()


class _Join:
    """Unless the layout is long, the main file keeps its own rows, which may be the lesions of one patient."""

    def __init__(self, study: StudySettings, id_column: str, tables: Sequence[DataTable]) -> None:
        self.study, self.dataset, self.id = study, study.dataset, id_column
        self.named = named_labels(study)
        people, self.names = number_people([table.columns[self.id] for table in tables], self.dataset)
        self.is_long = self.dataset.layout == "long"
        everyone = np.arange(len(self.names))
        # People are numbered as they first appear, so those whom the main file lacks come last.
        self.person = everyone if self.is_long else np.concatenate([people[0], everyone[people[0].max() + 1 :]])
        self.files = [
            _File(table, person, np.ones(len(person), bool), person, self.person)
            for table, person in zip(tables, people, strict=True)
        ]
        if not self.is_long:
            own = np.arange(len(self.person))
            self.files[0] = replace(self.files[0], group=own[: len(people[0])], group_of_row=own)
        elif self.dataset.reader:
            self._divide_by_reader(self.dataset.reader)
        self.common: set[tuple[str, str]] = set()

    def _divide_by_reader(self, name: str) -> None:
        """The result then has a row for each reading. A file without the reader's column serves all those of a case."""
        read = [file for file in self.files if name in file.table.columns]
        columns = [read_labels(file.table.columns[name]) for file in read]
        readers = np.unique([key for labels in columns for key in labels.keys])
        keys = [
            file.person * len(readers) + np.searchsorted(readers, labels.keys)[labels.codes]
            for file, labels in zip(read, columns, strict=True)
        ]
        unread = np.flatnonzero(~reduce(np.logical_or, map(self._has, read)))
        readings = np.unique(np.concatenate([*keys, unread * len(readers)]))
        self.person, groups = readings // len(readers), (np.searchsorted(readings, each) for each in keys)
        self.files = [
            replace(file, group=next(groups), group_of_row=np.arange(len(readings)))
            if name in file.table.columns
            else replace(file, group_of_row=self.person)
            for file in self.files
        ]

    def table(self) -> DataTable:
        self._refuse_unrelated_files()
        refuse_merged_units(self.study, [file.table for file in self.files], [file.person for file in self.files])
        selected = self._select() if self.is_long else {}
        wanted, main = file_columns(self.study), self.files[0]
        whole = [name for name in whole_columns(self.study) if name in wanted]
        whole += [name for file in self.files for name in file.table.columns if must_not_repeat(name, self.dataset)]
        columns = {name: self._column(name, {}, ()) for name in dict.fromkeys(whole)}
        columns |= {picked_name(name, where): self._column(name, where, key) for name, where, key in self.study.picks}
        main_source, *joined = map(self._source, self.files)
        return replace(
            main.table,
            columns=columns,
            row=columns[self.id].row,
            source=replace(main_source, joined=tuple(joined), identifiers_in_all=len(self.names)),
            headings=[name for file in self.files for name in file.table.headings],
            person=self.person,
            files=tuple(map(self._matched_rows, self.files)),
            selected=selected,
            common_values=frozenset(self.common),
        )

    def _source(self, file: _File) -> Source:
        return replace(file.table.source, rows=len(file.person), identifiers=int(np.count_nonzero(self._has(file))))

    def _matched_rows(self, file: _File) -> MatchedRows:
        has_own_entries = self.dataset.reader in file.table.columns if self.is_long else file is self.files[0]
        entry = file.group if has_own_entries else None
        return MatchedRows(file.table.origin, file.table.row, file.person, entry, file.kept, file.table.skipped)

    def _has(self, file: _File, rows: Mask | slice = slice(None)) -> Mask:
        """By person: whether any of these rows is theirs."""
        return np.bincount(file.person[rows], minlength=len(self.names)) > 0

    def _refuse_unrelated_files(self) -> None:
        """Files that share nobody must be parts of one table, as sheets for each site are."""
        main, wanted = self.files[0], file_columns(self.study).keys()
        for index, file in enumerate(self.files[1:]):
            others = reduce(np.logical_or, (self._has(other) for other in self.files if other is not file))
            has_other_columns = wanted & file.table.columns.keys() != wanted & main.table.columns.keys()
            if has_other_columns and not (self._has(file) & others).any():
                theirs, ours = (quoted(self.names[each.person[0]]) for each in (file, main))
                message = (
                    f"No identifier of {file.table.origin.name}, such as {theirs}, is in {main.table.origin.name}, "
                    f"which has {ours}. Write them alike, or name the right column with id."
                )
                raise InputError(Fault(message, key=("dataset", "join", index)))

    def _holding(self, name: str, values: tuple[str, ...], key: KeyPath) -> list[tuple[_File, Mask, Mask]]:
        """For each file with this column, the rows that hold one of the values, and those where it is missing."""
        files = [file for file in self.files if name in file.table.columns]
        columns = [read_labels(file.table.columns[name]) for file in files]
        missing = [labels.missing(self.dataset.missing)[labels.codes] for labels in columns]
        holding = [np.zeros(len(file.person), bool) for file in files]
        for value in values:
            found = [labels.matching([value], key)[labels.codes] for labels in columns] if label_key(value) else missing
            if not any(map(np.any, found)):
                raise InputError(absent_label(columns[0], value, self.dataset.missing, key))
            holding = list(map(np.logical_or, holding, found))
            if reduce(np.logical_or, map(self._has, files, found)).sum() >= self.study.report.min_cell:
                self.common.add((name, value))
        return list(zip(files, holding, missing, strict=True))

    def _label_doubts(self, file: _File, name: str, values: tuple[str, ...]) -> tuple[PendingFault, ...]:
        """The rows of a file that these values, under a `where`, may take in or leave out wrongly."""
        if name_key(name) == name_key(self.id):
            return ()
        named = [label for meaning in self.named[name_key(name)] for label in meaning]
        return with_label_doubts(file.table.columns[name], named, values, self.dataset.missing, is_long=True).pending

    def _reached(self, file: _File, rows: Mask) -> Mask:
        """The rows of the result that these rows of a file go into."""
        return np.bincount(file.group[rows], minlength=len(self.person))[file.group_of_row] > 0

    def _select(self) -> dict[str, Mask]:
        """Applies `dataset.where`. A row with no value there goes with its participant, as REDCap's later events do."""
        found = {
            name: self._holding(name, values, ("dataset", "where", name))
            for name, values in self.dataset.where.items()
            if not self.study.variable(name)
        }
        for name, files in found.items():
            for file, holding, missing in files:
                for doubt in self._label_doubts(file, name, self.dataset.where[name]):
                    if (rows := doubt.rows & file.kept).any():
                        refuse(doubt.faults(rows))
                file.kept[~holding & ~missing] = False
        return {
            name: reduce(np.logical_or, (self._reached(file, holding & file.kept) for file, holding, _ in files))
            for name, files in found.items()
        }

    def _column(self, name: str, where: Mapping[str, tuple[str, ...]], key: KeyPath) -> DataColumn:
        files = [file for file in self.files if all(each in file.table.columns for each in (name, *where))]
        if not files:
            message = f"No file has both {quoted(name)} and the columns under where. They must share their rows."
            raise InputError(Fault(message, key=key))
        holding = {
            other: {file: rows for file, rows, _ in self._holding(other, values, (*key, other))}
            for other, values in where.items()
        }
        parts = [self._picked(name, file, where, {other: holding[other][file] for other in where}) for file in files]
        if len(parts) > 1 and name != self.id and not self.dataset.decimal:
            parts = list(map(_with_own_decimal_mark, parts))
        return reduce(partial(self._merged, name), parts)

    def _picked(
        self, name: str, file: _File, where: Mapping[str, tuple[str, ...]], holding: Mapping[str, Mask]
    ) -> DataColumn:
        """A doubt about a label counts in the rows that have a value, and that the rest of `where` may pick."""
        column = self._collapsed(name, file, reduce(np.logical_and, holding.values(), file.kept))
        doubts = {other: self._label_doubts(file, other, values) for other, values in where.items()}
        if not any(doubts.values()):
            return column
        possible = file.kept & file.table.columns[name].is_filled
        for other, found in doubts.items():
            possible &= reduce(np.logical_or, (doubt.rows for doubt in found), holding[other])

        def carried(doubt: PendingFault) -> PendingFault:
            rows = doubt.rows & possible
            return PendingFault(
                self._reached(file, rows),
                lambda among: doubt.faults(rows & np.isin(file.group, file.group_of_row[among])),
            )

        pending = [carried(doubt) for found in doubts.values() for doubt in found]
        return replace(column, pending=(*column.pending, *pending))

    def _collapsed(self, name: str, file: _File, rows: Mask) -> DataColumn:
        column, groups = file.table.columns[name], len(self.person)
        any_row = _first(np.arange(len(column)), file.group, groups)[file.group_of_row]
        if name == self.id:
            return _taken(column, any_row, any_row)
        chosen, rival = (found[file.group_of_row] for found in self._values(name, column, file.group, groups, rows))
        advice = "Correct one, or say with where which rows are meant."
        clash = PendingFault(rival != _NONE, partial(self._clashes, (column, chosen), (column, rival), advice))
        return replace(_taken(column, chosen, any_row), pending=(clash,) if clash.rows.any() else ())

    def _values(self, name: str, column: DataColumn, group: Ints, groups: int, rows: Mask) -> tuple[Ints, Ints]:
        """For each group, the place of its first value, and that of a different one."""
        filled = np.flatnonzero(rows & column.is_filled)
        chosen = _first(filled, group, groups)
        later = filled[filled != chosen[group[filled]]]
        disputed = np.zeros(groups, bool)
        disputed[group[later[~_are_identical(column, later, chosen[group[later]])]]] = True
        among = np.zeros(len(column), bool)
        among[filled] = disputed[group[filled]]
        if not among.any():
            return chosen, np.full(groups, _NONE)
        labels = read_labels(column.only(among))
        named = [label for meaning in self.named.get(name_key(name), ()) for label in meaning if label_key(label)]
        is_missing = labels.missing(self.dataset.missing) & ~labels.matching(named, ())
        index: dict[str, int] = {}
        meaning = np.full(len(column), _NONE)
        meaning_of_cell = np.where(is_missing, _NONE, [index.setdefault(key, len(index)) for key in labels.keys])
        meaning[among] = meaning_of_cell[labels.codes]
        valued = np.flatnonzero(meaning != _NONE)
        first = _first(valued, group, groups)
        rivals = valued[meaning[valued] != meaning[first[group[valued]]]]
        return np.where(first == _NONE, chosen, first), _first(rivals, group, groups)

    def _merged(self, name: str, first: DataColumn, second: DataColumn) -> DataColumn:
        """One column from those of its name in two files."""
        size = len(first)
        text = _stacked(first.text, second.text, np.zeros(size, TEXT))
        stored = _stacked(first.stored, second.stored, np.full(size, np.nan))
        both = replace(first, row=np.concatenate([first.row, second.row]), text=text, stored=stored, elsewhere=())
        own = np.arange(size)
        if name == self.id:
            chosen, rival = np.where(first.is_filled, own, own + size), np.full(size, _NONE)
        else:
            _refuse_unlike(first, second)
            chosen, rival = self._values(name, both, np.tile(own, 2), size, np.ones(2 * size, bool))
        advice = "Correct one, or rename the column in one file."
        clash = PendingFault(rival != _NONE, partial(self._clashes, (first, own), (second, own), advice))
        is_second = chosen >= size
        earlier = ((origin, np.where(is_second, 0, row)) for origin, row in first.elsewhere)
        # Beside semicolons, 1.250 may be a thousand and more.
        separator = "semicolon" if second.origin.separator == "semicolon" else first.origin.separator
        return replace(
            _taken(both, chosen, own),
            origin=replace(first.origin, separator=separator),
            row=np.where(is_second, 0, first.row),
            whole=None,
            elsewhere=(*earlier, (second.origin, second.row)),
            pending=(*first.pending, *second.pending, clash),
        )

    def _clashes(
        self, first: tuple[DataColumn, Ints], second: tuple[DataColumn, Ints], advice: str, rows: Mask
    ) -> list[Fault]:
        total = int(rows.sum())
        more = f" {total:,} participants have two in all." if total > _MOST_SHOWN else ""
        faults = []
        for at in np.flatnonzero(rows)[:_MOST_SHOWN].tolist():
            (column, here), (other, there) = ((each, int(places[at])) for each, places in (first, second))
            message = (
                f"{quoted(self.names[self.person[at]])} has two values: {quoted(column.cell(here))} here, and "
                f"{quoted(other.cell(there))} in {other.origin.at(other.row[there])}. {advice}{more}"
            )
            faults.append(column.fault([here], message))
        return faults


def _stacked(upper: NDArray[Any] | None, lower: NDArray[Any] | None, blank: NDArray[Any]) -> NDArray[Any] | None:
    if upper is None and lower is None:
        return None
    return np.concatenate([blank if cells is None else cells for cells in (upper, lower)])


def _first(places: Ints, group: Ints, groups: int) -> Ints:
    """For each group, the first of these ascending places that belongs to it."""
    first = np.full(groups, len(group))
    np.minimum.at(first, group[places], places)
    return np.where(first == len(group), _NONE, first)


def _are_identical(column: DataColumn, these: Ints, those: Ints) -> Mask:
    same = np.ones(len(these), bool)
    if column.stored is not None:
        same = np.isclose(column.stored[these], column.stored[those], rtol=0, atol=0, equal_nan=True)
    return same if column.text is None else same & (column.text[these] == column.text[those])


def _taken(column: DataColumn, chosen: Ints, otherwise: Ints) -> DataColumn:
    """The chosen cells. Where there is none, an empty cell with the row number of `otherwise`, or else 0."""
    if np.array_equal(chosen, np.arange(len(column))):
        return column
    absent, place = chosen == _NONE, np.where(chosen == _NONE, otherwise, chosen)
    text = None if column.text is None else column.text[chosen]
    if text is not None:
        text[absent] = ""
    stored = None if column.stored is None else np.where(absent, np.nan, column.stored[chosen])
    return replace(column, row=np.where(place == _NONE, 0, column.row[place]), text=text, stored=stored, whole=column)


def _with_own_decimal_mark(column: DataColumn) -> DataColumn:
    """Where a file leaves the meaning of 1.300 open, the cells of another file must not settle it."""
    if column.text is not None:
        try:
            decimal_mark(column)
        except InputError as error:
            faults = list(error.faults)
            return replace(column, pending=(*column.pending, PendingFault(column.is_filled, lambda _: faults)))
    return column


def _refuse_unlike(first: DataColumn, second: DataColumn) -> None:
    """Codes and decimal marks are settled for a whole column, so one file's would be applied to the other's cells."""
    same_codes = (first.value_labels, first.declared_missing) == (second.value_labels, second.declared_missing)
    both = first, second
    commas = {any(_COMMA_IN_NUMBER.search("\0".join(texts)) for _, texts in each.text_blocks()) for each in both}
    all_text = first.text is not None and second.text is not None
    if not same_codes or (all_text and len(commas) > 1 and first.origin.separator != second.origin.separator):
        unlike = "decimal marks" if same_codes else "value labels or missing codes"
        problem = f"{first.origin.name} has the column {quoted(first.name)} too, with other {unlike}."
        raise InputError(Fault(f"{problem} Rename it in one of them.", second.origin.name))
