"""The sets of rows that the report speaks of, and what every section starts from."""

from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass, replace
from decimal import Decimal
from functools import cached_property

from rocreport.report import table
from rocreport.report.figures.designs import DesignCharts
from rocreport.report.formatting import capital, quoted
from rocreport.report.terms import Words, filled
from rocreport.results.comparisons import Comparison, Omnibus
from rocreport.results.cutoffs import Cutoff
from rocreport.results.evaluation import Evaluation
from rocreport.results.participants import Participants
from rocreport.results.study import Caveat, CaveatCode, Results
from rocreport.stats.estimate import Estimate, Reason
from rocreport.study.model import StudySettings

MOST_IN_DEPTH = 6
Tests = tuple[Evaluation, ...]


@dataclass(frozen=True)
class RowSetResults:
    """The results in one set of rows. `suffix` ends the ids of its sections, tables and figures.

    `title` names the set, and `where` and `among` complete a sentence about it; each is empty where it would say
    nothing. `weighting` says how the curve and its cut-offs were weighted, if they were.
    `is_reported` marks the sets that answer the study's question.
    """

    tests: Tests
    pairs: tuple[Comparison, ...]
    omnibus: Omnibus | None
    words: Words
    weighting: str = ""
    suffix: str = ""
    title: str = ""
    where: str = ""
    held_out: bool = False
    is_reported: bool = True

    def of(self, tests: Iterable[Evaluation]) -> "RowSetResults":
        """Narrowed to the tests of one table or figure, so that the words of its caption are true of it."""
        return replace(self, tests=tuple(tests))

    @property
    def among(self) -> str:
        if having(self.tests, "has_sampling_weights"):
            return self.weighting
        lacks_some = any(test.counts.n_unverified or test.counts.n_excluded_unverified for test in self.tests)
        terms = ["among_verified"] if lacks_some else []
        if models := len({test.label for test in self.tests if test.is_cross_validated}):
            are_all = all(test.is_cross_validated for test in self.tests)
            terms.append("fitting" if are_all else "fitting_of_models" if models > 1 else "fitting_of_model")
        return "".join(f", {self.words[term]}" for term in terms)

    @property
    def basis(self) -> str:
        return self.where + self.among

    @property
    def curve_basis(self) -> str:
        """For what is read from the ROC curve, which is weighted wherever that is possible."""
        return self.where + (self.weighting or self.among)

    @property
    def in_depth(self) -> Tests:
        """The tests that get every figure and table of the report."""
        return self.tests[:1] if self.is_abridged else self.tests

    @property
    def is_abridged(self) -> bool:
        return len(self.tests) > MOST_IN_DEPTH

    @property
    def scored(self) -> Tests:
        """The tests that have a ROC curve."""
        return having(self.tests, "auc")

    @property
    def zoned(self) -> Tests:
        return having(self.tests, "zones")

    @property
    def varying(self) -> Tests:
        """The tests with a cut-off that is not the same for everyone."""
        return tuple(test for test in self.tests if any(cutoff.varies for cutoff in test.cutoffs))

    @property
    def cutoffs(self) -> list[Cutoff]:
        return [cutoff for test in self.tests for cutoff in test.cutoffs]

    @property
    def has_unverified(self) -> bool:
        """Whether the unverified matter."""
        return self.tests[0].design.verification_corrected is not None

    @property
    def has_chosen_cutoff(self) -> bool:
        return any(cutoff.chosen for cutoff in self.cutoffs)

    @property
    def is_chosen_here(self) -> bool:
        """Whether any test's primary rule was chosen from these rows."""
        return not self.held_out and any(test.is_chosen for test in self.tests)

    def is_optimistic(self, pair: Comparison) -> bool:
        """Whether a difference at the cut-offs rests on one that was chosen from these rows."""
        return not self.held_out and any(
            test.is_chosen for test in self.tests if test.name in (pair.first, pair.second)
        )

    @property
    def n_tested(self) -> int:
        """How many of the pairs have a P value."""
        return sum(pair.p is not None for pair in self.pairs)

    @property
    def reason_against_margins(self) -> Reason | None:
        """Why the study's margins got no verdict at all."""
        names = "non_inferior", "sensitivity_non_inferior", "specificity_non_inferior"
        if any(getattr(pair, name) is not None for pair in self.pairs for name in names):
            return None
        return next((pair.withheld[name] for pair in self.pairs for name in names if name in pair.withheld), None)

    def abridged(self, kept: str = "prespecified") -> Tests:
        """Every test. One that is not shown in depth keeps its primary rule and the cut-offs of one criterion."""
        others = (
            replace(
                test,
                cutoffs=tuple(each for each in test.cutoffs if each in test.primary_cutoffs or each.criterion == kept),
                subgroups=(),
            )
            for test in self.tests[len(self.in_depth) :]
        )
        return (*self.in_depth, *others)


@dataclass(frozen=True)
class Margin:
    """Non-inferiority in one measure. `margin` is in the units that `style` prints the difference in."""

    name: str
    is_shown: bool
    difference: Estimate
    margin: Decimal
    style: str
    unit: str = ""


def having(tests: Iterable[Evaluation], field: str) -> Tests:
    return tuple(test for test in tests if getattr(test, field))


@dataclass(frozen=True)
class ReportContext:
    results: Results
    words: Words

    @cached_property
    def row_sets(self) -> tuple[RowSetResults, ...]:
        """The development rows, then each held-out set."""
        results, words, validation = self.results, self.words, self.results.study.validation
        if not results.tests:  # a secondary analysis that is withheld
            return ()
        whole = self._row_set(results.tests, results.comparisons, results.omnibus)
        if validation is None:
            return (whole,)
        names = [(name, f"{words['validation_set']} {quoted(name)}") for name in validation.sets]
        held_out = []
        for index, (title, name) in enumerate(names or [(words["Validation"], words["validation"])]):
            pairs = [pair.validation_sets[index] if names else pair.validation for pair in results.comparisons]
            omnibus = results.omnibus and (results.omnibus.validation_sets or [results.omnibus.validation])[index]
            row_set = self._row_set(tuple(test.reported[index] for test in results.tests), filter(None, pairs), omnibus)
            suffix = f"-validation-{index + 1}" if index else "-validation"
            held_out.append(replace(row_set, suffix=suffix, title=title, where=self._in(name), held_out=True))
        where = self._in(words["development"])
        return replace(whole, title=capital(words["development"]), where=where, is_reported=False), *held_out

    @property
    def is_full(self) -> bool:
        return self.results.study.report.detail == "full"

    @property
    def gives_precision(self) -> bool:
        """Whether F1 and the precision-recall curve are printed."""
        return self.is_full or self.results.study.is_of_predictions

    def omits(self, section: str) -> bool:
        """By its id, in any set of rows."""
        return section.partition("-validation")[0] in self.results.study.report.omit

    @property
    def reported(self) -> tuple[RowSetResults, ...]:
        return self.row_sets[1:] or self.row_sets

    @property
    def verdicts(self) -> list[tuple[RowSetResults, Comparison]]:
        """The comparisons that answer the study's question: those it names or judges by a margin, and readers'."""
        return [
            (row_set, pair)
            for row_set in self.reported
            for pair in row_set.pairs
            if (self.results.readers and pair.n)
            or (
                self.results.study.compared_with
                and pair.auc_difference
                and (pair.p is not None or pair.likelihood_ratio)
            )
            or {pair.non_inferior, pair.sensitivity_non_inferior, pair.specificity_non_inferior} != {None}
        ]

    @cached_property
    def secondary(self) -> tuple["ReportContext", ...]:
        """Each secondary analysis, as if it were the main one."""
        return tuple(
            replace(self, results=replace(self.results, tests=each.tests, comparisons=each.comparisons, omnibus=None))
            for each in self.results.secondary
        )

    @cached_property
    def charts(self) -> DesignCharts:
        return DesignCharts(self.results, self.words)

    def measured(self, row_set: RowSetResults) -> Tests:
        """Each test with the cut-offs whose 2×2 measures are printed: by default, the primary and those asked for."""
        asked = zip(row_set.abridged(), self.results.study.tests, strict=True)
        return tuple(
            test if self.is_full or stated.cutoffs or stated.zones else replace(test, cutoffs=test.primary_cutoffs)
            for test, stated in asked
        )

    def drawn(self, tests: Sequence[Evaluation]) -> Tests:
        """These tests in each reported set of rows, with labels that tell the sets apart."""
        return tuple(
            replace(each, label=f"{each.label}, {each.name}" if tests[1:] else each.name)
            if test.validation_sets
            else each
            for test in tests
            for each in test.reported
        )

    def _in(self, name: str) -> str:
        return " " + filled(self.words["in_rows"], {"rows": name})

    def _row_set(self, tests: Tests, pairs: Iterable[Comparison], omnibus: Omnibus | None) -> RowSetResults:
        corrected, weighting = tests[0].design.verification_corrected, ""
        if self.results.weights:
            weighting = f", {self.words['sampling']}"
        elif corrected and not corrected.withheld:
            weighting = f", {self.words['verification']}"
        return RowSetResults(tests, tuple(pair for pair in pairs if pair.shown), omnibus, self.words, weighting)


@dataclass(frozen=True)
class Section:
    """Templates know their section as `s`. One that is about the whole study has the development rows as `row_set`."""

    report: ReportContext
    row_set: RowSetResults

    @property
    def words(self) -> Words:
        return self.report.words

    @property
    def study(self) -> StudySettings:
        return self.report.results.study

    @property
    def people(self) -> Participants | None:
        return self.report.results.participants

    @property
    def explored(self) -> Tests:
        """The tests whose primary rule came from a criterion, in whole or part."""
        return tuple(test for test in self.row_set.scored if not all(cutoff.typed for cutoff in test.primary_cutoffs))

    @property
    def settled_afterwards(self) -> Tests:
        """Those with a cut-off that the authors typed, and say that they had not prespecified."""
        return tuple(
            test for test in self.row_set.scored if any(each.typed and each.chosen for each in test.primary_cutoffs)
        )

    def caveats(self, code: str) -> list[Caveat]:
        return [caveat for caveat in self.report.results.caveats if caveat.code is CaveatCode(code)]

    def margins_of(self, pair: Comparison) -> list[Margin]:
        """The measures in which this pair was judged against a margin."""
        settings, words, found = self.study.analysis, self.words, []
        if pair.non_inferior is not None and pair.auc_difference and settings.margin:
            found.append(Margin(words["the_auc"], pair.non_inferior, pair.auc_difference, settings.margin, "share3"))
        for name in ("sensitivity", "specificity"):
            if (is_shown := getattr(pair, f"{name}_non_inferior")) is not None:
                difference, margin = getattr(pair, f"{name}_difference"), 100 * getattr(settings.margins, name)
                found.append(Margin(words[name], is_shown, difference, margin, "points", f" {words['points']}"))
        return found

    def label_of(self, name: str) -> str:
        return next(test.label for test in self.study.tests if test.name == name)

    def minus(self, pair: Comparison) -> str:
        return f"{self.label_of(pair.first)} {self.words['minus']} {self.label_of(pair.second)}"

    def tabulated(self, rows: Iterable[table.Row]) -> table.Table:
        return table.grouped(self.words, [("", list(rows))])

    def by_test(self, rows: Callable[[Evaluation], Iterable[table.Row]], tests: Tests | None = None) -> table.Table:
        """The rows of each of these tests, or else of every test in the set."""
        tests = self.row_set.tests if tests is None else tests
        return table.by_test(self.words, [(test, rows(test)) for test in tests])

    def verdict_of(self, pair: Comparison, name: str) -> table.Cell:
        return table.verdict(self.words, getattr(pair, name), pair.withheld.get(name))
