"""Whether it matters that some had no reference standard and, if it does, the strata that weight the others."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from fractions import Fraction
from functools import cached_property, partial
from itertools import chain, combinations
from math import sqrt
from typing import ClassVar, Self

import numpy as np

from rocreport.core.rows import Rows, cases_and_controls, orientation
from rocreport.core.rules import Scale, has_few_values
from rocreport.core.scorer import StudyData
from rocreport.data.cohort import Status, Truth
from rocreport.designs.verification import formulas
from rocreport.designs.verification.left_out import LeftOut
from rocreport.stats.arrays import Floats, Ints, Mask
from rocreport.stats.counts.contingency import mean_cluster_size
from rocreport.stats.estimate import Reason
from rocreport.stats.roc.curve import sum_by
from rocreport.study.index_tests import IndexTest
from rocreport.study.model import StudySettings

_MOST_STRATA = 200
# The rates are watched at these quantiles of each state's results, and at the cut-offs that the study states.
_QUANTILES = (0.2, 0.5, 0.8)
_MOST_IN_PAIRS = 4
# In standard errors: far beyond what chance gives over every cut-off of every test.
_PLAIN_IMBALANCE = 4

_TestsWithRows = Sequence[tuple[IndexTest, Rows]]


@dataclass(frozen=True, eq=False)
class Strata:
    """Within which the verified stand for the unverified.

    `stratum` and `left_out` have an entry for each row. Those left out are in a stratum where nobody was verified.
    `totals` counts everyone else by stratum, state and cluster.
    """

    stratum: Ints
    left_out: Mask
    totals: Ints

    by_state: ClassVar[bool] = False
    n_strata: ClassVar[int] = 1  # they were not fixed in advance

    def where(self, kept: Mask) -> Self:
        """A subset keeps the weights of the whole."""
        return replace(self, stratum=self.stratum[kept], left_out=self.left_out[kept])

    @cached_property
    def weight(self) -> Floats:
        """Of each row, if it is verified: the inverse of the share verified in its stratum."""
        *verified, unverified = self.totals.sum(axis=2).T
        return np.asarray(1 + unverified / np.maximum(sum(verified), 1))[self.stratum]

    @property
    def prevalence(self) -> Fraction | None:
        cases = controls = Fraction(0)
        for by_state in self.totals.sum(axis=2).tolist():
            weight = Fraction(sum(by_state), sum(by_state[: Truth.UNVERIFIED]) or 1)
            cases += weight * by_state[Truth.POSITIVE]
            controls += weight * by_state[Truth.NEGATIVE]
        return Fraction(cases, cases + controls) if cases else None

    def covariances(self, rows: Rows, cell: Ints, cells: int, amount: Floats) -> tuple[Floats, Floats]:
        verified, unverified = self.totals[:, : Truth.UNVERIFIED].sum(axis=1), self.totals[:, Truth.UNVERIFIED]
        design = rows.count, self.stratum, verified, unverified
        covariance = partial(formulas.two_phase_covariance, cell, cells, amount, *design)
        independent = covariance(None)
        return independent if rows.cluster is None else covariance(rows.cluster), independent


@dataclass(frozen=True, eq=False)
class Weighting:
    """For rows in which the unverified matter: the `strata`, if they are known, and why they correct nothing, if so."""

    strata: Strata | None = None
    withheld: Reason | None = None

    def where(self, kept: Mask) -> Self:
        return replace(self, strata=self.strata and self.strata.where(kept))

    @property
    def usable_strata(self) -> Strata | None:
        return None if self.withheld else self.strata


def weighting_in(data: StudyData, kept: Mask) -> Weighting | None:
    """None where plain counts serve: the unverified are so by chance, or could not materially move any answer."""
    study, cohort = data.study, data.cohort
    if study.unverified == "chance" or not (kept & (cohort.truth == Truth.UNVERIFIED.value)).any():
        return None
    tests = [(test, data.rows(test).where(kept)) for test in study.tests]
    columns = [codes[kept] + 1 for codes in cohort.verified_by]
    if not columns:
        # Whether the unverified matter is then judged among those with the same results.
        columns = _results(tests) + [codes for test, rows in tests for codes in _own_cutoffs(study, test, rows)]
    # One validation set lends no weights to another.
    sets = [] if cohort.validation_set is None else [cohort.validation_set[kept].astype(np.int64)]
    stratum = _joint([*sets, *columns], int(kept.sum()))
    levels = [(rows, level) for test, rows in tests for level in _levels(study, test, rows)]
    watched, has_prevalence = [*levels, *_discordance(study, tests)], study.design != "case-control"

    def could_move(unknown: Mask, weight: Floats | float = 1.0) -> bool:
        return any(_could_move(rows, level, stratum, unknown, has_prevalence, weight) for rows, level in watched)

    _, rows = tests[0]
    is_verified, is_unverified = rows.truth <= Truth.POSITIVE.value, rows.truth == Truth.UNVERIFIED.value
    if not could_move(is_unverified):
        return None
    if not cohort.verified_by:
        return Weighting(withheld=Reason.VERIFICATION_UNKNOWN)
    if not is_verified.any():
        return Weighting(withheld=Reason.NONE_VERIFIED)
    verified, unverified = (sum_by(stratum, rows.count * which, 0) for which in (is_verified, is_unverified))
    is_weighted = (verified > 0) & (unverified > 0)
    if is_weighted.sum() > _MOST_STRATA:
        return Weighting(withheld=Reason.VERIFICATION_UNKNOWN)
    if any(_is_imbalanced(rows, level, stratum, _cluster_size(rows)) for rows, level in levels):
        return Weighting(withheld=Reason.VERIFICATION_CONTRADICTED)
    left_out = is_unverified & (verified == 0)[stratum]
    # Strata that need no weight are one.
    merged, strata = np.where(is_weighted, np.cumsum(is_weighted), 0)[stratum], int(is_weighted.sum()) + 1
    totals = replace(rows, count=rows.count * ~left_out).tally(merged, strata)
    found = Strata(merged, left_out, totals)
    return Weighting(found, Reason.NONE_VERIFIED if could_move(left_out, found.weight) else None)


def depends_on_results(data: StudyData, left_out: LeftOut | None, readers: int) -> bool:
    """Whether those with some results were plainly verified more often than others, or excluded for want of that."""
    # A case is verified once, however many read it.
    study = data.study
    alike = readers or _cluster_size(data.rows(study.tests[0]))

    def watched(test: IndexTest) -> Iterator[tuple[Rows, Ints]]:
        kept = data.rows(test)
        yield from ((kept, level) for level in _levels(study, test, kept))
        if left_out:
            everyone = _with_left_out(test, data, replace(left_out, count=left_out.count * ~left_out.with_verified))
            yield everyone, next(_levels(study, test, everyone))

    levels = chain.from_iterable(map(watched, study.tests))
    return any(_is_imbalanced(rows, level, np.zeros_like(level), alike) for rows, level in levels)


def count_left_out(data: StudyData, left_out: LeftOut) -> int:
    """How many the study leaves out with a result and no reference standard, or 0 if they could move no answer.

    Where it allows for the unverified that it keeps, an exclusion of verified and unverified alike hides nobody.
    """
    study, cohort = data.study, data.cohort
    is_by_chance = study.unverified == "chance" and bool((cohort.truth == Truth.UNVERIFIED.value).any())
    if is_by_chance or any(weighting_in(data, rows) for _, rows in data.sets_of_rows):
        left_out = replace(left_out, count=left_out.count * ~left_out.with_verified)
    tests = [(test, _with_left_out(test, data, left_out)) for test in study.tests]
    is_left_out = np.repeat([False, True], [len(cohort.count), len(left_out.count)])
    stratum, has_prevalence = _joint(_results(tests), len(is_left_out)), study.design != "case-control"
    levels = ((rows, next(_levels(study, test, rows))) for test, rows in tests)
    if not any(_could_move(rows, level, stratum, is_left_out, has_prevalence) for rows, level in levels):
        return 0
    was_tested = np.any([rows.usable[is_left_out] for _, rows in tests], axis=0)
    was_tested &= left_out.count > 0
    return int(left_out.count[was_tested].sum()) if left_out.case is None else len(set(left_out.case[was_tested]))


def _with_left_out(test: IndexTest, data: StudyData, left_out: LeftOut) -> Rows:
    """The cohort's rows, and then the others."""
    scorer, others = data.scorers[test.name], left_out.readings[test.name]
    score = orientation(test) * np.append(scorer.readings.value, scorer.results_of(others))
    truth = np.append(data.cohort.truth, np.full(len(others.status), Truth.UNVERIFIED.value, np.int8))
    status, count = np.append(scorer.readings.status, others.status), np.append(data.cohort.count, left_out.count)
    return Rows(score, status, truth, count)


def _discordance(study: StudySettings, tests: _TestsWithRows) -> Iterator[tuple[Rows, Ints]]:
    """For pairs of tests with typed cut-offs: the rows with both results, and which test alone is positive, if one is.

    A difference between two tests rests on these few rows, so it can move where neither test's own accuracy does.
    """
    primary = [(Scale(test), study.cutoff_requests(test)[0], rows) for test, rows in tests]
    typed = [(rows, rows.score >= scale.stated(rule).scores(rows)) for scale, rule, rows in primary if rule.typed]
    for (first, one), (second, other) in combinations(typed[:_MOST_IN_PAIRS], 2):
        yield replace(first, status=np.maximum(first.status, second.status)), 1 + one.astype(np.int64) - other


def _cluster_size(rows: Rows) -> float:
    return 1.0 if rows.cluster is None else mean_cluster_size(sum_by(rows.cluster, rows.count, 0))


def _is_imbalanced(rows: Rows, level: Ints, stratum: Ints, alike: float) -> bool:
    """`alike` rows may have been verified together."""
    count, strata = rows.count * rows.usable, int(stratum.max()) + 1
    group, groups = level * strata + stratum, (int(level.max()) + 1) * strata
    counts = count * (rows.truth != Truth.UNVERIFIED.value), count
    verified, everyone = (sum_by(group, each, groups).reshape(-1, strata).astype(np.float64) for each in counts)
    return formulas.imbalance(verified, everyone) > _PLAIN_IMBALANCE * sqrt(alike)


def _results(tests: _TestsWithRows) -> list[Ints]:
    """For each test that is not continuous, a code for each result, with missing and indeterminate as two more."""
    found = []
    for test, rows in tests:
        usable = rows.usable
        values = np.unique(rows.score[usable])
        if not test.model and (test.kind != "numeric" or has_few_values(len(values), int(rows.count[usable].sum()))):
            found.append(np.where(usable, np.searchsorted(values, rows.score) + len(Status), rows.status))
    return found


def _joint(columns: Sequence[Ints], rows: int) -> Ints:
    joint = np.zeros(rows, dtype=np.int64)
    for codes in columns:
        _, joint = np.unique(joint * (int(codes.max()) + 1) + codes, return_inverse=True)
    return joint


def _own_cutoffs(study: StudySettings, test: IndexTest, rows: Rows) -> Iterator[Ints]:
    """For each rule that varies, a code for each row's group or, under a formula, for its result."""
    for request in study.cutoff_requests(test):
        if request.groups:
            yield rows.cutoff_columns[request.column] + 1
        elif request.formula:
            yield (rows.score >= Scale(test).stated(request).scores(rows)).astype(np.int64)


def _levels(study: StudySettings, test: IndexTest, rows: Rows) -> Iterator[Ints]:
    """Each row's level along the test's scale; and then its result under each stated rule that varies."""
    stated = [Scale(test).stated(request) for request in study.cutoff_requests(test) if request.typed]
    edges = [threshold.score for threshold in stated if not threshold.column]
    if rows.sample.has_both_states:
        for rate in (rows.curve.sensitivity, rows.curve.false_positive_rate):
            edges += rows.curve.threshold[np.searchsorted(rate, _QUANTILES)].tolist()
    yield np.searchsorted(np.unique(edges), rows.score, side="right")
    yield from ((rows.score >= threshold.scores(rows)).astype(np.int64) for threshold in stated if threshold.column)


def _could_move(
    rows: Rows, level: Ints, stratum: Ints, unknown: Mask, has_prevalence: bool, weight: Floats | float = 1.0
) -> bool:
    count, strata = rows.count * rows.usable, int(stratum.max()) + 1
    if not count[unknown].any():
        return False
    group, groups = level * strata + stratum, (int(level.max()) + 1) * strata
    # Whole counts are summed first, so that the order of the rows moves no digit.
    of_group = np.zeros(groups)
    of_group[group] = weight
    counts = np.array([sum_by(group, count * state, groups) for state in cases_and_controls(rows.truth)])
    verified = counts * of_group
    sizes = verified.sum(axis=1) ** 2 / np.maximum((verified * of_group).sum(axis=1), 1)
    unverified = sum_by(group, count * unknown, groups).astype(np.float64)
    if has_prevalence and formulas.could_move_prevalence(verified, unverified, sizes):
        return True
    return formulas.could_move_rates(np.arange(groups) // strata, verified, unverified, sizes)
