"""The secondary analyses, beside the main one."""

from collections.abc import Iterator
from dataclasses import dataclass, replace
from functools import cached_property

from rocreport.report import formatting, table
from rocreport.report.figures.forest import Forest
from rocreport.report.rules import arms, rule_text
from rocreport.report.sections.context import RowSetResults, Section
from rocreport.report.table import Cell, Row, Table, row
from rocreport.results.evaluation import Evaluation, Headline
from rocreport.results.study import SecondaryResults
from rocreport.study.model import Secondary, State
from rocreport.study.secondary import state_of


@dataclass(frozen=True)
class Line:
    """One test in one analysis and one set of rows, with the figures to print."""

    name: str
    test: Evaluation
    figures: Headline
    is_main: bool = False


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
        return self.row_set.is_reported and any(
            test.is_chosen and not found.choose_again for found in self.report.results.secondary for test in found.tests
        )

    @cached_property
    def lines(self) -> list[tuple[str, list[Line]]]:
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
                lines = [Line(self.words["Main_analysis"], test, (main if is_apparent else test).headline, True)]
                lines += [Line(found.name, each, each.headline) for found, each in others]
                heading = f"{test.label}, {row_set.title}" if self.report.reported[1:] else test.label
                groups += [(heading, lines)] if others else []
        return groups

    @cached_property
    def forests(self) -> tuple[Forest, ...]:
        groups = [(heading, [(line.name, line.test, line.figures) for line in lines]) for heading, lines in self.lines]
        return self.report.charts.secondary_forests(groups) if groups else ()

    @cached_property
    def head_counts(self) -> Table:
        def cells(name: str, found: SecondaryResults | None) -> Row:
            people = found.participants if found else self.people
            assert people
            is_by_cluster = bool(found and found.observations)
            return row(
                analysis=table.text(f"{name} ({self.words['clusters']})" if is_by_cluster else name),
                flow_excluded=table.count(None if is_by_cluster else people.excluded),
                eligible=table.count(people.eligible),
                **self._by_state(people.positive, people.negative),
                inconclusive=table.count(people.indeterminate or None),
                unverified=table.count(people.unverified or None),
            )

        rows = (cells(found.name, found) for found in self.report.results.secondary)
        return self.tabulated([cells(self.words["Main_analysis"], None), *rows])

    @cached_property
    def accuracy(self) -> Table:
        shows_rules = any(entry.choose_again for entry in self.study.secondary)

        def cells(line: Line) -> Row:
            test, figures = line.test, line.figures
            found = row(
                analysis=Cell(line.name, number=False, strong=line.is_main),
                **self._by_state(test.counts.n_positive, test.counts.n_negative),
            )
            found |= table.measures(None if test.kind == "binary" else figures, "share", "auc")
            found |= row(cutoff_axis=table.text(self._rule(test) if shows_rules else ""))
            for column, cell in table.rates(figures, "percent").items():
                is_corrected = figures.correction and cell.text and not cell.detail
                found[column] = replace(cell, detail=self.words[str(figures.correction)]) if is_corrected else cell
            # An exclusion such as a stage cannot reach the unverified, who would swell the share.
            is_known = line.is_main or not test.design.verification_corrected
            return found | row(
                grey_zone=table.estimate(test.zones.grey.share if test.zones and is_known else None, "percent")
            )

        def heading(label: str, test: Evaluation) -> str:
            if shows_rules or test.kind == "binary":
                return label
            return f"{label}, {'' if test.zones else self.words['rule'] + ' '}{self._rule(test)}"

        return table.grouped(
            self.words, [(heading(label, lines[0].test), list(map(cells, lines))) for label, lines in self.lines]
        )

    @cached_property
    def differences(self) -> Table:
        def rows(row_set: RowSetResults) -> Iterator[Row]:
            for pair in row_set.pairs:
                if pair.auc_difference:
                    yield row(
                        comparison=table.text(self.minus(pair)),
                        n=table.count(pair.n),
                        auc_difference=table.measure(pair, "auc_difference", "share3"),
                        p=table.p_of(pair),
                        p_adjusted=table.p_value(pair.p_adjusted if row_set.pairs[1:] else None),
                    )

        groups = [
            (f"{found.name}, {row_set.title}" if row_sets[1:] else found.name, list(rows(row_set)))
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
