"""What the web page's calculator may work from: the figures to believe at each cut-off that the report prints."""

import json
from dataclasses import dataclass
from functools import cached_property

from rocreport.analyses.decisions.predictive import believed_ratios
from rocreport.report.rules import distinct_cutoffs
from rocreport.report.sections.context import RowSetResults, Section
from rocreport.results.cutoffs import Cutoff
from rocreport.results.evaluation import Evaluation, Headline
from rocreport.stats.estimate import Estimate


@dataclass(frozen=True)
class CalculatorEntry:
    row_set: RowSetResults
    test: Evaluation
    cutoff: Cutoff
    headline: Headline

    @property
    def is_optimistic(self) -> bool:
        """Whether the cut-off was chosen from these rows, and the figures do not allow for that."""
        return self.cutoff.chosen and not self.row_set.held_out and self.headline.has_table_ratios

    @property
    def figures(self) -> str:
        """JSON for calculator.js. Each number is a string, since JSON has no infinity."""
        positive, negative = believed_ratios(self.headline)
        rates = {"sensitivity": self.headline.sensitivity, "specificity": self.headline.specificity}
        named = rates | {"positive": positive, "negative": negative}
        return json.dumps({name: _numbers(estimate) for name, estimate in named.items()}, separators=(",", ":"))


class CalculatorSection(Section):
    @cached_property
    def choices(self) -> list[CalculatorEntry]:
        """Those with a row among the tables of accuracy, or with corrected figures in the table of cut-offs.

        None for a comparator or matched controls, which give no predictive value, and none for a mean over readers.
        """
        if self.study.matched_on or self.study.has_comparator:
            return []
        found = (
            CalculatorEntry(row_set, test, cutoff, test.headline_at(cutoff))
            for row_set in self.report.reported
            for test, measured in zip(row_set.tests, self.report.measured(row_set), strict=True)
            if not test.design.readers
            for cutoff in distinct_cutoffs(test)
            if (cutoff in measured.cutoffs or cutoff.corrected) and not cutoff.calls
        )
        return [choice for choice in found if any(believed_ratios(choice.headline))]


def _numbers(estimate: Estimate | None) -> list[str]:
    """The value, then any limits. Twelve digits are the same on every machine."""
    numbers = (estimate.value, estimate.low, estimate.high) if estimate else ()
    return [f"{number:.12g}".replace("inf", "Infinity") for number in numbers if number is not None]
