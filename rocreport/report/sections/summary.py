"""Page 1."""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import replace

from rocreport.report import first_page, formatting, table
from rocreport.report.figures.roc import RocOverlay
from rocreport.report.rules import arm_text, arms, head_count, rule_text
from rocreport.report.sections.context import RowSetResults, Section, Tests, having
from rocreport.report.sections.participants import by_state
from rocreport.report.table import BLANK, EMPTY, Cell, Column, Row, Table, row
from rocreport.results.comparisons import Comparison
from rocreport.results.cutoffs import Cutoff
from rocreport.results.evaluation import Evaluation
from rocreport.results.participants import Flow
from rocreport.results.study import SecondaryResults
from rocreport.stats.estimate import Estimate
from rocreport.study.model import Secondary

_MOST_SETS_IN_WORDS, _MOST_VERDICTS, _MOST_NAMED_SECONDARY = 2, 2, 2


class SummarySection(Section):
    @property
    def shown(self) -> Tests:
        """Each test in each reported set of rows."""
        return tuple(test for row_set in self.report.reported for test in row_set.tests)

    @property
    def sets_in_words(self) -> tuple[RowSetResults, ...]:
        """The sets of rows that get a sentence."""
        return self.report.reported if len(self.report.reported) <= _MOST_SETS_IN_WORDS else ()

    def across_sets(self, measure: str) -> list[float]:
        """The first test's headline figure in each reported set of rows that has one."""
        return _values((row_set.tests[0] for row_set in self.report.reported), measure)

    @property
    def secondary_findings(self) -> list[tuple[Secondary | None, list[SecondaryResults]]]:
        """Those of the main condition and unit together; then the first few others, each with its entry."""
        asked = zip(self.study.secondary, self.report.results.secondary, strict=True)
        analyses = [(entry, found) for entry, found in asked if found.tests]
        alike = [found for entry, found in analyses if not (entry.state or entry.per)]
        others = [(entry, [found]) for entry, found in analyses if entry.state or entry.per]
        return [(None, alike), *others[:_MOST_NAMED_SECONDARY]]

    def in_secondary(self, analyses: Sequence[SecondaryResults], measure: str) -> list[float]:
        """The first test's headline figure in these. Rates at a cut-off chosen from these rows would be too high."""
        tests = (test for found in analyses for test in found.tests if test.name == self.row_set.tests[0].name)
        reported = (rows for test in tests for rows in test.reported)
        is_always_fair = measure == "auc" or self.study.validation
        return _values((rows for rows in reported if is_always_fair or not rows.is_chosen), measure)

    @property
    def differently_tested(self) -> list[tuple[RowSetResults, Comparison]]:
        """The first few pairs whose figures stand side by side, and are of different people."""
        pairs = [(row_set, pair) for row_set in self.report.reported for pair in row_set.pairs if pair.shared]
        return pairs[:_MOST_VERDICTS]

    @property
    def leads_with_adjusted(self) -> bool:
        """Whether every curve is a matched study's adjusted one."""
        return bool(self.study.matched_on) and all(test.adjusted.adjustment for test in self.shown if test.headline.auc)

    @property
    def has_unverified(self) -> bool:
        return any(row_set.has_unverified for row_set in self.report.reported)

    @property
    def areas(self) -> list[float]:
        """The headline AUCs, where there is one set of rows to report."""
        return [] if self.report.reported[1:] else _values(self.shown, "auc")

    @property
    def chosen(self) -> Tests:
        return tuple(test for test in self.row_set.tests if test.is_chosen)

    @property
    def has_corrected_choice(self) -> bool:
        return any(test.headline.allows_for("optimism") for test in self.shown)

    @property
    def has_uncorrected_choice(self) -> bool:
        cutoffs = (cutoff for test in self.chosen if test.headline.sensitivity for cutoff in test.primary_cutoffs)
        return self.row_set.is_reported and any(each.chosen and not (each.corrected or each.calls) for each in cutoffs)

    @property
    def with_indeterminate(self) -> RowSetResults | None:
        """The set of rows whose section on accuracy counts the indeterminate results in."""
        row_sets = (*self.report.reported, self.row_set)
        return next((row_set for row_set in row_sets if having(row_set.tests, "n_indeterminate")), None)

    @property
    def has_predictive_values(self) -> bool:
        is_given = any(test.predictive.predictive_curves and test.primary.ppv for test in self.shown)
        return is_given and self.report.results.prevalence is not None and not self.has_unverified

    def prevalences(self, tests: Iterable[Evaluation]) -> str:
        """Those at which the predictive values hold, as one number or a range."""
        values = [test.primary.prevalence for test in tests if test.primary.prevalence is not None]
        return formatting.span(values, "percent") if values else ""

    @property
    def verdicts(self) -> list[tuple[RowSetResults, Comparison]]:
        """Of many, only the first."""
        found = self.report.verdicts
        return found if len(found) <= _MOST_VERDICTS else found[:1]

    @property
    def can_draw(self) -> bool:
        """Points alone would leave the square empty."""
        return any(test.headline.auc for test in self.shown)

    @property
    def has_cross(self) -> bool:
        return not self.can_draw and bool(self.cross(1))

    def curves(self, tests: int) -> int:
        """How many of the first tests are drawn as curves, over all the sets of rows."""
        return sum(test.headline.auc is not None for test in self._drawn(tests))

    def fit(
        self, title: str, byline: str, facts: Sequence[tuple[str, str]], answer: str, note: str, cautions: Sequence[str]
    ) -> first_page.PageFit:
        text = first_page.PageText(title, byline, facts, answer, note, cautions)
        chart = self._chart if self.can_draw else None
        tests, sets = len(self.row_set.tests), len(self.report.reported)
        return first_page.fit(self.study.report.paper, text, tests, sets, self.table, chart, self.cross)

    def cross(self, tests: int) -> Table:
        """The 2×2 table of each binary test among the first, with its predictive values."""
        row_sets = () if self.report.results.readers else self.report.reported
        groups = [
            (f"{test.label}, {row_set.title}" if row_sets[1:] else test.label, self._cross_rows(test, test.counts.flow))
            for row_set in row_sets
            for test in row_set.tests[:tests]
            if test.kind == "binary" and test.counts.flow
        ]
        named = [(label if self.shown[1:] else "", rows) for label, rows in groups]
        return table.with_blanks(table.grouped(self.words, named), EMPTY)

    def table(self, tests: int) -> Table:
        """Of the first tests. The figures to believe are in bold, and the counts stand under them."""
        row_sets = self.report.reported
        corrections = {test.headline_at(cutoff).correction for test in self.shown for cutoff in test.primary_cutoffs}
        has_rates = any(test.headline.sensitivity or test.headline.specificity for test in self.shown)
        shared = (corrections.pop() or "") if len(corrections) == 1 and has_rates else ""
        titles = [row_set.title if len(row_sets) > 1 else "" for row_set in row_sets]
        rows = [[list(self._rows(test, row_set, shared)) for test in row_set.tests[:tests]] for row_set in row_sets]
        groups: list[tuple[str, Iterable[Row]]] = []
        if self.row_set.zoned:
            for title, in_set in zip(titles, rows, strict=True):
                groups += [("" if index else title, of_test) for index, of_test in enumerate(in_set)]
        elif len(row_sets) == 1:
            groups.append(("", [only for (only,) in rows[0]]))
        else:
            for test, in_sets in zip(self.row_set.tests, zip(*rows, strict=True), strict=False):
                groups.append((test.label, map(_of_set, titles, [only for (only,) in in_sets])))
        filled = table.with_blanks(table.grouped(self.words, groups), EMPTY)
        return replace(filled, labels_beside=bool(self.row_set.zoned))

    def _rows(self, test: Evaluation, row_set: RowSetResults, shared_correction: str) -> Iterator[Row]:
        """One row, or one for each zone."""
        words, auc = self.words, test.headline.auc
        label = row(test=test.label)
        area = table.estimate(auc, "share") if auc else BLANK
        start = label | row(auc=replace(area, strong=True))
        if self.study.matched_on and having(self.shown, "adjusted_auc"):
            adjusted = table.estimate(test.adjusted.adjusted_auc, "share", test.withheld.get("adjusted_auc"))
            start = label | row(adjusted_auc=replace(adjusted, strong=True), pooled_auc=area)

        def rate(cutoff: Cutoff, name: str) -> Row:
            return {Column(name, shared_correction): self._rate(test, cutoff, name, shared_correction)}

        def result(text: str, cutoff: Cutoff | None = None) -> Row:
            return row(result=Cell(text, detail=self._origin(cutoff, row_set) if cutoff else "", number=False))

        if not test.zones:
            rule = row(rule=Cell(rule_text(test), detail=self._origin(test.primary, row_set)))
            if self.row_set.zoned:
                rule = result(arm_text(words, arms(test)[1]), test.primary) | row(share=BLANK)
            yield start | rule | rate(test.primary, "sensitivity") | rate(test.primary, "specificity")
            return
        (rule_out, rule_in), (out, grey, inside) = test.primary_cutoffs, (arm_text(words, arm) for arm in arms(test))
        shares = [row(share=self._share(zone.share)) for zone in vars(test.zones).values()]
        first = start | result(out, rule_out) | shares[0] | rate(rule_out, "sensitivity")
        yield first | {Column("specificity", shared_correction): BLANK} | self._predictive(rule_out, "npv", row_set)
        yield label | result(grey) | shares[1]
        last = label | result(inside, rule_in) | shares[2] | rate(rule_in, "specificity")
        yield last | self._predictive(rule_in, "ppv", row_set)

    def _cross_rows(self, test: Evaluation, flow: Flow) -> Iterator[Row]:
        total, zero = by_state(self.words["Total"], flow.positive, flow.negative), table.count(0)
        for term, arm in (("Positive", flow.positive), ("Negative", flow.negative)):
            cells = by_state(self.words[term], arm)
            cells |= {column: zero for column, cell in cells.items() if cell.blank and not total[column].blank}
            if estimate := test.primary.ppv if term == "Positive" else test.primary.npv:
                cells |= row(predictive_value=replace(table.estimate(estimate, "percent"), strong=True))
            yield cells
        yield total

    def _origin(self, cutoff: Cutoff, row_set: RowSetResults) -> str:
        if cutoff.prespecified:
            return self.words["prespecified"]
        # Held-out rows vouch for a cut-off only if it was chosen without them.
        is_unchecked = cutoff.typed or not row_set.held_out
        return self.words["exploratory"] if cutoff.chosen and is_unchecked and not cutoff.calls else ""

    def _rate(self, test: Evaluation, cutoff: Cutoff, name: str, shared_correction: str) -> Cell:
        words, headline = self.words, test.headline_at(cutoff)
        counts = formatting.fraction(getattr(cutoff.counted, name))
        if headline.allows_for("sampling"):
            counts = head_count(cutoff, name, words)
        if headline.correction and counts:
            counts = f"{counts} {words['complete_case' if headline.allows_for('verification') else 'sample']}"
        if headline.correction and getattr(headline, name) and not shared_correction:
            counts = "; ".join(filter(None, (words[headline.adjective], counts)))
        if bounds := getattr(cutoff.verification_bounds, name, None):
            return Cell(formatting.span((bounds.low, bounds.high), "percent"), detail=f"{words['bounds']}; {counts}")
        return replace(table.measure(headline, name, "percent"), detail=counts, strong=True)

    def _share(self, share: Estimate | None) -> Cell:
        return Cell(formatting.point(share, "percent"), detail=formatting.fraction(share))

    def _predictive(self, cutoff: Cutoff, name: str, row_set: RowSetResults) -> Row:
        """Left off page 1 at a cut-off chosen from these rows, since it is not corrected for that."""
        if (value := getattr(cutoff, name)) is None or (cutoff.chosen and not row_set.held_out):
            return {}
        detail = f"{self.words[name]} {formatting.fraction(value)}".strip()
        return row(predictive_value=replace(table.estimate(value, "percent"), detail=detail, strong=True))

    def _drawn(self, tests: int) -> Tests:
        drawn = self.report.drawn(self.row_set.tests[:tests])
        if not self.leads_with_adjusted:
            return drawn
        return tuple(
            replace(test, auc=test.adjusted.adjusted_auc, curve=replace(test.curve, roc=adjustment.line))
            if (adjustment := test.adjusted.adjustment)
            else test
            for test in drawn
        )

    def _chart(self, tests: int, width_mm: float) -> RocOverlay:
        return self.report.charts.roc_overlay(self._drawn(tests), width_mm)


def _values(tests: Iterable[Evaluation], measure: str) -> list[float]:
    return [estimate.value for test in tests if (estimate := getattr(test.headline, measure))]


def _of_set(title: str, cells: Row) -> Row:
    """Headed by a validation set, in place of the test."""
    return row(validation_set=title) | {column: cell for column, cell in cells.items() if column.term != "test"}
