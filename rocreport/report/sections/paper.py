"""What the text for the paper reports, and what its Methods must therefore describe."""

from collections.abc import Iterator
from functools import cached_property

from rocreport.report import formatting
from rocreport.report.letter_case import lowered, starts_common
from rocreport.report.rules import criterion_text, distinct_cutoffs
from rocreport.report.sections.context import RowSetResults, Section, Tests
from rocreport.report.sections.methods import UsedMethods
from rocreport.report.terms import filled
from rocreport.results.comparisons import Comparison
from rocreport.results.cutoffs import Cutoff
from rocreport.results.evaluation import Evaluation, Subgroups
from rocreport.stats.estimate import Method

# Beyond these numbers of sets and of pairs, only the first test, and one difference for each pair, get their detail.
_MOST_SETS_IN_FULL, _MOST_PAIRS_IN_FULL = 2, 3


class PaperSection(Section):
    @cached_property
    def printed(self) -> UsedMethods:
        """Filled as the Results are written, for the Methods that stand before them."""
        return UsedMethods()

    @cached_property
    def used(self) -> set[str]:
        """The tests of a hypothesis and the corrections that the Results have drawn on so far."""
        return set()

    def use(self, *procedures: str) -> str:
        self.used.update(procedures)
        return ""

    @property
    def paired_tests(self) -> list[Method]:
        """The forms of McNemar's test among those."""
        return [method for method in Method if method in self.used and method.startswith(Method.MCNEMAR)]

    @property
    def has_prevalence(self) -> bool:
        """With no design, prevalence or weights, nothing says that the sample's share of cases is anyone's."""
        return bool(self.study.design or self.study.prevalence or self.report.results.weights)

    @property
    def prespecified(self) -> Tests:
        return tuple(test for test in self.row_set.scored if all(each.prespecified for each in test.primary_cutoffs))

    def criterion(self, cutoff: Cutoff) -> str:
        return criterion_text(self.words, cutoff)

    def is_partly_chosen(self, tests: Tests) -> bool:
        """Whether the thresholds in a primary rule of these tests came about in different ways."""
        for test in tests:
            parts = ((part, cutoff) for cutoff in test.primary_cutoffs for part in cutoff.groups or (cutoff,))
            ways = {(part.criterion == "prespecified", cutoff.prespecified) for part, cutoff in parts}
            if len(ways) > 1:
                return True
        return False

    def in_full(self, row_set: RowSetResults) -> Tests:
        """The tests that get a paragraph each. The others share one."""
        return row_set.in_depth if len(self.report.reported) <= _MOST_SETS_IN_FULL else row_set.tests[:1]

    def further_cutoffs(self, test: Evaluation, row_set: RowSetResults) -> list[Cutoff]:
        """Those that the study lists after the primary rule."""
        is_listed = self.study.tests[row_set.tests.index(test)].cutoffs
        cutoffs = distinct_cutoffs(test) if is_listed else []
        return [each for each in cutoffs if not (each in test.primary_cutoffs or each.calls)]

    def costed(self, row_set: RowSetResults) -> list[tuple[Evaluation, Cutoff]]:
        """Each test with its cut-off of least expected cost or, if it has none, its primary one."""
        tests = row_set.in_depth
        best = (next((each for each in test.cutoffs if each.criterion == "cost"), test.primary) for test in tests)
        return [(test, cutoff) for test, cutoff in zip(tests, best, strict=True) if cutoff.cost]

    @property
    def developed(self) -> Tests:
        """With validation rows, the tests whose AUC in the development rows is a fair one."""
        tests = zip(self.row_set.in_depth, self.study.tests, strict=False)
        return tuple(test for test, asked in tests if self.study.validation and test.headline.auc and not asked.fitted)

    def subgroup(self, split: Subgroups, level: Evaluation) -> str:
        """`in the female subgroup`, `for age < 55`, `in the subgroup “North”`."""
        name = level.name
        if name.isalpha() and starts_common(name):
            return filled(self.words["in_subgroup"], {"value": lowered(name)})
        if name[:1].isalpha() and not formatting.is_code(name):
            return filled(self.words["in_named_subgroup"], {"value": formatting.quoted(name)})
        return filled(self.words["for_level"], {"grouping": lowered(split.label), "value": name})

    def subgroup_measures(self, test: Evaluation, split: Subgroups, row_set: RowSetResults) -> Iterator[str]:
        """The AUC; and the rates of the first test or of one with no AUC, unless its cut-off came from these rows."""
        if test.headline.auc:
            yield "auc"
        is_fair = (row_set.held_out or not test.is_chosen) and not test.primary.calls
        if is_fair and (test is row_set.tests[0] or not test.headline.auc):
            rates = {"positive": "sensitivity", "negative": "specificity"}
            yield from [rates[split.within]] if split.within else rates.values()

    @property
    def n_tested(self) -> int:
        return max(row_set.n_tested for row_set in self.report.reported)

    def pairs(self, row_set: RowSetResults) -> tuple[Comparison, ...]:
        """Every pair that the report shows. Of many tests, only those that the study asked to compare."""
        is_asked = self.study.compared_with or self.study.analysis.margin or self.study.analysis.margins
        return row_set.pairs if is_asked or not row_set.is_abridged else ()

    def has_rates(self, pair: Comparison, row_set: RowSetResults) -> bool:
        """Whether the differences at the cut-offs are reported."""
        if not (pair.sensitivity_difference and pair.specificity_difference):
            return False
        if self.study.analysis.margins or not pair.auc_difference:
            return True
        few = len(row_set.pairs) * len(self.report.reported) <= _MOST_PAIRS_IN_FULL
        return few and pair.sensitivity_p is not None and not pair.ruling_in

    @property
    def compared_between_sets(self) -> Tests:
        tests = self.in_full(self.row_set)
        return tuple(test for test in tests if any(pair.auc_difference for pair in test.set_comparisons))
