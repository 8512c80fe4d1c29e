"""The tables of fitted models, of predicted risks, and of one rate at a fixed value of the other."""

from collections.abc import Iterator
from functools import cached_property
from math import isfinite

from rocreport.report import formatting, table
from rocreport.report.formatting import NBSP, capital
from rocreport.report.sections.context import Section, Tests, having
from rocreport.report.table import Cell, Column, Row, Table, row
from rocreport.results.comparisons import Comparison
from rocreport.results.curves import FixedRate
from rocreport.results.evaluation import Evaluation
from rocreport.results.models import Coefficient, Model
from rocreport.stats.estimate import Estimate, Reason

# Each field, with the measure that it fixes and the one that it gives.
_FIXED = {"at_specificity": ("specificity", "sensitivity"), "at_sensitivity": ("sensitivity", "specificity")}
_MOST_PLAIN = 1e5


class ModelsSection(Section):
    """In one set of rows. The models themselves are those of the whole study."""

    @property
    def fitted(self) -> Tests:
        return having(self.report.results.tests, "model")

    @property
    def by_cluster(self) -> Tests:
        """The models that were cross-validated by leaving out each cluster in turn."""
        return tuple(test for test in self.fitted if test.model and test.model.by_cluster)

    @property
    def by_folds(self) -> Tests:
        return tuple(test for test in self.fitted if test.model and not test.model.by_cluster)

    @property
    def overfitted(self) -> Tests:
        """The models whose variances are multiplied for the fitting."""
        return tuple(test for test in self.fitted if test.model and test.model.variance_factor > 1)

    @property
    def with_clusters(self) -> Tests:
        """The models that have clusters to list."""
        return tuple(test for test in self.fitted if test.model and test.model.clusters)

    @property
    def refitted(self) -> list[tuple[str, Evaluation]]:
        """The models that a secondary analysis fitted again, each with that analysis's name."""
        return [(each.name, test) for each in self.report.results.secondary for test in having(each.tests, "model")]

    def equation(self, model: Model) -> str:
        """The log odds."""
        parts = [formatting.exact(model.printed_intercept)]
        for each in model.coefficients:
            term = self._term(each) if each.level is None else f"[{each.label} {self.words['is']} {each.level}]"
            sign, size = "−" if each.printed < 0 else "+", formatting.exact(abs(each.printed))
            parts.append(NBSP.join((sign, size, "×", term)))
        return " ".join(parts)

    def predictors(self, test: Evaluation) -> list[str]:
        return [each.label for each in test.model.added_value] if test.model else []

    def _term(self, found: Coefficient) -> str:
        if found.level is not None:
            return f"{found.label}: {found.level} {self.words['against']} {found.reference}"
        return f"{found.label}{NBSP}({found.unit})" if found.unit else found.label

    @cached_property
    def coefficients(self) -> Table:
        def rows(model: Model) -> Iterator[Row]:
            for added in model.added_value:
                statistic = table.number(added.chi_squared, "decimal", added.withheld)
                df = table.count(added.df if len(model.coefficients) > len(model.added_value) else None)
                tested = row("added_value", chi_squared=statistic, df=df, p=table.p_value(added.p, added.withheld))
                tested |= row(missing=table.count(added.n_missing or None))
                for index, each in enumerate(each for each in model.coefficients if each.name == added.name):
                    cells = row(predictor=self._term(each), coefficient=Cell(formatting.exact(each.printed)))
                    odds_ratio = _of_any_size(each.odds_ratio, "ratio", each.withheld.get("odds_ratio"))
                    cells |= row(se=_of_any_size(Estimate(each.se), "significant"), dor=odds_ratio)
                    yield cells if index else cells | tested

        groups = [(test.label if self.fitted[1:] else "", rows(test.model)) for test in self.fitted if test.model]
        return table.grouped(self.words, groups)

    @table.of_section
    def areas(self) -> Iterator[Row]:
        for test, model in ((test, test.model) for test in self.fitted if test.model):
            reason = model.withheld.get("optimism_corrected_auc")
            cells = row(
                model=test.label,
                terms=table.count(len(model.coefficients)),
                apparent_auc=table.number(model.apparent_auc, "share3"),
                harrell=table.number(model.optimism_corrected_auc, "share3", reason),
                cross_validated_auc=table.estimate(test.auc, "share3"),
            )
            for row_set, held_out in zip(self.report.row_sets[1:], test.reported, strict=False):
                column = Column(row_set.suffix, label=f"{row_set.title} ({self.words['ci']})")
                cells[column] = table.estimate(held_out.headline.auc, "share3")
            yield cells

    @cached_property
    def clusters(self) -> Table:
        def rows(test: Evaluation) -> Iterator[Row]:
            for place, each in enumerate(test.model.clusters if test.model else (), 1):
                cases, controls = table.head_counts(each).values()
                yield row(cluster=str(place), cases=cases, controls=controls, auc=table.number(each.auc, "share3"))

        return self.by_test(rows, self.with_clusters)

    @property
    def risks(self) -> Tests:
        """The tests whose result is a probability."""
        pairs = zip(self.row_set.tests, self.study.tests, strict=True)
        return tuple(test for test, stated in pairs if stated.is_risk)

    @property
    def calibrated(self) -> Tests:
        return having(self.row_set.tests, "calibration")

    @property
    def with_decision_curve(self) -> Tests:
        return having(self.row_set.tests, "net_benefit")

    @property
    def uncalibrated(self) -> dict[Reason, list[Evaluation]]:
        """Those with no calibration, by the reason."""
        found: dict[Reason, list[Evaluation]] = {}
        for test in self.risks:
            if not test.risk.calibration:
                found.setdefault(test.withheld.get("calibration", Reason.UNDEFINED), []).append(test)
        return found

    @table.of_section
    def calibration(self) -> Iterator[Row]:
        for test in self.risks:
            if own := test.risk.calibration:
                expected, observed = table.number(own.expected, "percent"), table.number(own.observed, "percent")
                ratio = _of_any_size(own.observed_expected, "ratio", own.withheld.get("observed_expected"))
                cells = row(test=test.label, mean_risk=expected, prevalence=observed, observed_expected=ratio)
                cells |= table.measures(own, "decimal", "intercept", "slope")
                yield cells | row(brier=_of_any_size(own.brier, "significant"))

    @table.of_each_test
    def net_benefit(self, test: Evaluation) -> Iterator[Row]:
        """Per hundred, which keeps that of a rare condition in sight."""
        is_rare = any(each.risk.net_benefit[0].prevalence < 0.05 for each in self.with_decision_curve)
        for point in test.risk.net_benefit:
            amounts = {"treat_at_risk": point.value, "treat_everyone": point.everyone}
            cells = {term: Cell(formatting.fixed(100 * value, 3 if is_rare else 1)) for term, value in amounts.items()}
            threshold = Cell(formatting.stated_percent(point.threshold))
            yield row(risk_threshold=threshold) | row("benefit_per_hundred", **cells)

    def fixed(self, owner: Evaluation | Comparison) -> Iterator[tuple[str, str, FixedRate]]:
        """The measure that is given, in words; where, as in "90% specificity"; and its value there."""
        for field, (fixed, given) in _FIXED.items():
            for each in getattr(owner, field):
                yield self.words[given], f"{formatting.stated_percent(each.at)} {self.words[fixed]}", each

    def _fixed_row(self, given: str, where: str) -> Row:
        return row(measure=f"{capital(given)} {self.words['at']} {where}")

    @property
    def fixed_withheld(self) -> Reason | None:
        reasons = (test.withheld.get(field) for test in self.row_set.tests for field in _FIXED)
        return next(filter(None, reasons), None)

    @table.of_each_test
    def fixed_rates(self, test: Evaluation) -> Iterator[Row]:
        for given, where, each in self.fixed(test):
            yield self._fixed_row(given, where) | row(estimate=table.estimate(each.estimate, "percent"))

    @table.of_section
    def fixed_differences(self) -> Iterator[Row]:
        for pair in self.row_set.pairs:
            for given, where, each in self.fixed(pair):
                named = row(comparison=self.minus(pair)) | self._fixed_row(given, where)
                difference = table.estimate(each.estimate, "points")
                yield named | row(n=table.count(pair.n), difference=difference, p=table.p_of(each))


def _of_any_size(found: Estimate | None, style: str, withheld: Reason | None = None) -> Cell:
    """A predictor in small units has an odds ratio of dozens of digits, which takes an exponent."""

    def is_plain(value: float) -> bool:
        return not value or 1 / _MOST_PLAIN < abs(value) < _MOST_PLAIN or not isfinite(value)

    values = [value for value in (found.value, found.low, found.high) if value is not None] if found else []
    if found is None or all(map(is_plain, values)):
        return table.estimate(found, style, withheld)
    value, *limits = (formatting.ratio(each) if is_plain(each) else f"{each:.1e}".replace("-", "−") for each in values)
    return Cell(value, " to ".join(limits), withheld=found.withheld)
