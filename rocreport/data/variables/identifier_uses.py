"""Refuses a study that would print identifiers as results, cut-offs or groups, even by way of variables."""

from collections.abc import Iterator

from rocreport.data.cells.labels import read_labels
from rocreport.data.table import DataTable
from rocreport.errors import Fault, KeyPath, refuse
from rocreport.study.columns import picked_name, printed_columns
from rocreport.study.formulas import Node, parse_formula
from rocreport.study.model import StudySettings
from rocreport.study.spelling import name_key, quoted
from rocreport.study.variables import Variable


def refuse_printed_identifiers(study: StudySettings, table: DataTable) -> None:
    revealing = set(study.dataset.identifying)
    for name, variable in study.variables.items():
        if variable.formula:
            reveals = not revealing.isdisjoint(_carried(parse_formula(variable.formula)))
        else:
            reveals = name_key(variable.inputs[0]) in revealing and _passes_values(variable, study, table)
        if reveals:
            revealing.add(name_key(name))
    message = (
        "holds the values of the id or cluster column, or is calculated from them, and identifiers are never printed. "
        'Use another column. A formula may still compare an identifier, as in ifelse(id == "P07", 7.3, marker).'
    )
    refuse(Fault(f"{quoted(name)} {message}", key=key) for name, key in _printed(study) if name_key(name) in revealing)


def _carried(node: Node) -> Iterator[str]:
    """The `name_key` of the columns whose values go into the result. A comparison passes on only yes or no."""
    if node.operation == "column":
        yield name_key(node.text)
    elif node.kind != "yes or no":
        for operand in node.operands[1:] if node.operation == "ifelse" else node.operands:
            yield from _carried(operand)


def _passes_values(variable: Variable, study: StudySettings, table: DataTable) -> bool:
    labels = read_labels(table.columns[picked_name(variable.inputs[0], variable.where)])
    return not (labels.matching(variable.recode, ()) | labels.missing(study.dataset.missing)).all()


def _printed(study: StudySettings) -> Iterator[tuple[str, KeyPath]]:
    yield from ((name, key) for key, name in printed_columns(study).items())
    for index, test in enumerate(study.tests):
        yield test.column, ("tests", index, "column")
        for request in study.cutoff_requests(test):
            names = _carried(parse_formula(request.formula)) if request.formula else request.inputs
            yield from ((name, ("tests", index, *request.key)) for name in names)
