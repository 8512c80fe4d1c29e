"""A sample of scores and states, and its empirical ROC curve: the counts at every distinct score."""

from dataclasses import dataclass

import numpy as np

from rocreport.stats.arrays import Floats, Ints, Mask


@dataclass(frozen=True)
class Sample:
    """The participants who have both a test result and a reference standard.

    Attributes
    ----------
    score
        Each row's result, turned so that higher means diseased.
    is_case
        Whether the row has the target condition.
    count
        How many participants the row records, at least one.
    cluster
        The number of the row's independent unit, such as the patient. None where rows are independent.
    """

    score: Floats
    is_case: Mask
    count: Ints
    cluster: Ints | None = None

    @property
    def has_both_states(self) -> bool:
        """Whether there is both a case and a control."""
        return bool(self.is_case.any() and not self.is_case.all())


def sum_by(group: Ints, amount: Ints, groups: int) -> Ints:
    """Totals of whole numbers by group. They are exact below 2⁵³.

    Parameters
    ----------
    group, amount
        Each row's group, numbered from 0, and its amount.
    groups
        The least number of groups.

    Returns
    -------
    ndarray
        A total for each group.
    """
    return np.bincount(group, amount, groups).astype(np.int64)


# Published rates become counts out of this many, so that criteria compare them exactly, clear of overflow.
_RATE_SCALE = 10**9


@dataclass(frozen=True)
class RocCurve:
    """An empirical ROC curve, as counts. A "point" is an index into its arrays.

    The first point calls nobody positive, and the last everyone.

    Attributes
    ----------
    threshold
        Infinity, then each distinct score in descending order.
    tp, fp
        The numbers of cases and of controls who score at least that threshold.
    weighted
        The same points with weighted rates, where the participants have weights.
    """

    threshold: Floats
    tp: Ints
    fp: Ints
    weighted: "RocCurve | None" = None

    @property
    def estimated(self) -> "RocCurve":
        """The curve whose rates estimate the population's. Take head counts only from the curve itself."""
        return self.weighted or self

    @property
    def n_cases(self) -> int:
        return int(self.tp[-1])

    @property
    def n_controls(self) -> int:
        return int(self.fp[-1])

    @property
    def last(self) -> int:
        """The point that calls everyone positive."""
        return len(self.threshold) - 1

    @property
    def sensitivity(self) -> Floats:
        return self.tp / self.n_cases

    @property
    def false_positive_rate(self) -> Floats:
        return self.fp / self.n_controls

    def points_at(self, thresholds: Floats) -> Ints:
        """The point that the rule "positive if score ≥ threshold" gives, for each threshold."""
        return self.last - np.searchsorted(self.threshold[::-1], thresholds)

    def point_at(self, threshold: float) -> int:
        """The point that the rule "positive if score ≥ threshold" gives."""
        return int(self.points_at(np.array([threshold]))[0])

    def vertices(self) -> Ints:
        """The points that are left when those inside a vertical or horizontal run are dropped."""
        inside_run = (self.tp[2:] == self.tp[:-2]) | (self.fp[2:] == self.fp[:-2])
        return np.flatnonzero(np.concatenate(([True], ~inside_run, [True])))


def roc_curve(sample: Sample) -> RocCurve:
    """The empirical ROC curve. Scores are tied only if they are exactly equal.

    Parameters
    ----------
    sample
        With a case and a control.

    Returns
    -------
    RocCurve
        A point for each distinct score, after the one that calls nobody positive.
    """
    score, cases, everyone = _in_descending_order(sample)
    differs = np.concatenate(([True], score[1:] != score[:-1], [True]))
    ends_run = slice(None) if differs.all() else differs  # a slice copies nothing
    tp = np.cumulative_sum(cases, dtype=np.int64, include_initial=True)[ends_run]
    # Adding zero turns −0.0 into 0.0, whichever of the two the rows happened to put last.
    threshold = np.concatenate(([np.inf], score))[ends_run] + 0.0
    return RocCurve(threshold, tp, everyone[ends_run] - tp)


def _in_descending_order(sample: Sample) -> tuple[Floats, Ints, Ints]:
    """The scores, the cases in each row, and the running count of participants from zero."""
    if sample.count.max() > 1:
        order = np.argsort(sample.score)[::-1]
        count = sample.count[order]
        return sample.score[order], count * sample.is_case[order], np.cumulative_sum(count, include_initial=True)
    # Sorting each state's values and merging the two runs is several times as fast as one argsort.
    cases, controls = (np.sort(np.compress(rows, sample.score)) for rows in (sample.is_case, ~sample.is_case))
    both = np.concatenate((cases, controls))
    order = np.argsort(both, kind="stable")[::-1]
    return both[order], (order < len(cases)).astype(np.int64), np.arange(len(both) + 1)


def curve_from_rates(threshold: Floats, sensitivity: Floats, false_positive_rate: Floats) -> RocCurve:
    """A ROC curve from published points, with (0, 0) and (1, 1) added.

    Parameters
    ----------
    threshold, sensitivity, false_positive_rate
        The points, strictest first.

    Returns
    -------
    RocCurve
        Its counts are out of 10⁹ in each group, so they give rates and no sample size.
    """
    rates = (np.concatenate(([0], rate, [1])) for rate in (sensitivity, false_positive_rate))
    tp, fp = (np.rint(rate * _RATE_SCALE).astype(np.int64) for rate in rates)
    return RocCurve(np.concatenate(([np.inf], threshold, [-np.inf])), tp, fp)
