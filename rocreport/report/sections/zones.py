"""Ruling out, ruling in, and the grey zone between them."""

from collections.abc import Iterator
from dataclasses import replace

from rocreport.report import table
from rocreport.report.rules import arm_text, arms
from rocreport.report.sections.context import Section
from rocreport.report.table import Row, Table, row
from rocreport.results.evaluation import Evaluation


class ZonesSection(Section):
    @property
    def has_choice(self) -> bool:
        return not self.row_set.held_out and any(test.is_chosen for test in self.row_set.zoned)

    @table.of_each_test
    def counts(self, test: Evaluation) -> Iterator[Row]:
        if test.zones:
            for arm, zone in zip(arms(test), vars(test.zones).values(), strict=True):
                share = table.estimate(zone.share, "percent", counts=True)
                cells = row(zone=arm_text(self.words, arm), **table.head_counts(zone), share=share)
                after = table.measures(zone, "percent", "post_test_probability") if self._has_prevalence else {}
                yield cells | table.measures(zone, "ratio", "lr") | after

    @property
    def grey(self) -> Table:
        """Not printed: the text quotes it."""
        zones = (test.zones.grey for test in self.row_set.tests if test.zones)
        return self.tabulated(table.measures(zone, "percent", "share") for zone in zones)

    @table.of_section
    def decisions(self) -> Iterator[Row]:
        """The figures to believe: corrected, where they need it and can be."""
        for test in self.row_set.zoned:
            (rule_out, rule_in), cells = test.primary_cutoffs, row(test=test.label)
            for cutoff, rate, value in ((rule_out, "sensitivity", "npv"), (rule_in, "specificity", "ppv")):
                group, headline = str(cutoff.zone), test.headline_at(cutoff)
                cell = table.measure(headline, rate, "percent", counts=True)
                if headline.correction and cell.text:
                    cell = replace(cell, detail=self.words[headline.correction])
                cells |= row(group, **{rate: cell})
                if self._has_prevalence:
                    cells |= table.measures(cutoff, "percent", value, group=group, counts=True)
            yield cells

    @property
    def _has_prevalence(self) -> bool:
        return self.study.design != "case-control" or self.study.prevalence is not None
