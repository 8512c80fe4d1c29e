"""Who took part, and where each of them was counted."""

from collections.abc import Mapping
from dataclasses import dataclass, field

from rocreport.results import OPTIONAL, Block
from rocreport.stats.estimate import Estimate, Reason


@dataclass(frozen=True)
class StateCounts:
    """People by what the reference standard said."""

    positive: int
    negative: int
    indeterminate: int
    unverified: int

    @property
    def total(self) -> int:
        return self.positive + self.negative + self.indeterminate + self.unverified


@dataclass(frozen=True)
class ValidationSet(StateCounts):
    name: str


@dataclass(frozen=True)
class Departure:
    reason: str
    count: int


@dataclass(frozen=True)
class Clusters:
    """`design_effect` is that of the AUC, or of sensitivity for a binary test; None for the whole cohort.

    `with_several` hold more than one observation, and `with_both` hold observations of both states.
    """

    count: int
    with_positive: int
    with_negative: int
    with_several: int
    with_both: int
    design_effect: float | None = None


@dataclass(frozen=True)
class Participants:
    """screened = screened out + total; total = excluded + eligible; eligible = the sum of the four states.

    `outside` counts the rows of the file that `dataset.where` left out. They are in none of the other counts.
    """

    outside: int
    screened: int
    screened_out: tuple[Departure, ...]
    total: int
    excluded: int
    exclusions: tuple[Departure, ...]
    eligible: int
    positive: int
    negative: int
    indeterminate: int
    unverified: int
    development: StateCounts | None
    validation: StateCounts | None
    validation_sets: tuple[ValidationSet, ...]
    clusters: Clusters | None


@dataclass(frozen=True)
class Flow:
    """Eligible participants by one test's result at its primary cut-off, each by state."""

    missing: StateCounts
    negative: StateCounts
    positive: StateCounts
    indeterminate: StateCounts

    @property
    def total(self) -> int:
        return self.missing.total + self.negative.total + self.positive.total + self.indeterminate.total


@dataclass(frozen=True)
class GroupSummary:
    """One column in one group: quartiles of a numeric column, or else a count for each label.

    `n` have a value. The median is None below `report.min_cell` people, and the quartiles unless each half has as many.
    The mean and SD are given on request, where they would not reveal those of a smaller group.
    """

    n: int
    missing: int
    median: float | None = None
    lower_quartile: float | None = None
    upper_quartile: float | None = None
    counts: tuple[int, ...] = ()
    mean: float | None = None
    sd: float | None = None


@dataclass(frozen=True)
class CharacteristicSummary:
    """`labels` is empty for a numeric column. `overall` is everyone eligible, whatever their state.

    With validation rows, `by_set` has the development rows and then each held-out set. The standardised
    differences are absolute: between the two states, and between the development rows and each held-out set.
    """

    label: str
    unit: str
    labels: tuple[str, ...]
    positive: GroupSummary
    negative: GroupSummary
    overall: GroupSummary
    by_set: tuple[GroupSummary, ...] = ()
    standardised_difference: float | None = None
    set_differences: tuple[float | None, ...] = ()


@dataclass(frozen=True)
class Baseline:
    """`stard` goes by key: `severity`, `other_diagnoses`, `interval`, `adverse_events`."""

    characteristics: tuple[CharacteristicSummary, ...]
    stard: Mapping[str, CharacteristicSummary]


@dataclass(frozen=True, kw_only=True)
class HeadCounts(Block):
    """`n_positive` and `n_negative` have both a usable result and a state. All are None for curve points."""

    n_positive: int | None = None
    n_negative: int | None = None
    n_missing: int | None = None
    n_indeterminate: int | None = None
    n_unverified: int | None = None
    # Those who had a result and no reference standard, and whom the study leaves out; 0 unless they could matter.
    n_excluded_unverified: int = field(default=0, metadata=OPTIONAL)
    flow: Flow | None = None


@dataclass(frozen=True)
class IndeterminateRate:
    """The share of those tested who had an indeterminate result: of all, and by state. `p` compares the two states."""

    overall: Estimate | None
    positive: Estimate | None
    negative: Estimate | None
    p: float | None
    withheld: Mapping[str, Reason]
