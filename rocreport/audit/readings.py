"""Where this release accepts a study of an earlier one, but takes other values from its data.

Every result may then move, so none can be compared. A forger can claim an old release, so each case is judged from the
data, and holds only where some row is affected.
"""

from collections.abc import Iterator

import numpy as np
from packaging.version import Version

from rocreport.audit.releases import could_exist
from rocreport.build.inputs import Inputs
from rocreport.data.cells.labels import is_plain_number, read_labels, read_words
from rocreport.data.read import read_table
from rocreport.data.table import DataTable
from rocreport.data.variables.formulas import evaluate_formula
from rocreport.errors import KeyPath
from rocreport.stats.arrays import Mask
from rocreport.study.columns import file_columns, keys_naming, picked_name, used_variables
from rocreport.study.formulas import Node, parse_formula
from rocreport.study.model import StudySettings
from rocreport.study.spelling import label_key, quoted
from rocreport.version import VERSION


def changed_readings(release: str, inputs: Inputs) -> list[str]:
    """A sentence for each part of the inputs that `release` read in another way. This release must accept them."""
    if release == VERSION or not could_exist(release) or Version(release) >= Version("0.3.0"):
        return []
    study = inputs.study_file.study
    table = read_table(study, inputs.data, inputs.joined)
    return [reason for find in (_guards, _recodes, _times, _headings) for reason in find(study, table)]


def _formulas(study: StudySettings) -> dict[KeyPath, str]:
    """Those on which the analysis depends, by their keys."""
    found: dict[KeyPath, str | None] = {
        ("variables", name, "formula"): study.variables[name].formula for name in used_variables(study)
    }
    for index, test in enumerate(study.tests):
        found |= {("tests", index, *request.key): request.formula for request in study.cutoff_requests(test)}
    return {key: formula for key, formula in found.items() if formula}


def _guards(study: StudySettings, table: DataTable) -> Iterator[str]:
    if any(_is_settled_by_guard(formula, study, table) for formula in _formulas(study).values()):
        yield 'A formula joins missing() with "and" or "or". Some rows that had no value now get one.'


def _is_settled_by_guard(formula: str, study: StudySettings, table: DataTable) -> bool:
    """Whether in some row `missing()` decides an `and` or an `or`, another of whose terms is missing."""

    def answers(part: Node, answer: str) -> Mask:
        labels = read_labels(evaluate_formula(formula[part.start : part.end], study, table, (), "", "limit"))
        return labels.matching([answer], ())[labels.codes]

    for node in (node for node in parse_formula(formula).walk() if node.operation in ("and", "or")):
        decisive = "yes" if node.operation == "or" else "no"
        parts = [part for part in _parts(node, node.operation) if part.columns]
        if guards := [part for part in parts if part.asks_only_what_is_missing]:
            settled = np.any([answers(guard, decisive) for guard in guards], axis=0)
            if any((settled & answers(part, "")).any() for part in parts if not part.asks_only_what_is_missing):
                return True
    return False


def _parts(node: Node, operation: str) -> list[Node]:
    """The terms, but split only as far as the guards: a link of `a < b < c` is no formula by itself."""
    if node.operation != operation or not any(term.asks_only_what_is_missing for term in node.terms):
        return [node]
    return [part for operand in node.operands for part in _parts(operand, operation)]


def _recodes(study: StudySettings, table: DataTable) -> Iterator[str]:
    for name in used_variables(study):
        variable = study.variables[name]
        if not variable.recode:
            continue
        source = table.columns[picked_name(variable.inputs[0], variable.where)]
        codes = {*source.declared_missing, *(() if source.is_calculated else study.dataset.missing)}
        numbers = set(filter(is_plain_number, map(label_key, codes)))
        olds = [old for old, new in variable.recode.items() if label_key(new) in numbers]
        if olds and read_words(source, variable.recode).matching(olds, ()).any():
            yield f"The recode of {quoted(name)} gives a number that is also a missing code. It is now a result."


def _times(study: StudySettings, table: DataTable) -> Iterator[str]:
    for name in file_columns(study):
        column = table.columns.get(name)
        if column is None or not column.converted_to:
            continue
        codes = [code for code in column.declared_missing if not code.startswith(".")]  # .a was always missing
        if column.converted_to == "hours":
            yield f"The times in {quoted(name)} are now hours. They were seconds, or text that wrapped at 24 hours."
        elif read_labels(column).matching(codes, ()).any():
            yield f"The file marks some dates in {quoted(name)} as missing, and they now count as missing."
        # A formula that both releases accept took them as dates in both.
        elif any(key[-1] != "formula" and key not in _formulas(study) for key in keys_naming(study, name)):
            yield f"The dates in {quoted(name)} are used outside a formula, and may have been read as numbers."


def _headings(study: StudySettings, table: DataTable) -> Iterator[str]:
    datasets = (study.dataset, *map(study.dataset.of_joined, study.dataset.join))
    for dataset, source in zip(datasets, (table.source, *table.source.joined), strict=True):
        if (row := source.second_header_row) and row not in dataset.skip_rows:
            yield f"Row {row} of {dataset.path} is now the lower row of a heading. It was taken for a row of data."
