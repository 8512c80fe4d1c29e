"""Adds the study's variables to a table, as columns like any other."""

from collections.abc import Iterable
from dataclasses import replace
from itertools import compress

import numpy as np

from rocreport.data.cells.categorical import absent_label, may_mean_no_result
from rocreport.data.cells.label_doubts import with_label_doubts
from rocreport.data.cells.labels import LabelColumn, is_plain_number, read_labels, read_words
from rocreport.data.cells.numerals import any_number, decimal_mark, read_numeral
from rocreport.data.table import TEXT, DataColumn, DataTable
from rocreport.data.variables.formula_doubts import deciding_parts
from rocreport.data.variables.formulas import Calculation
from rocreport.errors import Fault, InputError, KeyPath
from rocreport.stats.arrays import Mask
from rocreport.study.columns import named_columns, named_labels, picked_name, selecting_labels, with_sources
from rocreport.study.formulas import parse_formula
from rocreport.study.model import Dataset, StudySettings
from rocreport.study.spelling import label_key, name_key, nearest, quoted, told_apart_by_case
from rocreport.study.variables import Variable


def with_variables(study: StudySettings, table: DataTable) -> DataTable:
    """Each is there under every spelling that the study gives its name.

    Every column, of the file or not, gains the doubts about the labels that the study gives for it.
    """
    spellings, labels, selecting = named_columns(study), named_labels(study), selecting_labels(study)
    selecting.pop(name_key(study.dataset.id or ""), None)

    def guarded(name: str, column: DataColumn) -> DataColumn:
        named = [label for meaning in labels.get(name_key(name), ()) for label in meaning]
        picking = [label for meaning in selecting.get(name_key(name), ()) for label in meaning]
        return with_label_doubts(column, named, picking, study.dataset.missing, is_long=False)

    columns = {name: guarded(name, column) for name, column in table.columns.items()}
    table = replace(table, columns=columns)
    deciding = _deciding_the_state(study)
    for name, variable in study.variables.items():
        key = ("variables", name)
        if variable.formula:
            own_key, decides_state = (*key, "formula"), name_key(name) in deciding
            calculation = Calculation(variable.formula, study, table, own_key, name, variable.censored, decides_state)
            column = calculation.result()
        else:
            source = columns[picked_name(variable.inputs[0], variable.where)]
            column = _recoded(source, variable.recode, study.dataset, (*key, "recode"))
            column = replace(column, recode=variable.recode)
        column = replace(column, name=name, case_sensitive=told_apart_by_case(labels.get(name_key(name), ())))
        column = guarded(name, column)
        columns |= {spelling: column for spelling in (name, *spellings) if name_key(spelling) == name_key(name)}
    return table


def _deciding_the_state(study: StudySettings) -> set[str]:
    """The `name_key` of each state's column, and of the variables whose answers make it up."""
    states = filter(None, (study.state, *(analysis.state for analysis in study.secondary)))
    return with_sources(study, [state.column for state in states], _deciding_inputs)


def _deciding_inputs(variable: Variable) -> Iterable[str]:
    if not variable.formula:
        return variable.inputs
    return [part.text for part in deciding_parts(parse_formula(variable.formula)) if part.operation == "column"]


def _recoded(source: DataColumn, recode: dict[str, str], dataset: Dataset, key: KeyPath) -> DataColumn:
    if not recode:
        return source
    codes = {*source.declared_missing, *(() if source.is_calculated else dataset.missing)}
    reused = _reused_codes(recode, codes, key)
    labels = read_words(source, [*recode, *reused])
    entry = np.full(len(labels.cells), -1)
    news = list(recode.values())
    for index, old in enumerate(recode):
        found = labels.matching([old], (*key, old))
        if any(news[other] != news[index] for other in entry[found & (entry >= 0)]):
            raise InputError(Fault(f"{quoted(old)} is recoded twice, by its code and its label.", key=(*key, old)))
        entry[found] = index
    _refuse_misspelt(labels, recode, entry < 0, dataset, key)
    if reused:
        # The file's own cells with such a code stay missing, and its other codes go on as the column's own.
        entry[(entry < 0) & labels.matching(reused, key)] = len(news)
        news.append("")
        codes.update(compress(labels.cells, labels.missing(dataset.missing)))
        kept_codes = frozenset(code for code in codes if label_key(code) not in reused)
        source = replace(source, is_calculated=True, declared_missing=kept_codes)
    changed, new_of_row = entry[labels.codes] >= 0, entry[labels.codes]
    source = replace(source, stored=np.full(len(source), np.nan)) if source.stored is None else source
    # The study writes a decimal point, whatever the cells that pass through have.
    numerals = [read_numeral(new, ".") if "," not in new else None for new in news]
    mark = source.decimal
    if any(numerals):
        mark = mark or dataset.decimal or decimal_mark(source.with_cells(changed, ""))
    cells = [new.replace(".", mark or ".") if numeral else new for new, numeral in zip(news, numerals, strict=True)]
    text = np.array([cell.replace("\0", "") for cell in cells], TEXT)[new_of_row[changed]]
    gone = {cell for cell, at in zip(labels.cells, entry, strict=True) if at >= 0}
    return replace(
        source.with_cells(changed, text),
        decimal=mark,
        unrounded=None,
        value_labels={code: label for code, label in source.value_labels.items() if code not in gone},
        declared_missing=source.declared_missing - gone,
    )


def _reused_codes(recode: dict[str, str], codes: set[str], key: KeyPath) -> set[str]:
    """The new numbers that are results, though the file has them as codes for no result: 0, or one of a scale."""
    numbers = {number for new in recode.values() if is_plain_number(number := label_key(new))}
    reused = numbers & set(map(label_key, codes))
    scale = set(map(float, numbers - reused))
    for old, new in recode.items():
        if label_key(new) in reused:
            value = float(label_key(new))
            has_neighbour = value - 1 in scale or value + 1 in scale
            is_on_scale = value == 0 or (value > 0 and has_neighbour)
            if not is_on_scale or may_mean_no_result(label_key(old)):
                message = (
                    f"{quoted(old)} becomes {new}, which is also a code for a missing value. If it is missing, "
                    'write "" in its place. If it is a result, give it with ifelse in a formula.'
                )
                raise InputError(Fault(message, key=(*key, old)))
    return reused


def _refuse_misspelt(labels: LabelColumn, recode: dict[str, str], kept: Mask, dataset: Dataset, key: KeyPath) -> None:
    """A code book may list values that nobody has, but a misspelt one would pass through without a word."""
    absent = [old for old in recode if not labels.matching([old], key).any()]
    if not absent:
        return
    results = set(map(label_key, recode.values()))
    passing = labels.groups(kept & ~labels.missing(dataset.missing))
    words = [label for label in passing if label_key(label) not in results and any_number(label) is None]
    for old in absent:
        if len(absent) == len(recode) or nearest(old, words):
            advice = " Write it as the file does, or remove it."
            raise InputError(absent_label(read_labels(labels.column), old, dataset.missing, (*key, old), advice))
