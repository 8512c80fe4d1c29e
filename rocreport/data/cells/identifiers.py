"""The columns that say who a row is: the participant's identifier and the cluster, and the headings that do."""

import re
from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import replace
from itertools import combinations, count, islice

import numpy as np
from numpy.typing import NDArray

from rocreport.data.cells.labels import distinct_cells, is_usual_missing
from rocreport.data.table import BLOCK, DataColumn, number_text
from rocreport.errors import Cure, Edit, refuse
from rocreport.stats.arrays import Ints, Mask
from rocreport.study.model import Dataset
from rocreport.study.spelling import cased_key, listed, name_key, quoted

DIFFERENT_PEOPLE = Cure.setting("They are all different people", ("dataset", "repeats"), "people")
_MOST_SHOWN = 5
_ROUNDED = re.compile(r"\d(?:[.,]\d+)?e\+\d\d")
_PUNCTUATION = re.compile(r"[^\w\0]+|_")
_LEADING_ZEROS = re.compile(r"(?<!\d)0+(?=\d)")
_DIGITS = re.compile(r"\d+")
_PERSON = r"(pa[tc]ient[a-z]?|pat|pt|subj|subject|participant|person|record|case|study|sample|child|donor)"
_PERSON_IDENTIFIER = re.compile(
    rf"(unique|anon|anonymi[sz]ed)?({_PERSON}?(id|identifier)|id{_PERSON}|({_PERSON}|hospital|nhs)(no|nr|num|number)"
    rf"|{_PERSON}(code|name)|mrn|pid|uid|usubjid|pa[tc]ient[a-z]?|subject|participant)"
)
_OF_A_ROW = re.compile(r"record|case|study|sample|^(unique|anon\w*)?u?id(entifier)?$")


def identifies_people(name: str) -> bool:
    """True of `PatientID`, and not of `site_id` or `pair_id`, which repeat in ordinary files."""
    return _PERSON_IDENTIFIER.fullmatch(_letters(name)) is not None


def must_not_repeat(name: str, dataset: Dataset) -> bool:
    """Whether a repeat in this column would be a person whom the study counts twice.

    An `id` such as `sample_id` tells the rows apart, and says nothing of a `patient_id` beside it.
    """
    if dataset.rows_are_unexplained:
        return identifies_people(name)
    if dataset.cluster or dataset.count or dataset.repeats or dataset.reader:
        return False
    is_of_a_person = identifies_people(name) and not _OF_A_ROW.search(_letters(name))
    return is_of_a_person and name_key(name) not in dataset.identifying


def _letters(name: str) -> str:
    return re.sub(r"[\W_]+", "", name_key(name))


def identifiers(column: DataColumn) -> NDArray[np.object_]:
    """Each row's cell as text."""
    cells = np.full(len(column), "", object) if column.text is None else np.strings.strip(column.text).astype(object)
    if column.stored is not None:
        cells[column.is_stored] = np.array(list(map(number_text, column.stored[column.is_stored].tolist())), object)
    return cells


def _identifier_key(cell: str) -> str:
    """Unlike labels, 1.1 and 1.10 are different identifiers, and so are 07 and 7."""
    if cell.isalnum() and cell.isascii():
        return cell.lower()
    key = " ".join(cell.lower().split()) if cell.isascii() else name_key(cell)
    return key[:-2] if key.endswith(".0") and key[:-2].isdigit() else key


def missing_words(missing_codes: Iterable[str]) -> list[str]:
    """The missing-value codes that can stand in a column of identifiers. One such as 999 can be a real identifier."""
    return [code for code in missing_codes if not code.isdigit()]


def repeated_rows(cells: NDArray[np.object_]) -> list[list[int]]:
    """The rows of each identifier that occurs more than once.

    Sorts hashes first, since a set of ten million strings would take a gigabyte.
    """
    hashes = np.fromiter(map(hash, map(_identifier_key, cells)), np.int64, len(cells))
    ordered = np.sort(hashes)
    rows_of: defaultdict[str, list[int]] = defaultdict(list)
    for index in np.flatnonzero(np.isin(hashes, ordered[1:][ordered[1:] == ordered[:-1]])).tolist():
        rows_of[_identifier_key(cells[index])].append(index)
    return [rows for key, rows in rows_of.items() if len(rows) > 1 and not is_usual_missing(key)]


def near_matches(cells: NDArray[np.object_]) -> list[list[str]]:
    """Identifiers that differ only in zeros and punctuation, as `P 102` and `P-102`, each group in the file's order."""
    first_of: dict[int, int] = {}
    for first, second in sorted(_near_pairs(cells)):
        first_of.setdefault(second, first_of.get(first, first))
    groups: dict[int, list[str]] = {}
    for other, first in sorted(first_of.items()):
        groups.setdefault(first, [cells[first]]).append(cells[other])
    return list(groups.values())


def _near_pairs(cells: NDArray[np.object_], missing_codes: Iterable[str] = ()) -> Iterator[tuple[int, int]]:
    """Zeros go either before the punctuation or after it, since `1-002` may be written `1-2` or `1002`."""
    absent = set(map(_identifier_key, missing_codes))
    seen = set()
    for steps in ((_LEADING_ZEROS, _PUNCTUATION), (_PUNCTUATION, _LEADING_ZEROS)):
        bare = np.empty(len(cells), object)
        for start in range(0, len(cells), BLOCK):
            text = "\0".join(cells[start : start + BLOCK])
            for step in steps:
                text = step.sub("", text)
            bare[start : start + BLOCK] = text.split("\0")
        for rows in repeated_rows(bare):
            spellings = {_identifier_key(cells[row]): row for row in reversed(rows)}
            present = sorted(row for key, row in spellings.items() if key not in absent and not is_usual_missing(key))
            for pair in combinations(present, 2):
                first, second = (_breaks(cells[row], steps[0]) for row in pair)
                if pair not in seen and (first <= second or second <= first):
                    seen.add(pair)
                    yield pair


def _breaks(cell: str, first_step: re.Pattern[str]) -> set[int]:
    """How many digits follow each break. `1-12` and `11-2` break in different places, so they are two identifiers."""
    runs = _DIGITS.findall(first_step.sub("", cell) if first_step is _LEADING_ZEROS else cell)
    return {len("".join(runs[at:])) for at in range(1, len(runs))}


def refuse_near_matches(column: DataColumn, dataset: Dataset) -> None:
    """For the identifiers or the clusters of one table."""
    cells = identifiers(column)
    _refuse_near_matches([column], [np.arange(len(cells))], cells, dataset)


def refuse_repeats(column: DataColumn, cells: NDArray[np.object_]) -> None:
    repeats = [rows for rows in repeated_rows(cells) if cells[rows[0]] not in column.declared_missing]
    more = f" {len(repeats):,} identifiers are repeated in all." if len(repeats) > _MOST_SHOWN else ""
    faults, cures = [], repeat_cures(column)
    for rows in repeats[:_MOST_SHOWN]:
        if clash := _case_clash(cells[rows]):
            faults.append(column.fault(rows, clash + more))
        else:
            message = f"{quoted(cells[rows[0]])} is repeated. If that is a mistake, remove the repeat.{more}"
            faults.append(column.fault(rows, message, cures))
            cures = tuple(replace(cure, is_in_message=True) for cure in cures)  # once is enough
    refuse(faults)


def repeat_cures(column: DataColumn) -> tuple[Cure, ...]:
    as_record = Edit("set", ("dataset", "id"), column.name), Edit("set", ("dataset", "layout"), "long")
    return (
        Cure.setting("The rows are eyes, lesions or visits of one person", ("dataset", "cluster"), column.name),
        Cure("The rows are parts of one record", as_record),
    )


def number_clusters(column: DataColumn, missing_codes: Sequence[str]) -> Ints:
    absent = set(map(_identifier_key, (*missing_words(missing_codes), *column.declared_missing)))
    cells, codes = distinct_cells(column)
    keys = [_identifier_key(cell) for cell in cells]
    unknown = np.array([is_usual_missing(key) or key in absent for key in keys])[codes]
    column.refuse(unknown, 'This row belongs to no cluster. Fill the cell in, or exclude such rows with values: [""].')
    numbers = {key: number for number, key in enumerate(sorted(set(keys)))}
    if len(numbers) < len(cells):
        _refuse_case_clashes(column, cells, codes)
    return np.array([numbers[key] for key in keys], np.int64)[codes]


def number_people(columns: Sequence[DataColumn], dataset: Dataset) -> tuple[list[Ints], list[str]]:
    """Numbers the identifiers of several files as they first appear: each row's number, and each number's spelling."""
    index: defaultdict[str, int] = defaultdict(count().__next__)
    codes = [np.fromiter(map(index.__getitem__, identifiers(column)), np.int64, len(column)) for column in columns]
    cells = list(index)
    del index
    keys = list(map(_identifier_key, cells))
    declared = (code for column in columns for code in column.declared_missing)
    absent = set(map(_identifier_key, (*missing_words(dataset.missing), *declared)))
    unknown = np.array([(not key[-1:].isdigit() and is_usual_missing(key)) or key in absent for key in keys])
    message = "This row has no identifier, so it belongs to nobody. Fill the cell in, or list the row under skip_rows."
    unnamed = (unknown[rows] for rows in codes)
    refuse(column.fault(rows, message) for column, rows in zip(columns, unnamed, strict=True) if rows.any())
    _refuse_rounded(columns, codes, keys)
    if len(set(keys)) < len(cells):
        for column, rows in zip(columns[::-1], codes[::-1], strict=True):
            _refuse_case_clashes(column, cells, rows)
        spellings: dict[str, tuple[int, str]] = {}
        keyed = zip(keys, cells, strict=True)
        numbers = np.array([spellings.setdefault(key, (len(spellings), cell))[0] for key, cell in keyed])
        codes, cells = [numbers[rows] for rows in codes], [cell for _, cell in spellings.values()]
    _refuse_near_matches(columns, codes, np.array(cells, object), dataset)
    return codes, cells


def _refuse_rounded(columns: Sequence[DataColumn], codes: Sequence[Ints], keys: list[str]) -> None:
    """A spreadsheet saves a long number as 1.23457E+11, which matches nobody, or several people."""
    rounded = [at for at, key in enumerate(keys) if "+" in key and _ROUNDED.fullmatch(key)]
    for column, rows in zip(columns, codes, strict=True) if rounded else ():
        problem = "has lost digits, as in a spreadsheet. Export the identifiers again, as text."
        column.refuse_value(np.isin(rows, rounded), problem)


def _refuse_near_matches(
    columns: Sequence[DataColumn], codes: Sequence[Ints], cells: NDArray[np.object_], dataset: Dataset
) -> None:
    """A workbook turns 007 into 7, and one person would then be counted as two, each with half their data."""
    if dataset.repeats == "people":
        return

    def found(cell: int) -> tuple[DataColumn, Mask]:
        return next((column, rows == cell) for column, rows in zip(columns, codes, strict=True) if cell in rows)

    absent = (*missing_words(dataset.missing), *(code for column in columns for code in column.declared_missing))
    faults = []
    for first, second in islice(_near_pairs(cells, absent), _MOST_SHOWN):
        (earlier, there), (later, here) = found(first), found(second)
        message = (
            f"{quoted(cells[second])} is {quoted(cells[first])} in {earlier.place_of(there)}, but for zeros "
            "or punctuation. If they are the same, write them alike."
        )
        faults.append(later.fault(here, message, [DIFFERENT_PEOPLE]))
    refuse(faults)


def _refuse_case_clashes(column: DataColumn, cells: list[str], codes: Ints) -> None:
    spellings = np.array(cells, object)
    clashes = ((alike, message) for alike in repeated_rows(spellings) if (message := _case_clash(spellings[alike])))
    found = ((np.isin(codes, alike), message) for alike, message in islice(clashes, _MOST_SHOWN))
    refuse(column.fault(rows, message) for rows, message in found if rows.any())


def _case_clash(cells: Iterable[str]) -> str:
    """What to say where these spellings of one identifier differ in letter case, or else nothing."""
    spellings = sorted({cased_key(cell): cell for cell in cells}.values())
    if len(spellings) == 1:
        return ""
    advice = "If they are one person, write them alike; if not, make them differ in more than that."
    return f"The identifiers {listed(spellings)} differ only in letter case. {advice}"
