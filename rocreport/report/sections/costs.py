"""What each rule costs, and its net benefit."""

from collections.abc import Iterable, Iterator
from functools import cached_property

from rocreport.report import formatting, table
from rocreport.report.rules import distinct_cutoffs, range_text, rule_text, same_rule
from rocreport.report.sections.context import RowSetResults, Section, Tests, having
from rocreport.report.table import EMPTY, Cell, Column, Row, Table, row
from rocreport.results.evaluation import Evaluation


class CostsSection(Section):
    @property
    def with_decision_curve(self) -> list[tuple[RowSetResults, Tests]]:
        """The tests that have a decision curve, in each reported set of rows."""
        if self.report.omits("costs") or not (self.report.is_full or self.study.analysis.decision_curve):
            return []
        by_set = ((row_set, having(row_set.in_depth, "decision_curve")) for row_set in self.report.reported)
        return [(row_set, tests) for row_set, tests in by_set if tests]

    @property
    def with_line(self) -> Tests:
        return having(self.row_set.in_depth, "indifference")

    @property
    def with_profile(self) -> Tests:
        tests = self.row_set.in_depth if self.report.is_full else ()
        return tuple(test for test in tests if test.spread.profile and test.spread.profile.cost is not None)

    @cached_property
    def expected(self) -> Table:
        def amount(cost: float | None) -> Cell:
            return table.number(None if cost is None else self.study.cost_sign * cost, "significant")

        def rows(index: int, test: Evaluation) -> Iterator[Row]:
            for cutoff in distinct_cutoffs(test):
                cost, corrected = cutoff.cost, cutoff.corrected and cutoff.corrected.cost
                own = amount(cost.test) if cost else Cell(withheld=cutoff.withheld.get("cost"))
                less_optimism = amount(corrected.value if corrected else None)
                cells = row(rule=rule_text(test, cutoff))
                cells[Column("sample" if self.row_set.is_reported else "development", "with_test")] = own
                cells |= row("with_test", optimism=less_optimism if cutoff.chosen else EMPTY)
                for row_set in self.report.row_sets[1:]:
                    again = next(each.cost for each in row_set.tests[index].cutoffs if same_rule(each, cutoff))
                    cells[Column(row_set.suffix, "with_test", row_set.title)] = amount(again.test if again else None)
                everyone, nobody = (cost.everyone, cost.nobody) if cost else (None, None)
                yield cells | row("without_test", everyone=amount(everyone), nobody=amount(nobody))

        tests = enumerate(self.row_set.abridged("cost") if self.report.results.prevalence else ())
        return table.by_test(self.words, [(test, rows(index, test)) for index, test in tests])

    @property
    def untested(self) -> str:
        """The expected amount of the better choice that needs no test."""
        cost = next(filter(None, (cutoff.cost for cutoff in self.row_set.cutoffs)), None)
        return formatting.significant(self.study.cost_sign * min(cost.everyone, cost.nobody) if cost else None)

    @property
    def believed(self) -> tuple[str, str]:
        """The column of `expected` to quote: the held-out rows', or else the corrected one if every rule has it."""
        row_sets, expected = self.report.row_sets, self.expected
        if row_sets[1:]:
            return "development" if row_sets[2:] else row_sets[1].suffix, "with_test"
        return "optimism" if len(expected.ranked("optimism")) == len(expected) else "sample", "with_test"

    @table.of_section
    def useful(self) -> Iterator[Row]:
        for test in self.row_set.tests:
            if line := test.costs.indifference:
                slope, intercept = table.number(line.slope, "significant"), table.number(line.intercept, "significant")
                cells = row(test=test.label) | row("indifference", slope=slope, intercept=intercept)
                best = table.number(line.best_intercept, "significant")
                yield cells | row(best_intercept=best, useful_range=self._pays(test))

    @table.of_each_test
    def shifts(self, test: Evaluation) -> Iterable[Row]:
        """A row for each cost ratio, and a column for each prevalence. The study's own rule is in bold."""
        by_ratio: dict[float, Row] = {}
        for shift in test.costs.cost_shifts if self.report.is_full and test in self.row_set.in_depth else ():
            best, ratio = shift.best, Cell(formatting.measurement(shift.cost_ratio))
            rates = "" if best.calls else ", ".join(map(formatting.rate, (best.sensitivity, best.specificity)))
            column = Column(repr(shift.prevalence), "prevalence", formatting.rate(shift.prevalence))
            cells = by_ratio.setdefault(shift.cost_ratio, row(cost_ratio=ratio))
            cells[column] = Cell(rule_text(test, best), rates, strong=shift.stated)
        return by_ratio.values()

    def _pays(self, test: Evaluation) -> Cell:
        if span := test.costs.useful_range:
            gaps = f", {self.words['with_gaps']}" if span.gaps else ""
            return Cell(range_text(test, span.low, span.high, self.words) + gaps)
        return EMPTY if test.kind == "binary" else Cell(self.words["none"])
