"""The 2×2 tables and their measures."""

from collections.abc import Callable, Iterable, Iterator
from dataclasses import replace
from functools import cached_property

from rocreport.report import formatting, table
from rocreport.report.formatting import capital
from rocreport.report.rules import arm_text, arms, distinct_cutoffs, interval_text, rule_text, with_rule
from rocreport.report.sections.context import Section, Tests, having
from rocreport.report.sections.cutoffs import cell_counts
from rocreport.report.sections.goals import goal_wording
from rocreport.report.sections.participants import by_state
from rocreport.report.table import Cell, Column, Row, Table, row
from rocreport.results.cutoffs import Cutoff
from rocreport.results.evaluation import Evaluation
from rocreport.stats.estimate import Reason

RowsOf = Callable[[Cutoff], Iterable[Row]]


class AccuracySection(Section):
    @property
    def id(self) -> str:
        return self.row_set.suffix.removeprefix("-") or "accuracy"

    @property
    def with_predictive_curves(self) -> Tests:
        is_wanted = self.row_set.is_reported and self.report.is_full
        return having(having(self.row_set.in_depth, "predictive_curves"), "predictive_values") if is_wanted else ()

    @property
    def with_predictive_values(self) -> Tests:
        tests = self.row_set.tests if self.study.analysis.prevalences else self.row_set.in_depth
        return having(tests, "predictive_values") if self.row_set.is_reported else ()

    @property
    def with_nomogram(self) -> Tests:
        is_wanted = self.row_set.is_reported and (self.report.is_full or self.study.analysis.nomogram)
        return having(self.row_set.in_depth, "post_test") if is_wanted else ()

    @property
    def corrections(self) -> list[str]:
        """The terms for what the tabulated predictive values were corrected for, with "" if some were not."""
        return list(dict.fromkeys(test.headline.correction or "" for test in self.with_predictive_values))

    @cached_property
    def prevalences(self) -> Table:
        """The predictive values of each primary rule, with a column for each prevalence."""

        def rows(test: Evaluation) -> Iterator[Row]:
            for name in ("ppv", "npv"):
                cells = row(measure=self.words[name])
                for at in test.predictive.predictive_values:
                    column = Column(repr(at.prevalence), "at_prevalence", formatting.stated_percent(at.prevalence))
                    cells[column] = table.measure(at, name, "percent")
                yield cells

        return self.by_test(rows, self.with_predictive_values)

    @property
    def has_missing(self) -> bool:
        return bool(having(self.row_set.in_depth, "n_missing"))

    @property
    def has_secondary_cutoffs(self) -> bool:
        return len(self.rates) > len(self.row_set.tests)

    @property
    def n_primary(self) -> int:
        """How many cut-offs the primary rules have between them."""
        return sum(len(test.primary_cutoffs) for test in self.row_set.tests)

    @property
    def has_uncorrected_choice(self) -> bool:
        cutoffs = (cutoff for test in self.with_predictive_values for cutoff in test.primary_cutoffs)
        return not self.row_set.held_out and any(cutoff.chosen and not cutoff.corrected for cutoff in cutoffs)

    def leaves_scales(self, tests: Tests) -> bool:
        return not all(all(panel.lines) for panel in self.report.charts.nomograms(tests).panels)

    @property
    def corrected_rates(self) -> Table:
        """Not printed: the text quotes it."""
        return self._by_cutoff(lambda cutoff: [table.rates(cutoff.verification_corrected)])

    @property
    def has_criterion(self) -> bool:
        return not all(cutoff.typed for cutoff in self.row_set.cutoffs)

    @property
    def intervals_withheld(self) -> Reason | None:
        return next(filter(None, (test.withheld.get("intervals") for test in self.row_set.tests)), None)

    @cached_property
    def cross(self) -> Table:
        words, groups = self.words, []
        for test in self.row_set.in_depth:
            if flow := test.counts.flow:
                shown = arms(test)[::-1]
                parts = {arm_text(words, arm) if test.zones else words[capital(arm.term)]: arm.counts for arm in shown}
                parts |= {words["Indeterminate"]: flow.indeterminate} if flow.indeterminate.total else {}
                body = [by_state(label, counts) for label, counts in parts.items()]
                heading = test.label if test.zones else with_rule(words, test, test.primary)
                groups.append((heading, [*body, by_state(words["Total"], *parts.values())]))
        return table.with_zeros(table.grouped(words, groups))

    @cached_property
    def rates(self) -> Table:
        """With the four cells, in a report that has no cross-table of each test."""

        def rows(cutoff: Cutoff) -> Iterator[Row]:
            if self.row_set.is_abridged:
                yield cell_counts(cutoff) | table.rates(cutoff, counts=False)
            elif self.study.has_comparator or self.row_set.has_unverified:
                yield table.rates(cutoff)
            elif self._has_ratios_with_rates:
                yield table.rates(cutoff) | _ratios(cutoff)
            else:
                false_positives = table.measures(cutoff, "percent", "false_positive_rate")
                yield table.rates(cutoff) | false_positives | table.measures(cutoff, "share", "youden")

        return self._by_cutoff(rows)

    @property
    def hides_groups(self) -> bool:
        return any("by_group" in cutoff.withheld for cutoff in self.row_set.cutoffs)

    @cached_property
    def groups(self) -> Table:
        """Each group of a rule by group, at its own cut-off."""

        def rows(test: Evaluation, cutoff: Cutoff) -> Iterator[Row]:
            for name, own in zip(formatting.group_names(cutoff), cutoff.by_group, strict=False):
                corrected = table.rates(own.verification_corrected, group="verification", counts=False)
                yield row(group=name, rule=rule_text(test, own)) | table.rates(own) | corrected

        cutoffs = [(test, cutoff) for test in self.row_set.abridged() for cutoff in distinct_cutoffs(test)]
        return table.by_test(self.words, [(test, rows(test, cutoff)) for test, cutoff in cutoffs])

    @cached_property
    def by_prevalence(self) -> Table:
        """The measures that depend on the prevalence: predictive values, or else overall agreement and kappa."""
        counts = not self.row_set.is_abridged

        def rows(cutoff: Cutoff) -> Iterator[Row]:
            overall = table.measures(cutoff, "percent", "accuracy", counts=counts)
            if self.study.has_comparator:
                yield overall | table.measures(cutoff, "share", "kappa")
            elif cutoff.ppv or cutoff.npv or cutoff.accuracy:
                predictive = table.measures(cutoff, "percent", "ppv", "npv", counts=counts)
                f1 = table.measures(cutoff, "share", "f1") if cutoff.f1 and self.report.gives_precision else {}
                yield row(prevalence=table.number(cutoff.prevalence, "percent")) | predictive | overall | f1

        return self._by_cutoff(rows)

    @cached_property
    def ratios(self) -> Table:
        """Empty where the unverified matter: the table of corrected figures has the ratios then."""
        if self.study.has_comparator or self.row_set.has_unverified or self._has_ratios_with_rates:
            return self.tabulated([])
        return self._by_cutoff(lambda cutoff: [_ratios(cutoff)])

    @cached_property
    def indeterminate(self) -> Table:
        def rows(cutoff: Cutoff) -> Iterator[Row]:
            for way in ("as_positive", "as_negative", "as_errors") if cutoff.indeterminate else ():
                yield row(counted_as=capital(self.words[way])) | table.rates(getattr(cutoff.indeterminate, way))

        return self._grouped_by_cutoff(rows)

    @cached_property
    def verification(self) -> Table:
        styles = dict.fromkeys(("sensitivity", "specificity"), "percent")
        styles |= {"lr_positive": "ratio", "lr_negative": "ratio", "prevalence": "percent"}

        def rows(cutoff: Cutoff) -> Iterator[Row]:
            corrected = cutoff.verification_corrected
            for name, style in styles.items():
                if getattr(corrected, name, None):
                    plain = Cell("" if name == "prevalence" else table.measure(cutoff, name, style).text)
                    cell = table.measure(corrected, name, style)
                    yield row(measure=capital(self.words[name]), complete_case=plain, verification=cell)

        return self._grouped_by_cutoff(rows)

    @table.of_each_test
    def intervals(self, test: Evaluation) -> Iterator[Row]:
        for interval in test.by_interval.intervals:
            ratio, after = table.estimate(interval.lr, "ratio"), interval.post_test_probability
            counts = row(result=interval_text(test, interval), **table.head_counts(interval))
            yield counts | row(lr=ratio, post_test_probability=table.estimate(after, "percent"))

    @table.of_each_test
    def goals(self, test: Evaluation) -> Iterator[Row]:
        for goal in test.goals if self.row_set.is_reported else ():
            term, minimum, style = goal_wording(test, goal)
            cell = table.estimate(goal.estimate, style)
            if goal.estimate and goal.met is False:
                # Rounded, a limit that fell just short would seem to have reached the goal.
                low = formatting.lower_limit(goal.estimate, style, goal.minimum)
                cell = replace(cell, detail=f"{self.words['lower_limit']} {low}")
            met = table.verdict(self.words, goal.met, goal.withheld)
            yield row(measure=capital(self.words[term]), goal=Cell(minimum), estimate=cell, met=met)

    @property
    def _has_ratios_with_rates(self) -> bool:
        return not (self.report.is_full or self.row_set.is_abridged)

    @cached_property
    def _listed(self) -> list[tuple[Evaluation, list[Cutoff]]]:
        return [(test, distinct_cutoffs(test)) for test in self.report.measured(self.row_set)]

    def _grouped_by_cutoff(self, rows: RowsOf) -> Table:
        """For tables with several rows to a cut-off, which is named once, above them."""
        found = [(test, cutoff, own) for test, listed in self._listed for cutoff in listed if (own := [*rows(cutoff)])]
        groups = [(with_rule(self.words, test, cutoff), own) for test, cutoff, own in found]
        return replace(table.grouped(self.words, groups), tests=tuple(test for test, *_ in found))

    def _by_cutoff(self, rows: RowsOf) -> Table:
        """The rows of each distinct cut-off, with the primary one in bold where a test has several."""
        several = any(listed[1:] for _, listed in self._listed)

        def of_test(test: Evaluation, listed: list[Cutoff]) -> Iterator[Row]:
            for cutoff in listed:
                rule = Cell(rule_text(test, cutoff), number=False, strong=several and cutoff in test.primary_cutoffs)
                yield from (row(rule=rule) | cells for cells in rows(cutoff))

        return table.by_test(self.words, [(test, of_test(test, listed)) for test, listed in self._listed])


def _ratios(cutoff: Cutoff) -> Row:
    return table.measures(cutoff, "ratio", "lr_positive", "lr_negative", "dor")
