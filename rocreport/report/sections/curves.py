"""The sections on the tests' results and on their ROC curves."""

from collections.abc import Iterator
from dataclasses import replace
from functools import cached_property

from rocreport.report import formatting, table
from rocreport.report.figures.catalogue import has_dots
from rocreport.report.formatting import capital
from rocreport.report.sections.context import RowSetResults, Section, Tests, having
from rocreport.report.table import BLANK, EMPTY, Cell, Row, Table, row
from rocreport.results.evaluation import Evaluation


class DistributionsSection(Section):
    def shown(self, row_set: RowSetResults) -> Tests:
        return having(row_set.scored, "distribution")

    def with_direction(self, direction: str) -> Tests:
        return tuple(test for test in self.shown(self.row_set) if test.direction == direction)

    def dotted(self, tests: Tests) -> Tests:
        return tuple(filter(has_dots, tests))


class RocSection(Section):
    @property
    def drawn(self) -> Tests:
        """Each set of several has its own figure, so their pooled curve stays out of the development rows'."""
        return tuple(replace(test, validation=None) if test.validation_sets else test for test in self.row_set.scored)

    @property
    def with_precision(self) -> Tests:
        return having(self.row_set.in_depth, "precision_recall") if self.report.gives_precision else ()

    @property
    def has_plain_limits(self) -> bool:
        return any(test.auc_delong and test.auc_delong.low is not None for test in self.row_set.tests)

    @property
    def believed(self) -> str:
        """The group of columns in `areas` that has the AUC of these rows, corrected if it can be."""
        row_set = self.row_set
        return (
            "verification" if row_set.has_unverified and row_set.weighting else "validation" if row_set.held_out else ""
        )

    @cached_property
    def areas(self) -> Table:
        """In held-out rows, beside the AUC in the development rows."""

        def cells(test: Evaluation, developed: Evaluation) -> Row:
            is_held_out = self.row_set.held_out
            group = "complete_case" if self.believed == "verification" else self.believed
            return (
                row(
                    test=table.text(test.label),
                    **table.head_counts(test),
                )
                | table.measures(developed if is_held_out else None, "share3", "auc", group="development")
                | table.measures(test, "share3", "auc", group=group)
                | table.measures(
                    test.design.verification_corrected if self.row_set.weighting else None,
                    "share3",
                    "auc",
                    group="verification",
                )
                | (table.plain_auc(test.auc_delong) if self.has_plain_limits else {})
                | (_ranking(test) if not (group or self.report.gives_precision) else {})
                | row(grade=table.text(test.curve.auc_grade or ""))
            )

        pairs = zip(self.row_set.tests, self.report.results.tests, strict=True)
        return self.tabulated(cells(*pair) for pair in pairs if pair[0].kind != "binary")

    @cached_property
    def ranks(self) -> Table:
        def cells(test: Evaluation) -> Row:
            ranked, precision, reason = (
                test.curve.mann_whitney,
                test.curve.precision_recall,
                test.withheld.get("precision_recall"),
            )
            u = Cell(formatting.fixed(ranked.u, 1).removesuffix(".0")) if ranked else BLANK
            return (
                row(test=table.text(test.label), gini=table.measure(test, "gini", "share3"))
                | row("mann_whitney", u=u, p=table.p_value(ranked.p, ranked.withheld) if ranked else BLANK)
                | row(
                    average_precision=table.estimate(
                        precision.average_precision if precision else None, "share3", reason
                    )
                )
                | row(prevalence=table.number(precision.prevalence if precision else None, "percent"))
            )

        return self.tabulated(map(cells, self.row_set.scored if self.report.gives_precision else ()))

    @cached_property
    def partial_areas(self) -> Table:
        rows = (
            row(
                test=table.text(test.label),
                partial_area=table.estimate(part.area, "significant"),
                chance=table.number(part.chance, "significant"),
                standardised=table.measure(part, "standardised", "share3"),
            )
            for test in self.row_set.tests
            if (part := test.curve.partial_auc)
        )
        return self.tabulated(rows)

    @cached_property
    def smoothed(self) -> Table:
        def rows(test: Evaluation) -> Iterator[Row]:
            for method in self.study.analysis.smoothing:
                fit = next((fit for fit in test.curve.smoothed if fit.method == method), None)
                yield row(
                    smoothing=table.text(capital(self.words[method])),
                    auc=table.number(fit.auc if fit else None, "share3", test.withheld.get("smoothed")),
                    intercept=table.number(fit.intercept, "significant") if fit and method == "binormal" else EMPTY,
                    slope=table.number(fit.slope, "significant") if fit and method == "binormal" else EMPTY,
                )

        return self.by_test(rows, self.row_set.scored)


def _ranking(test: Evaluation) -> Row:
    ranked = test.curve.mann_whitney
    p = table.p_value(ranked.p, ranked.withheld) if ranked else BLANK
    return row(gini=table.measure(test, "gini", "share3"), p=p)
