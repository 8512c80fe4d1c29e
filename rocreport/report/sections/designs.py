"""The tables of sampling weights, of adjusted areas, and of the rate of indeterminate results."""

from collections.abc import Iterator
from functools import cached_property

from rocreport.report import table
from rocreport.report.sections.context import Section, Tests, having
from rocreport.report.table import EMPTY, Row, Table, row
from rocreport.results.evaluation import Evaluation


class DesignsSection(Section):
    """In one set of rows."""

    @cached_property
    def weights(self) -> Table:
        people, weights = self.people, self.report.results.weights
        if not (people and weights):
            return self.tabulated([])
        states = (("Present", people.positive, weights.positive), ("Absent", people.negative, weights.negative))
        rows = (
            row(
                state_group=table.text(self.words[term]),
                participants=table.count(count),
                weight_total=table.number(own.total, "significant"),
                weight_mean=table.number(own.mean, "significant"),
                effective_number=table.count(round(own.effective)),
            )
            for term, count, own in states
        )
        return self.tabulated(rows)

    @property
    def adjusted(self) -> Tests:
        return () if self.report.omits("roc") else having(self.row_set.in_depth, "adjustment")

    @property
    def with_covariates(self) -> Tests:
        asked = zip(self.row_set.tests, self.study.tests, strict=True)
        return tuple(test for test, stated in asked if self.study.covariates_of(stated))

    @cached_property
    def adjusted_areas(self) -> Table:
        def cells(test: Evaluation, covariates: tuple[str, ...]) -> Row:
            own = test.adjusted.adjustment
            return row(
                test=table.text(test.label),
                adjusted_for=table.text(", ".join(covariates)),
                **table.head_counts(own),
                no_covariate=table.count((own.n_missing or None) if own else None),
                pooled_auc=table.estimate(own.pooled_auc if own else None, "share3"),
                adjusted_auc=table.measure(test, "adjusted_auc", "share3"),
            )

        asked = zip(self.row_set.tests, map(self.study.covariates_of, self.study.tests), strict=True)
        return self.tabulated(cells(test, covariates) for test, covariates in asked if covariates)

    @property
    def overall_rates(self) -> Table:
        """Not printed: the text quotes it."""
        rates = (test.indeterminate_rate for test in self.row_set.tests if test.indeterminate_rate)
        return self.tabulated(row(rate=table.measure(rate, "overall", "percent")) for rate in rates)

    @cached_property
    def indeterminate_rates(self) -> Table:
        def line(label: str, owner: object, name: str) -> Row:
            return row(among=table.text(label), rate=table.measure(owner, name, "percent", counts=True))

        def rows(test: Evaluation) -> Iterator[Row]:
            words, rate = self.words, test.indeterminate_rate
            assert rate
            yield line(words["All_tested"], rate, "overall") | row(p=EMPTY)
            if not test.counts.n_indeterminate:
                return
            yield line(words["Present"], rate, "positive") | row(p=table.p_of(rate))
            yield line(words["Absent"], rate, "negative") | row(p=EMPTY)
            for split in test.subgroups if test in self.row_set.in_depth else ():
                p = row(p=table.p_of(split, "indeterminate_p"))
                for index, level in enumerate(split.levels):
                    cells = line(f"{split.label}: {level.name}", level.indeterminate_rate, split.within or "overall")
                    yield cells | (row(p=EMPTY) if index else p)

        return self.by_test(rows, having(self.row_set.tests, "indeterminate_rate"))
