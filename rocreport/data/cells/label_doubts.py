"""Finds the cells that a label would take in, or leave out, against the authors' meaning."""

import re
from collections.abc import Collection, Iterable, Sequence
from dataclasses import replace
from functools import partial

import numpy as np

from rocreport.data.cells.categorical import AFFIRMATIVE, may_mean_the_same
from rocreport.data.cells.labels import NO, LabelColumn, is_plain_number, read_words
from rocreport.data.table import DataColumn, PendingFault
from rocreport.errors import Fault
from rocreport.stats.arrays import Floats, Mask
from rocreport.study.spelling import cased_key, label_key, listed, quoted

MOST_LABELS = 50  # more are names or identifiers, many of which are alike
_GRADE = re.compile(r".*\b[iv]+[a-d]?\d?|\++")  # II is not short for III
_MOST_THIRD_CODES = 3  # as 7, 8 and 9 are; more are counts
_GENOTYPE = re.compile(r"(?:([a-hj-z])[/|]?\1 ?)+")  # ii is a stage
_NEGATIVE = NO | {"-", "-ve", "neg", "negative", "absent"}
_POLES = (
    (
        re.compile(r"y|yes|true|checked|ja|oui|s[iíì]|sim|\+(ve)?|pos\.?|po[sz]itiv\w*|positif|present|detected"),
        re.compile(r"n|no|false|unchecked|nein|nee|non|n[aã]o|-(ve)?|neg\.?|negati[vf]\w*|absent|not detected"),
    ),
    (re.compile(r"f|female|woman|women"), re.compile(r"m|male|man|men")),
)
_NEGATING = re.compile(r"(?:non|not?|un|ab)[- ]?(.{3,})")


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


def is_grade(key: str) -> bool:
    """A step of a scale, as `stage IIb`, `++` and `CIN 2` are."""
    return bool(_GRADE.fullmatch(key) or re.search(r"\d", key))


def are_alike(first: str, second: str) -> bool:
    """Whether two different `label_key`s may be one label."""
    if first == second or _GRADE.fullmatch(first) or (is_plain_number(first) and is_plain_number(second)):
        return False
    is_same_answer = {first, second} <= _NEGATIVE or {first, second} <= AFFIRMATIVE
    return is_same_answer or may_mean_the_same(first, second, has_blanks=False)


def is_genotype(key: str) -> bool:
    """Written as AA, Aa and aa are, where letter case carries the meaning."""
    return _GENOTYPE.fullmatch(key) is not None


def recode_advice(name: str, cell: str, new: str) -> str:
    return f"variables: {{recoded: {{from: {quoted(name)}, recode: {{{quoted(cell)}: {new}}}}}}}"


def with_label_doubts(
    column: DataColumn,
    named: Sequence[str],
    selecting: Sequence[str],
    missing_codes: Sequence[str],
    is_long: bool = False,
) -> DataColumn:
    """The column, which now refuses the rows that a label may misread, wherever they are needed.

    `named` are all the labels that the study gives for it, and `selecting` those that pick rows and leave the rest.
    A column that `is_long` has several rows for a participant, which are picked before any recode can be made.
    """
    genotypes = [label for label in named if is_genotype(label_key(label))]
    words = [label for label in selecting if label_key(label) and not is_plain_number(label_key(label))]
    if not genotypes and not words:
        return column
    labels = read_words(column, named)
    doubts = [
        *_merged_by_case(labels, genotypes, is_long),
        *_other_spellings(labels, words, named, missing_codes, is_long),
    ]
    pending = (PendingFault(cells[labels.codes], partial(_faults, column, message)) for cells, message in doubts)
    return replace(column, pending=(*column.pending, *pending))


def _faults(column: DataColumn, message: str, rows: Mask) -> list[Fault]:
    return [column.fault(rows, message)]


def _own_rows_advice(name: str, cell: str) -> str:
    return f"variables: {{other: {{from: {quoted(name)}, where: {{{quoted(name)}: {quoted(cell)}}}}}}}"


def _merged_by_case(labels: LabelColumn, genotypes: Sequence[str], is_long: bool) -> Iterable[tuple[Mask, str]]:
    written = set(map(cased_key, genotypes))
    for spellings in labels.merged_by_case(labels.matching(genotypes, ())):
        if unnamed := [spelling for spelling in spellings if cased_key(spelling) not in written]:
            recode = ", ".join(f"{quoted(spelling)}: NAME{at}" for at, spelling in enumerate(spellings, 1))
            name = labels.column.name
            cure = (
                f"tell them apart with {_own_rows_advice(name, unnamed[0])}"
                if is_long
                else f"say which are the same with variables: {{recoded: {{from: {quoted(name)}, "
                f"recode: {{{recode}}}}}}}, and use that column"
            )
            message = (
                f"{listed(spellings)} differ in letter case alone, and would count as one value. List each spelling, "
                f"or {cure}."
            )
            yield np.isin(labels.spellings, unnamed), message


def _other_spellings(
    labels: LabelColumn, words: Sequence[str], named: Sequence[str], missing_codes: Sequence[str], is_long: bool
) -> Iterable[tuple[Mask, str]]:
    unnamed = labels.groups(~labels.missing(missing_codes) & ~labels.matching(named, ())) if words else {}
    if len(unnamed) > MOST_LABELS:
        return
    present = {*labels.keys, *map(labels.key, labels.spellings)}
    words = [word for word in words if labels.key(word) in present]  # an absent one has its own message
    for spelling, cells in unnamed.items():
        if like := next((word for word in words if are_alike(label_key(word), label_key(spelling))), None):
            name = labels.column.name
            cure = (
                _own_rows_advice(name, spelling)
                if is_long
                else f"{recode_advice(name, spelling, 'Other')}, and use that column"
            )
            message = (
                f"{quoted(spelling)} may be another way of writing {quoted(like)}. If so, list it too. If not, name "
                f"it with {cure}."
            )
            yield np.isin(np.arange(len(labels.cells)), cells), message
