"""Ruling out, ruling in, and the grey zone between them."""

from collections.abc import Iterator
from dataclasses import replace
from functools import cached_property

from rocreport.report import table
from rocreport.report.rules import arm_text, arms
from rocreport.report.sections.context import Section
from rocreport.report.table import Row, Table, row
from rocreport.results.evaluation import Evaluation


class ZonesSection(Section):
    @property
    def has_choice(self) -> bool:
        return not self.row_set.held_out and any(test.is_chosen for test in self.row_set.zoned)

    @cached_property
    def counts(self) -> Table:
        def rows(test: Evaluation) -> Iterator[Row]:
            assert test.zones
            for arm, zone in zip(arms(test), vars(test.zones).values(), strict=True):
                yield (
                    row(zone=table.text(arm_text(self.words, arm)))
                    | row(**table.head_counts(zone))
                    | row(share=table.estimate(zone.share, "percent", counts=True))
                    | table.measures(zone, "ratio", "lr")
                    | (table.measures(zone, "percent", "post_test_probability") if self._has_prevalence else {})
                )

        return self.by_test(rows, self.row_set.zoned)

    @property
    def grey(self) -> Table:
        """Not printed: the text quotes it."""
        zones = (test.zones.grey for test in self.row_set.tests if test.zones)
        return self.tabulated(table.measures(zone, "percent", "share") for zone in zones)

    @cached_property
    def decisions(self) -> Table:
        """The figures to believe: corrected, where they need it and can be."""

        def cells(test: Evaluation) -> Row:
            found = row(test=table.text(test.label))
            for cutoff, rate, value in zip(
                test.primary_cutoffs, ("sensitivity", "specificity"), ("npv", "ppv"), strict=True
            ):
                group, headline = str(cutoff.zone), test.headline_at(cutoff)
                cell = table.measure(headline, rate, "percent", counts=True)
                if headline.correction and cell.text:
                    cell = replace(cell, detail=self.words[headline.correction])
                found |= row(group, **{rate: cell})
                if self._has_prevalence:
                    found |= table.measures(cutoff, "percent", value, group=group, counts=True)
            return found

        return self.tabulated(map(cells, self.row_set.zoned))

    @property
    def _has_prevalence(self) -> bool:
        return self.study.design != "case-control" or self.study.prevalence is not None
