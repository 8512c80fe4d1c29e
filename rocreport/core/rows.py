"""One test's rows, oriented so that higher means diseased, and their head counts."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from functools import cached_property
from typing import Any

import numpy as np
from numpy.typing import NDArray

from rocreport.data.cohort import Cohort, Readings, Status, Truth
from rocreport.results.participants import Flow, StateCounts
from rocreport.stats.arrays import Floats, Ints, Mask
from rocreport.stats.roc.curve import RocCurve, Sample, roc_curve, sum_by
from rocreport.study.index_tests import IndexTest


def orientation(test: IndexTest) -> int:
    return -1 if test.kind in ("numeric", "curve") and test.direction == "lower" else 1


def cases_and_controls(truth: NDArray[np.int8]) -> tuple[Mask, Mask]:
    return truth == Truth.POSITIVE.value, truth == Truth.NEGATIVE.value


def count_states(people: "Cohort | Rows", rows: Mask | bool = True) -> StateCounts:
    return _state_counts(sum_by(people.truth.astype(np.int64), people.count * rows, len(Truth)))


def _state_counts(by_truth: Ints) -> StateCounts:
    order = Truth.POSITIVE, Truth.NEGATIVE, Truth.INDETERMINATE, Truth.UNVERIFIED
    return StateCounts(*(int(by_truth[truth]) for truth in order))


def count_people(people: "Cohort | Rows", rows: Mask) -> int:
    """A cluster is one person, however many eyes or lesions it holds."""
    if people.cluster is None:
        return int(people.count[rows].sum())
    return int(np.count_nonzero(np.bincount(people.cluster[rows])))


@dataclass(frozen=True, eq=False)
class Rows:
    """`score` is NaN unless the row's `status` is usable. A design that gives a row several scores stacks them, with
    the rows on the last axis.

    `count` is the whole number of people that a row records, and every head count comes from it. Rows that are not
    independent share a number in `cluster`. `cutoff_columns` are those of `Readings`.
    """

    score: Floats
    status: NDArray[np.int8]
    truth: NDArray[np.int8]
    count: Ints
    cluster: Ints | None = None
    cutoff_columns: Mapping[str, NDArray[Any]] = field(default_factory=dict)

    @classmethod
    def of(cls, test: IndexTest, readings: Readings, cohort: Cohort) -> "Rows":
        score = readings.value if orientation(test) == 1 else -readings.value
        return cls(score, readings.status, cohort.truth, cohort.count, cohort.cluster, readings.cutoff_columns)

    def where(self, kept: Mask) -> "Rows":
        if kept.all():
            return self
        score = self.score.compress(kept, axis=-1)
        cluster = None if self.cluster is None else self.cluster[kept]
        columns = {name: values[kept] for name, values in self.cutoff_columns.items()}
        return Rows(score, self.status[kept], self.truth[kept], self.count[kept], cluster, columns)

    @cached_property
    def usable(self) -> Mask:
        return np.asarray(self.status == Status.USABLE.value)

    @cached_property
    def analysable(self) -> Mask:
        """Marks those with both a usable result and a state."""
        return self.usable & (self.truth <= Truth.POSITIVE.value)

    @cached_property
    def sample(self) -> Sample:
        rows = self.where(self.analysable)
        return Sample(rows.score, rows.truth == Truth.POSITIVE.value, rows.count, rows.cluster)

    @cached_property
    def curve(self) -> RocCurve:
        """Of the counts as they are. Needs a case and a control."""
        return roc_curve(self.sample)

    def results_at(self, threshold: float | Floats) -> tuple[Mask, Mask]:
        """The rows with a positive result under the rule "score ≥ threshold", and those with a negative one."""
        return self.score >= threshold, self.score < threshold

    def tally(self, group: Ints | NDArray[np.int8], groups: int) -> Ints:
        """The counts by group, state and cluster. Independent rows make a single cluster."""
        cell, clusters = group.astype(np.int64) * len(Truth) + self.truth, 1
        if self.cluster is not None:
            clusters = int(self.cluster.max(initial=0)) + 1
            cell = cell * clusters + self.cluster
        return sum_by(cell, self.count, groups * len(Truth) * clusters).reshape(groups, len(Truth), clusters)

    def flow(self, positive: Mask | bool = False) -> Flow:
        """`positive` marks some of the usable results, and the others are negative."""
        arm = np.where(self.usable, positive, self.status + 1)
        negative, positives, missing, indeterminate = map(_state_counts, self.tally(arm, len(Status) + 1).sum(axis=2))
        return Flow(missing, negative, positives, indeterminate)
