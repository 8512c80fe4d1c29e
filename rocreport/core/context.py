"""What all the tests of one analysis share: the design, the sets of rows, the prevalence and the costs."""

from dataclasses import dataclass
from fractions import Fraction
from typing import Self

from rocreport.core.design import Design, SamplePrevalence
from rocreport.data.cohort import Cohort
from rocreport.stats.arrays import Mask
from rocreport.stats.estimate import Reason
from rocreport.stats.roc.criteria import Utilities
from rocreport.study.model import StudySettings


@dataclass(frozen=True, eq=False)
class RowSet:
    """Some of the cohort's rows. `name` is empty but for one of several validation sets.

    `prevalence` is the stated one, or else that of these rows where it can be estimated.
    """

    mask: Mask
    prevalence: SamplePrevalence
    held_out: bool
    name: str


@dataclass(frozen=True, eq=False)
class StudyContext:
    """`held_out` has all the validation rows together, if there are any, and then each named set of them."""

    study: StudySettings
    design: Design
    utilities: Utilities | None
    development: RowSet
    held_out: tuple[RowSet, ...]

    @classmethod
    def of(cls, design: Design) -> Self:
        study = design.data.study
        if study.matched_on:
            # Matched controls are no population's, so no prevalence gives their figures a meaning in one.
            study = study.model_copy(update={"prevalence": None})

        def prevalence(rows: Mask) -> SamplePrevalence:
            if study.prevalence is not None:
                return SamplePrevalence(Fraction(study.prevalence), Fraction(study.prevalence))
            if study.design == "case-control" or study.has_comparator:
                return SamplePrevalence(None, None)
            return design.prevalence(rows)

        sets = enumerate(design.data.sets_of_rows)
        development, *held_out = (RowSet(rows, prevalence(rows), index > 0, name) for index, (name, rows) in sets)
        return cls(study, design, _utilities(study), development, tuple(held_out))

    @property
    def cohort(self) -> Cohort:
        return self.design.data.cohort

    @property
    def prevalence(self) -> Fraction | None:
        """The one that costs and the choice of a cut-off rest on."""
        return self.development.prevalence.estimated

    @property
    def prevalence_for_curve(self) -> Fraction | None:
        """`prevalence` or, where the design withholds that, the share of cases in the curve's own rows."""
        return self.prevalence or self.development.prevalence.observed

    @property
    def stated_prevalence(self) -> float | None:
        return None if self.study.prevalence is None else float(self.study.prevalence)

    @property
    def reason_against_prevalence(self) -> Reason | None:
        """Why nothing that depends on the prevalence can be given."""
        if self.prevalence_for_curve is not None:
            return None
        return Reason.MATCHED if self.study.matched_on else Reason.PREVALENCE_UNKNOWN


def _utilities(study: StudySettings) -> Utilities | None:
    if (outcomes := study.outcomes) is None:
        return None
    amounts = outcomes.true_positive, outcomes.false_negative, outcomes.false_positive, outcomes.true_negative
    return Utilities(*(-study.cost_sign * Fraction(amount) for amount in amounts))
