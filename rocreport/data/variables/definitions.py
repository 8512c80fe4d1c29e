"""The definitions that a study uses, as Methods may print them: without any value that could identify someone.

Also refuses a study that would print identifiers as results, cut-offs or groups, even by way of variables.
"""

from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from functools import cache, cached_property

import numpy as np

from rocreport.data.cells.identifiers import identifiers
from rocreport.data.cells.labels import LabelColumn, read_labels, read_words
from rocreport.data.cells.numbers import read_numbers
from rocreport.data.cells.numerals import read_numeral
from rocreport.data.cohort import Definition, Recoding, Values
from rocreport.data.layout.header import looks_like_identifier
from rocreport.data.table import DataTable
from rocreport.data.variables.formulas import Calculation
from rocreport.errors import Fault, KeyPath, refuse
from rocreport.stats.arrays import Mask
from rocreport.study.columns import picked_name, printed_columns, used_variables, with_sources
from rocreport.study.formulas import COMPARISONS, Node, parse_formula
from rocreport.study.model import StudySettings
from rocreport.study.spelling import label_key, name_key, quoted
from rocreport.study.variables import Variable

HIDDEN = "…"
_ENOUGH_ROWS = 10_000
_Literals = frozenset[Node]


@dataclass(frozen=True)
class _Secrets:
    """A formula's private `values`, the columns that give a few people their values, and the labels that few get."""

    values: _Literals
    columns_for_few: frozenset[str]
    rare_results: _Literals


def definitions_of(study: StudySettings, table: DataTable) -> tuple[Definition, ...]:
    privacy = _Privacy(study, table)
    variables = [privacy.definition(name, study.variables[name]) for name in used_variables(study)]
    picked = [(test, privacy.where(test.where)) for test in study.tests if test.where]
    tests = [Definition(test.label, source=test.column, where=where, is_test=True) for test, where in picked]
    return (*variables, *tests)


def printable_formula(formula: str, study: StudySettings, table: DataTable) -> str:
    return _Privacy(study, table).formula(formula)


class _Privacy:
    def __init__(self, study: StudySettings, table: DataTable) -> None:
        self.study, self.table = study, table
        self.secrets, self.identifies = cache(self._secrets), cache(self._identifies)
        self.variables = {name_key(name): variable for name, variable in study.variables.items()}
        self.concealed: dict[str, bool] = {}  # by `name_key`

    @cached_property
    def personal(self) -> set[str]:
        """The `name_key` of the variables that give a few people their values."""
        study = self.study
        self._trace_concealment(tuple(used_variables(study)))
        formulas = [study.variables[name].formula for name in used_variables(study)]
        formulas += [request.formula for test in study.tests for request in study.cutoff_requests(test)]
        secrets = map(self.secrets, filter(None, formulas))
        return with_sources(study, [name for each in secrets for name in each.columns_for_few])

    def definition(self, name: str, variable: Variable) -> Definition:
        parts = parse_formula(variable.formula).walk() if variable.formula else ()
        return Definition(
            name,
            variable.label,
            variable.unit,
            self.formula(variable.formula, name_key(name) in self.personal) if variable.formula else "",
            variable.censored,
            variable.source or "",
            self.where(variable.where),
            tuple(self._recodings(name, variable)) if variable.recode else (),
            tests_for_missing=any(part.operation == "missing" for part in parts),
        )

    def where(self, where: Mapping[str, tuple[str, ...]]) -> tuple[tuple[str, Values], ...]:
        def shown(name: str, value: str) -> bool:
            return (name, value) in self.table.common_values and not self.identifies(name)

        return tuple((name, _values({value: shown(name, value) for value in where[name]})) for name in where)

    def formula(self, formula: str, is_personal: bool = False) -> str:
        """With `HIDDEN` for each value that goes with an identifier, or with what too few people have."""
        secrets = self.secrets(formula)
        every_value = filter(_is_literal, parse_formula(formula).walk())
        hidden = secrets.rare_results.union(every_value if is_personal else secrets.values)
        for literal in sorted(hidden, key=lambda node: -node.start):
            formula = formula[: literal.start] + HIDDEN + formula[literal.end :]
        return formula

    def _secrets(self, formula: str) -> _Secrets:
        self._trace_concealment(parse_formula(formula).columns)
        return _FormulaPrivacy(self, formula).secrets()

    def _trace_concealment(self, names: tuple[str, ...]) -> None:
        """Notes whether each variable behind these names hides a value, or is made from one that does."""
        if all(name_key(name) in self.concealed for name in names):
            return
        sources = with_sources(self.study, names)
        self.concealed |= dict.fromkeys(sources - self.variables.keys(), False)
        for name, variable in self.study.variables.items():
            if (key := name_key(name)) in sources and key not in self.concealed:
                inherits = any(self.concealed[name_key(used)] for used in variable.inputs)
                self.concealed[key] = inherits or self._conceals(name, variable)

    def _conceals(self, name: str, variable: Variable) -> bool:
        if variable.formula:
            return bool(self.secrets(variable.formula).values)
        answers = {new for new in variable.recode.values() if label_key(new) in ("yes", "no", "0", "1")}
        return any(not self._is_common(read_words(self.table.columns[name], [new]), new) for new in answers)

    def _recodings(self, name: str, variable: Variable) -> Iterator[Recoding]:
        source = variable.inputs[0]
        before = read_words(self.table.columns[picked_name(source, variable.where)], variable.recode)
        after = read_words(self.table.columns[name], variable.recode.values())
        for new in dict.fromkeys(variable.recode.values()):
            olds = [old for old, to in variable.recode.items() if to == new and before.matching([old], ()).any()]
            shown = {old: not old or (self._is_common(before, old) and not self.identifies(source)) for old in olds}
            if olds:
                yield Recoding(_values(shown), new if self.may_print_result(after, new) else None)

    def may_print_result(self, labels: LabelColumn, value: str) -> bool:
        """The limit of an assay says nothing of a person."""
        numeral = read_numeral(value, ".")
        is_limit = bool(numeral and numeral.bound)
        return label_key(value) in ("", "yes", "no") or is_limit or self._is_common(labels, value)

    @cached_property
    def _identifying(self) -> set[str]:
        """The `name_key` of the study's own identifiers, and of the variables that are made from any identifier."""
        dataset = self.study.dataset
        keys = {*dataset.identifying, *with_sources(self.study, filter(None, [dataset.reader]))}
        looks_like_one = cache(looks_like_identifier)
        for key, variable in self.variables.items():
            if any(used in keys or looks_like_one(used) for used in map(name_key, variable.inputs)):
                keys.add(key)
        return keys

    def _identifies(self, name: str) -> bool:
        key = name_key(name)
        return key in self._identifying or looks_like_identifier(name) or looks_like_identifier(key)

    def _is_common(self, labels: LabelColumn, value: str) -> bool:
        return self.people(labels.matching([value], ())[labels.codes]) >= self.study.report.min_cell

    def people(self, rows: Mask) -> float:
        """Among the first of these rows, which are enough to tell whether they are few."""
        dataset, rows = self.study.dataset, rows & (np.cumsum(rows) <= _ENOUGH_ROWS)
        if unit := dataset.cluster or dataset.id:
            return len(set(identifiers(self.table.columns[unit].only(rows))))
        if dataset.count:
            return float(np.nansum(read_numbers(self.table.columns[dataset.count].only(rows), dataset).value))
        return int(rows.sum())


class _FormulaPrivacy:
    """Visits each part of a formula once, from the inside out."""

    def __init__(self, privacy: _Privacy, formula: str) -> None:
        self.privacy, self.study = privacy, privacy.study
        self.calculation = Calculation(formula, privacy.study, privacy.table, censored="limit")
        # By the `id` of a node, since the two links of `a < b < c` share b.
        self.literals: dict[int, _Literals] = {}
        self.hidden: dict[int, _Literals] = {}
        self.columns_for_few: set[str] = set()

    def secrets(self) -> _Secrets:
        values, rare = self._visit(self.calculation.tree), []
        if results := [outcome for outcome in self.calculation.tree.outcomes if outcome.operation == "label"]:
            labels = read_words(self.calculation.result(), [result.text for result in results])
            rare = [result for result in results if not self.privacy.may_print_result(labels, result.text)]
        return _Secrets(values, frozenset(self.columns_for_few), frozenset(rare))

    def _visit(self, node: Node) -> _Literals:
        if id(node) not in self.hidden:
            inner = list(map(self._visit, node.operands))
            own = frozenset([node] if _is_literal(node) else ())
            self.literals[id(node)] = own.union(*(self.literals[id(operand)] for operand in node.operands))
            self.hidden[id(node)] = self._hidden_values(node, inner)
        return self.hidden[id(node)]

    def _hidden_values(self, node: Node, inner: list[_Literals]) -> _Literals:
        """What a hidden condition chooses or multiplies is one person's value, as a corrected date of birth is."""
        if node.operation == "ifelse":
            if inner[0] or self._uses_concealed(node.operands[0]):
                for branch in self._exceptions(node):
                    inner.append(self.literals[id(branch)])
                    self.columns_for_few.update(branch.columns)
        elif node.kind == "number" and any(map(self._singles_out, node.operands, inner)):
            return self.literals[id(node)]
        return self._identifying_values(node).union(*inner)

    def _singles_out(self, operand: Node, hidden: _Literals) -> bool:
        """Whether this operand of arithmetic is an identifier, or holds a hidden condition."""
        if operand.operation != "column":
            return bool(hidden) or (operand.kind == "yes or no" and self._uses_concealed(operand))
        variable = self.privacy.variables.get(name_key(operand.text))
        if variable is None:
            return self.privacy.identifies(operand.text)
        is_measurement = variable.formula and parse_formula(variable.formula).kind in ("number", "any")
        return not is_measurement and self._uses_concealed(operand)

    def _uses_concealed(self, node: Node) -> bool:
        return any(self.privacy.identifies(name) or self.privacy.concealed[name_key(name)] for name in node.columns)

    def _exceptions(self, choice: Node) -> tuple[Node, ...]:
        """The branches of an `ifelse`, but for the rule that most people follow, which Methods must give."""
        condition, if_yes, if_no = choice.operands
        answers = self.calculation.answers(condition)
        yes, no = self.privacy.people(answers == 1), self.privacy.people(answers == 0)
        if max(yes, no) < self.study.report.min_cell or yes == no:
            return if_yes, if_no
        return (if_yes,) if yes < no else (if_no,)

    def _identifying_values(self, node: Node) -> _Literals:
        """The values in a comparison that could point to a few people."""
        if node.operation not in COMPARISONS or not node.columns:
            return frozenset()
        literals = self.literals[id(node)]
        if any(map(self.privacy.identifies, node.columns)):
            return literals
        telling = frozenset(each for each in literals if each.operation == "label" or each.text not in ("0", "1"))
        if telling and node.operation in ("==", "!="):
            is_equal = self.calculation.answers(node) == (1 if node.operation == "==" else 0)
            if self.privacy.people(is_equal) < self.study.report.min_cell:
                return telling
        return frozenset()


def _is_literal(node: Node) -> bool:
    return node.operation in ("number", "label") and bool(node.text)


def _values(shown: Mapping[str, bool]) -> Values:
    return Values(tuple(value for value in shown if shown[value]), list(shown.values()).count(False))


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
