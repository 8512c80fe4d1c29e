"""A secondary analysis: the main design, restricted to its rows, and each test's AUC and cut-offs there."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import Self

import numpy as np

from rocreport.analyses.comparisons.held_out import in_every_set
from rocreport.analyses.panel.coefficients import model_of
from rocreport.analyses.panel.fitting import FEWEST_TO_CROSS_VALIDATE, scored
from rocreport.analyses.participants.baseline import count_participants
from rocreport.analyses.participants.indeterminate import indeterminate_rate
from rocreport.core.design import Design
from rocreport.core.evaluate import evaluate, prepare
from rocreport.core.prepared import PreparedTest
from rocreport.core.refusals import rule_faults
from rocreport.core.resampled import Resampled, resample
from rocreport.core.rows import cases_and_controls, count_people
from rocreport.core.scorer import Scorer, StudyData
from rocreport.data.cohort import Cohort, Status, Truth
from rocreport.data.table import DataTable
from rocreport.results.evaluation import Evaluation
from rocreport.results.study import SecondaryResults
from rocreport.stats.estimate import Reason
from rocreport.study.index_tests import IndexTest
from rocreport.study.model import Secondary, StudySettings
from rocreport.study.secondary import secondary_study


@dataclass(frozen=True, eq=False)
class SecondaryAnalysis:
    """`data` has a row for each observation, as `by_row` has. With `per`, those of `design` are clusters."""

    entry: Secondary
    data: StudyData
    design: Design
    by_row: Design | None

    @classmethod
    def of(cls, main: Design, as_read: StudyData, index: int, table: DataTable) -> Self:
        """The analysis at this place. It has some of the main one's rows, which keep their scores unless it refits."""
        entry, cohort = as_read.study.secondary[index], as_read.cohort.secondary[index]
        study, kept = secondary_study(as_read.study, entry), cohort.ledger.kept_from(as_read.cohort.ledger)

        def inherited(test: IndexTest) -> Scorer:
            own = cohort.readings[test.name]
            return as_read.scorers[test.name].mapped(lambda whole: replace(own, value=whole.value[kept]))

        if entry.choose_again and _has_enough_to_choose(study, cohort):
            data = scored(study, cohort)
        else:
            data = StudyData(study, cohort, {test.name: inherited(test) for test in study.tests})
        by_row = main.restrict(data, entry.model_copy(update={"per": None}), table) if entry.per else None
        return cls(entry, data, main.restrict(data, entry, table), by_row)

    def prepare(self, main: Sequence[PreparedTest]) -> list[PreparedTest] | Reason:
        """Or why these rows cannot support the analysis. Choosing a cut-off needs more of them than applying one."""
        data = self.design.data
        if not np.isin([Truth.POSITIVE, Truth.NEGATIVE], data.cohort.truth).all():
            return Reason.ONE_STATE
        if not self.entry.choose_again:
            return prepare(self.design, main)
        can_choose = _has_enough_to_choose(data.study, data.cohort) and not any(rule_faults(data))
        return prepare(self.design) if can_choose else Reason.TOO_FEW

    def results(self, prepared: list[PreparedTest] | Reason) -> SecondaryResults:
        counted = SecondaryResults(
            name=self.entry.name,
            participants=count_participants(self.design),
            observations=count_participants(self.by_row) if self.by_row else None,
            choose_again=self.entry.choose_again,
        )
        if isinstance(prepared, Reason):
            return replace(counted, withheld=prepared)
        tests, comparisons, _ = in_every_set(prepared, tuple(map(self._evaluate, prepared)), self._evaluate)
        return replace(counted, tests=tests, comparisons=comparisons)

    def _evaluate(self, test: PreparedTest) -> Evaluation:
        """With resamples only where a cut-off is chosen again or the AUC's interval needs them."""
        is_choosing = not (test.inherited or test.row_set.held_out)
        is_resampled = is_choosing or test.study.analysis.auc_interval == "bootstrap"
        found = evaluate(test, resample(test) if is_resampled else Resampled())
        model = model_of(self.data.scorers[test.test.name], self.data.cohort) if is_choosing else None
        return replace(found, model=model, indeterminate_rate=indeterminate_rate(test))


def _has_enough_to_choose(study: StudySettings, cohort: Cohort) -> bool:
    """Whether the development rows have enough of each state for every test's cut-offs, and for every model's fit."""
    states = [cohort.development & state for state in cases_and_controls(cohort.truth)]
    for test in study.tests:
        usable = cohort.readings[test.name].status == Status.USABLE.value
        fewest = FEWEST_TO_CROSS_VALIDATE if test.model else 1
        if min(count_people(cohort, rows & usable) for rows in states) < fewest:
            return False
    return True
