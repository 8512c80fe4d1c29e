"""The secondary analyses, beside the main one."""

from collections.abc import Iterator
from dataclasses import replace
from functools import cached_property

from rocreport.report import formatting, table
from rocreport.report.figures.catalogue import AnalysisLine
from rocreport.report.figures.forest import Forest
from rocreport.report.rules import arms, rule_text
from rocreport.report.sections.context import RowSetResults, Section
from rocreport.report.table import Cell, Row, Table, row
from rocreport.results.evaluation import Evaluation
from rocreport.results.study import SecondaryResults
from rocreport.study.model import Secondary, State
from rocreport.study.secondary import state_of


class SecondarySection(Section):
    @property
    def analyses(self) -> list[tuple[Secondary, SecondaryResults, tuple[RowSetResults, ...]]]:
        """What the study asked for, what was found, and its reported sets of rows."""
        row_sets = (report.reported for report in self.report.secondary)
        return list(zip(self.study.secondary, self.report.results.secondary, row_sets, strict=True))

    def state_of(self, entry: Secondary) -> State | None:
        return state_of(self.study, entry)

    @property
    def inherits_choice(self) -> bool:
        """Whether a cut-off that was chosen in the main analysis is judged in some of the same rows."""
        inheriting = (found for found in self.report.results.secondary if not found.choose_again)
        return self.row_set.is_reported and any(test.is_chosen for found in inheriting for test in found.tests)

    @cached_property
    def lines(self) -> list[tuple[str, list[AnalysisLine]]]:
        """For each test in each reported set of rows: a heading, and its line in each analysis."""
        groups = []
        for place, row_set in enumerate(self.report.reported):
            for test, stated in zip(row_set.tests, self.study.tests, strict=True):
                others = [
                    (found, row_sets[place].tests[index])
                    for _, found, row_sets in self.analyses
                    for index, each in enumerate(found.tests)
                    if each.name == stated.name
                ]
                # Beside figures that cannot be corrected for the choice, the corrected ones would look worse.
                is_apparent = any(not found.choose_again for found, _ in others)
                main = replace(test, cutoffs=tuple(replace(each, corrected=None) for each in test.cutoffs))
                figures = (main if is_apparent else test).headline
                lines = [AnalysisLine(self.words["Main_analysis"], test, figures, is_main=True)]
                lines += [AnalysisLine(found.name, each, each.headline) for found, each in others]
                heading = f"{test.label}, {row_set.title}" if self.report.reported[1:] else test.label
                groups += [(heading, lines)] if others else []
        return groups

    @cached_property
    def forests(self) -> tuple[Forest, ...]:
        return self.report.charts.secondary_forests(self.lines) if self.lines else ()

    @table.of_section
    def head_counts(self) -> Iterator[Row]:
        analyses = [(self.words["Main_analysis"], self.people, False)] if self.people else []
        analyses += [(each.name, each.participants, bool(each.observations)) for each in self.report.results.secondary]
        for name, people, is_by_cluster in analyses:
            yield row(
                analysis=f"{name} ({self.words['clusters']})" if is_by_cluster else name,
                flow_excluded=table.count(None if is_by_cluster else people.excluded),
                eligible=table.count(people.eligible),
                **self._by_state(people.positive, people.negative),
                inconclusive=table.count(people.indeterminate or None),
                unverified=table.count(people.unverified or None),
            )

    @cached_property
    def accuracy(self) -> Table:
        shows_rules = any(entry.choose_again for entry in self.study.secondary)

        def cells(line: AnalysisLine) -> Row:
            test, figures, name = line.test, line.figures, Cell(line.name, number=False, strong=line.is_main)
            found = row(analysis=name, **self._by_state(test.counts.n_positive, test.counts.n_negative))
            found |= table.measures(None if test.kind == "binary" else figures, "share", "auc")
            found |= row(cutoff_axis=self._rule(test) if shows_rules else "")
            for column, cell in table.rates(figures, "percent").items():
                is_corrected = figures.correction and cell.text and not cell.detail
                found[column] = replace(cell, detail=self.words[str(figures.correction)]) if is_corrected else cell
            # An exclusion such as a stage cannot reach the unverified, who would swell the share.
            is_known = line.is_main or not test.design.verification_corrected
            grey = test.zones.grey.share if test.zones and is_known else None
            return found | row(grey_zone=table.estimate(grey, "percent"))

        def heading(label: str, test: Evaluation) -> str:
            if shows_rules or test.kind == "binary":
                return label
            return f"{label}, {'' if test.zones else self.words['rule'] + ' '}{self._rule(test)}"

        groups = [(heading(label, lines[0].test), map(cells, lines)) for label, lines in self.lines]
        return table.grouped(self.words, groups)

    @cached_property
    def differences(self) -> Table:
        def rows(row_set: RowSetResults) -> Iterator[Row]:
            for pair in row_set.pairs:
                if pair.auc_difference:
                    cells = row(comparison=self.minus(pair), n=table.count(pair.n))
                    adjusted = table.p_value(pair.p_adjusted if row_set.pairs[1:] else None)
                    cells |= table.measures(pair, "share3", "auc_difference")
                    yield cells | row(p=table.p_of(pair), p_adjusted=adjusted)

        groups = [
            (f"{found.name}, {row_set.title}" if row_sets[1:] else found.name, rows(row_set))
            for _, found, row_sets in self.analyses
            for row_set in row_sets
        ]
        return table.grouped(self.words, groups)

    def _by_state(self, positive: int | None, negative: int | None) -> dict[str, Cell]:
        """The headings name the condition only if every analysis has the same one."""
        prefix = "any_" if any(entry.state for entry in self.study.secondary) else ""
        return {f"{prefix}present": table.count(positive), f"{prefix}absent": table.count(negative)}

    def _rule(self, test: Evaluation) -> str:
        if not test.zones:
            return rule_text(test)
        return formatting.listed(f"{self.words[arm.term]} {arm.rule}" for arm in arms(test) if arm.rule)
