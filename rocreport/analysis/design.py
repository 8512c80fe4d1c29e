"""What a study's design allows, settled once for all its tests."""

from collections.abc import Iterator
from dataclasses import dataclass, field, replace
from fractions import Fraction

import numpy as np

from rocreport.analysis.intervals import Intervals
from rocreport.analysis.rows import Verification
from rocreport.analysis.strata import count_excluded_unverified, verification_in
from rocreport.data.cohort import Cohort, Truth
from rocreport.stats.arrays import Mask
from rocreport.stats.estimate import Reason
from rocreport.stats.roc.criteria import Utilities
from rocreport.stats.weighting import real_sum
from rocreport.study.model import StudySettings


@dataclass(frozen=True)
class RowSet:
    """Some of the cohort's rows. `name` is empty but for one of several validation sets.

    `prevalence` is the stated one, or else that of these rows where it can be estimated.
    """

    mask: Mask
    verification: Verification | None
    prevalence: Fraction | None
    held_out: bool = False
    name: str = ""


@dataclass(frozen=True)
class Design:
    """`prevalence_for_curve` is `prevalence` or, where verification cannot be corrected for, that of the verified.

    `held_out` has all the validation rows together, if there are any, and then each named set of them.
    `n_excluded_unverified` are left out with a result and no state, if they could matter.
    """

    study: StudySettings
    intervals: Intervals
    prevalence_for_curve: Fraction | None
    utilities: Utilities | None
    development: RowSet
    held_out: tuple[RowSet, ...]
    n_excluded_unverified: int = 0
    _parts: dict[bytes, Verification | None] = field(default_factory=dict, init=False, compare=False)

    @property
    def prevalence(self) -> Fraction | None:
        """The one that costs and the choice of a cut-off rest on."""
        return self.development.prevalence

    @property
    def reason_against_prevalence(self) -> Reason | None:
        """Why nothing that depends on the prevalence can be given."""
        if self.prevalence_for_curve is not None:
            return None
        return Reason.MATCHED if self.study.matched_on else Reason.PREVALENCE_UNKNOWN

    @property
    def reason_against_verdict(self) -> Reason | None:
        """Why no goal or margin can be judged by these figures."""
        is_biased = self.n_excluded_unverified and self.study.unverified != "chance"
        return Reason.EXCLUDED_UNVERIFIED if is_biased else None

    def allowing_for(self, fitting: float) -> "Design":
        """With this share added to every variance, for a model that was fitted to the rows."""
        return (
            self
            if fitting == self.intervals.fitting
            else replace(self, intervals=replace(self.intervals, fitting=fitting))
        )

    def verification_within(self, cohort: Cohort, kept: Mask) -> Verification | None:
        """The weights of these rows alone. Every test asks for the same rows, so they are worked out once."""
        if (key := np.packbits(kept).tobytes()) not in self._parts:
            self._parts[key] = verification_in(self.study, cohort, kept)
        return self._parts[key]

    @property
    def stated_prevalence(self) -> float | None:
        return None if self.study.prevalence is None else float(self.study.prevalence)


def design_of(study: StudySettings, cohort: Cohort) -> Design:
    if study.matched_on:
        # Matched controls are no population's, so no prevalence gives their figures a meaning in one.
        study = study.model_copy(update={"prevalence": None})
    has_people, is_clustered = study.state is not None, study.dataset.cluster is not None
    intervals = Intervals(study.analysis, is_clustered, None if has_people else Reason.CURVE_POINTS)

    def row_set(name: str, mask: Mask, held_out: bool) -> RowSet:
        verification, prevalence = verification_in(study, cohort, mask), _plain_prevalence(study, cohort, mask)
        if verification and prevalence and study.prevalence is None:
            prevalence = verification.prevalence
        return RowSet(mask, verification, prevalence, held_out, name)

    development, *held_out = (row_set(*rows, index > 0) for index, rows in enumerate(sets_of_rows(study, cohort)))
    for_curve = development.prevalence or _plain_prevalence(study, cohort, development.mask)
    is_by_chance = study.unverified == "chance" and bool((cohort.truth == Truth.UNVERIFIED.value).any())
    allows_for_unverified = is_by_chance or any(rows.verification for rows in (development, *held_out))
    excluded = count_excluded_unverified(study, cohort, allows_for_unverified)
    return Design(study, intervals, for_curve, _utilities(study), development, tuple(held_out), excluded)


def _plain_prevalence(study: StudySettings, cohort: Cohort, rows: Mask) -> Fraction | None:
    """The stated one, or that among the verified of a cohort that has both states."""
    if study.prevalence is not None:
        return Fraction(study.prevalence)
    if study.state is None or study.design == "case-control" or study.has_comparator:
        return None
    amount = rows * cohort.count * (cohort.sampling.weight if cohort.sampling else 1.0)
    ill, well = (Fraction(real_sum(amount[cohort.truth == state.value])) for state in (Truth.POSITIVE, Truth.NEGATIVE))
    return ill / (ill + well) if ill and well else None


def sets_of_rows(study: StudySettings, cohort: Cohort) -> Iterator[tuple[str, Mask]]:
    """The development rows; then all the held-out rows, if there are any; then each named set of them."""
    if study.validation is None or cohort.validation_set is None:
        yield "", np.ones(len(cohort.truth), dtype=np.bool_)
        return
    yield from (("", cohort.validation_set == 0), ("", cohort.validation_set > 0))
    for number, name in enumerate(study.validation.sets, 1):
        yield name, cohort.validation_set == number


def _utilities(study: StudySettings) -> Utilities | None:
    if (outcomes := study.outcomes) is None:
        return None
    amounts = outcomes.true_positive, outcomes.false_negative, outcomes.false_positive, outcomes.true_negative
    return Utilities(*(-study.cost_sign * Fraction(amount) for amount in amounts))
