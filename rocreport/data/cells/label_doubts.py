"""Finds the cells that a label would take in, or leave out, against the authors' meaning."""

import re
from collections.abc import Iterable, Sequence

import numpy as np

from rocreport.data.cells.categorical import AFFIRMATIVE, may_mean_the_same
from rocreport.data.cells.labels import NO, LabelColumn, is_plain_number, read_words
from rocreport.data.table import DataColumn
from rocreport.stats.arrays import Mask
from rocreport.study.spelling import cased_key, label_key, listed, quoted, recode_advice

MOST_LABELS = 50  # more are names or identifiers, many of which are alike
_GRADE = re.compile(r".*\b[iv]+[a-d]?\d?|\++")  # II is not short for III
_GENOTYPE = re.compile(r"(?:([a-hj-z])[/|]?\1 ?)+")  # ii is a stage
_NEGATIVE = NO | {"-", "-ve", "neg", "negative", "absent"}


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


def with_label_doubts(
    column: DataColumn, named: Sequence[str], selecting: Sequence[str], missing_codes: Sequence[str], is_long: bool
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
    merged = _merged_by_case(labels, genotypes, is_long)
    misspelt = _other_spellings(labels, words, named, missing_codes, is_long)
    for cells, message in (*merged, *misspelt):
        column = column.doubting(cells[labels.codes], message)
    return column


def _own_rows_advice(name: str, cell: str) -> str:
    return f"variables: {{other: {{from: {quoted(name)}, where: {{{quoted(name)}: {quoted(cell)}}}}}}}"


def _merged_by_case(labels: LabelColumn, genotypes: Sequence[str], is_long: bool) -> Iterable[tuple[Mask, str]]:
    written = set(map(cased_key, genotypes))
    for spellings in labels.merged_by_case(labels.matching(genotypes, ())):
        if unnamed := [spelling for spelling in spellings if cased_key(spelling) not in written]:
            name, names = labels.column.name, {quoted(each): f"NAME{at}" for at, each in enumerate(spellings, 1)}
            cure = f"say which are the same with {recode_advice('recoded', name, names)}, and use that column"
            if is_long:
                cure = f"tell them apart with {_own_rows_advice(name, unnamed[0])}"
            problem = f"{listed(spellings)} differ in letter case alone, and would count as one value."
            yield np.isin(labels.spellings, unnamed), f"{problem} List each spelling, or {cure}."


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
            recoding = recode_advice("recoded", name, {quoted(spelling): "Other"})
            cure = _own_rows_advice(name, spelling) if is_long else f"{recoding}, and use that column"
            problem = f"{quoted(spelling)} may be another way of writing {quoted(like)}."
            advice = f"If so, list it too. If not, name it with {cure}."
            yield np.isin(np.arange(len(labels.cells)), cells), f"{problem} {advice}"
