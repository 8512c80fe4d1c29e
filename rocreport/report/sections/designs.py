"""The tables of sampling weights, of adjusted areas, and of the rate of indeterminate results."""

from collections.abc import Iterator

from rocreport.report import table
from rocreport.report.sections.context import Section, Tests, having
from rocreport.report.table import EMPTY, Cell, Row, Table, row
from rocreport.results.evaluation import Evaluation


class DesignsSection(Section):
    """In one set of rows."""

    @table.of_section
    def weights(self) -> Iterator[Row]:
        people, weights = self.people, self.report.results.weights
        if not (people and weights):
            return
        states = (("Present", people.positive, weights.positive), ("Absent", people.negative, weights.negative))
        for term, count, own in states:
            total, mean = table.number(own.total, "significant"), table.number(own.mean, "significant")
            cells = row(state_group=self.words[term], participants=table.count(count))
            yield cells | row(weight_total=total, weight_mean=mean, effective_number=table.count(round(own.effective)))

    @property
    def adjusted(self) -> Tests:
        return () if self.report.omits("roc") else having(self.row_set.in_depth, "adjustment")

    @property
    def with_covariates(self) -> Tests:
        asked = zip(self.row_set.tests, self.study.tests, strict=True)
        return tuple(test for test, stated in asked if self.study.covariates_of(stated))

    @table.of_section
    def adjusted_areas(self) -> Iterator[Row]:
        for test, stated in zip(self.row_set.tests, self.study.tests, strict=True):
            if covariates := self.study.covariates_of(stated):
                own = test.adjusted.adjustment
                yield row(test=test.label, adjusted_for=", ".join(covariates), **table.head_counts(own)) | row(
                    no_covariate=table.count((own.n_missing or None) if own else None),
                    pooled_auc=table.estimate(own.pooled_auc if own else None, "share3"),
                    adjusted_auc=table.measure(test, "adjusted_auc", "share3"),
                )

    @property
    def overall_rates(self) -> Table:
        """Not printed: the text quotes it."""
        rates = (test.indeterminate_rate for test in self.row_set.tests if test.indeterminate_rate)
        return self.tabulated(row(rate=table.measure(rate, "overall", "percent")) for rate in rates)

    @table.of_each_test
    def indeterminate_rates(self, test: Evaluation) -> Iterator[Row]:
        def line(label: str, owner: object, name: str, p: Cell = EMPTY) -> Row:
            return row(among=label, rate=table.measure(owner, name, "percent", counts=True), p=p)

        if rate := test.indeterminate_rate:
            yield line(self.words["All_tested"], rate, "overall")
        if rate and test.counts.n_indeterminate:
            yield line(self.words["Present"], rate, "positive", table.p_of(rate))
            yield line(self.words["Absent"], rate, "negative")
            for split in test.subgroups if test in self.row_set.in_depth else ():
                for index, level in enumerate(split.levels):
                    p = EMPTY if index else table.p_of(split, "indeterminate_p")
                    yield line(f"{split.label}: {level.name}", level.indeterminate_rate, split.within or "overall", p)
