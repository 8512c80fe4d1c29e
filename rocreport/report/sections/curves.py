"""The sections on the tests' results and on their ROC curves."""

from collections.abc import Iterator
from dataclasses import replace

from rocreport.report import formatting, table
from rocreport.report.figures.catalogue import has_dots
from rocreport.report.formatting import capital
from rocreport.report.sections.context import RowSetResults, Section, Tests, having
from rocreport.report.table import BLANK, EMPTY, Cell, Row, row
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
        if self.row_set.has_unverified and self.row_set.weighting:
            return "verification"
        return "validation" if self.row_set.held_out else ""

    @table.of_section
    def areas(self) -> Iterator[Row]:
        """In held-out rows, beside the AUC in the development rows."""
        group = "complete_case" if self.believed == "verification" else self.believed
        for test, developed in zip(self.row_set.tests, self.report.results.tests, strict=True):
            if test.kind == "binary":
                continue
            corrected = test.design.verification_corrected if self.row_set.weighting else None
            cells = row(test=test.label, **table.head_counts(test))
            cells |= table.measures(developed if self.row_set.held_out else None, "share3", "auc", group="development")
            cells |= table.measures(test, "share3", "auc", group=group)
            cells |= table.measures(corrected, "share3", "auc", group="verification")
            if self.has_plain_limits:
                cells |= table.plain_auc(test.auc_delong)
            if not (group or self.report.gives_precision):
                cells |= row(gini=table.measure(test, "gini", "share3"), p=_mann_whitney_p(test))
            yield cells | row(grade=test.curve.auc_grade or "")

    @table.of_section
    def ranks(self) -> Iterator[Row]:
        for test in self.row_set.scored if self.report.gives_precision else ():
            ranked, curve = test.curve.mann_whitney, test.curve.precision_recall
            u = Cell(formatting.fixed(ranked.u, 1).removesuffix(".0")) if ranked else BLANK
            average, prevalence = (curve.average_precision, curve.prevalence) if curve else (None, None)
            cells = row(test=test.label, gini=table.measure(test, "gini", "share3"))
            cells |= row("mann_whitney", u=u, p=_mann_whitney_p(test))
            cells |= row(average_precision=table.estimate(average, "share3", test.withheld.get("precision_recall")))
            yield cells | row(prevalence=table.number(prevalence, "percent"))

    @table.of_section
    def partial_areas(self) -> Iterator[Row]:
        for test in self.row_set.tests:
            if part := test.curve.partial_auc:
                area, chance = table.estimate(part.area, "significant"), table.number(part.chance, "significant")
                standardised = table.measure(part, "standardised", "share3")
                yield row(test=test.label, partial_area=area, chance=chance, standardised=standardised)

    @table.of_each_test
    def smoothed(self, test: Evaluation) -> Iterator[Row]:
        for method in self.study.analysis.smoothing if test.auc else ():
            fit = next((fit for fit in test.curve.smoothed if fit.method == method), None)
            yield row(
                smoothing=capital(self.words[method]),
                auc=table.number(fit.auc if fit else None, "share3", test.withheld.get("smoothed")),
                intercept=table.number(fit.intercept, "significant") if fit and method == "binormal" else EMPTY,
                slope=table.number(fit.slope, "significant") if fit and method == "binormal" else EMPTY,
            )


def _mann_whitney_p(test: Evaluation) -> Cell:
    ranked = test.curve.mann_whitney
    return table.p_value(ranked.p, ranked.withheld) if ranked else BLANK
