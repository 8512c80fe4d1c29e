"""Whether it matters that some had no reference standard and, if it does, the strata that weight the others."""

from collections.abc import Iterator, Sequence
from dataclasses import replace
from itertools import combinations
from math import sqrt

import numpy as np

from rocreport.analysis.panels import term_values
from rocreport.analysis.rows import Rows, Verification, orientation
from rocreport.analysis.scale import Scale, has_few_values
from rocreport.data.cohort import Cohort, LeftOut, Status, Truth
from rocreport.designs.verification.formulas import could_move_prevalence, could_move_rates, imbalance
from rocreport.stats.arrays import Ints, Mask
from rocreport.stats.counts.contingency import mean_cluster_size
from rocreport.stats.estimate import Reason
from rocreport.stats.regression.logistic import expit
from rocreport.stats.roc.curve import sum_by
from rocreport.study.index_tests import IndexTest
from rocreport.study.model import StudySettings

MOST_STRATA = 200
# The rates are watched at these quantiles of each state's results, and at the cut-offs that the study states.
_QUANTILES = (0.2, 0.5, 0.8)
_MOST_IN_PAIRS = 4
# In standard errors: far beyond what chance gives over every cut-off of every test.
_PLAIN_IMBALANCE = 4


def verification_in(study: StudySettings, cohort: Cohort, kept: Mask) -> Verification | None:
    """None where plain counts serve: the unverified are so by chance, or could not materially move any answer."""
    if not (cohort.truth[kept] == Truth.UNVERIFIED.value).any() or study.unverified == "chance":
        return None
    tests = [Rows.of(test, cohort).where(kept) for test in study.tests]
    columns = [codes[kept] + 1 for codes in cohort.verified_by]
    if not columns:
        # Whether the unverified matter is then judged among those with the same results.
        columns = _results(study, tests)
        columns += [
            codes for test, rows in zip(study.tests, tests, strict=True) for codes in _own_cutoffs(study, test, rows)
        ]
    # One validation set lends no weights to another.
    sets = [] if cohort.validation_set is None else [cohort.validation_set[kept].astype(np.int64)]
    stratum = _joint([*sets, *columns], len(tests[0].count))
    levels = [
        (rows, level) for test, rows in zip(study.tests, tests, strict=True) for level in _levels(study, test, rows)
    ]
    watched, has_prevalence = [*levels, *_discordance(study, tests)], study.design != "case-control"

    def could_move(verification: Verification | None, unknown: Mask) -> bool:
        return any(
            _could_move(replace(rows, verification=verification), level, stratum, unknown, has_prevalence)
            for rows, level in watched
        )

    rows = tests[0]
    is_verified, is_unverified = rows.truth <= Truth.POSITIVE.value, rows.truth == Truth.UNVERIFIED.value
    if not could_move(None, is_unverified):
        return None
    if not cohort.verified_by:
        return Verification(withheld=Reason.VERIFICATION_UNKNOWN)
    if not is_verified.any():
        return Verification(withheld=Reason.NONE_VERIFIED)
    verified, unverified = (sum_by(stratum, rows.count * which, 0) for which in (is_verified, is_unverified))
    is_weighted = (verified > 0) & (unverified > 0)
    if is_weighted.sum() > MOST_STRATA:
        return Verification(withheld=Reason.VERIFICATION_UNKNOWN)
    if any(_is_imbalanced(rows, level, stratum, _cluster_size(rows)) for rows, level in levels):
        return Verification(withheld=Reason.VERIFICATION_CONTRADICTED)
    left_out = is_unverified & (verified == 0)[stratum]
    # Strata that need no weight are one.
    merged, strata = np.where(is_weighted, np.cumsum(is_weighted), 0)[stratum], int(is_weighted.sum()) + 1
    totals = replace(rows, count=rows.count * ~left_out).tally_by_state(merged, strata)
    found = Verification(merged, left_out, totals)
    return replace(found, withheld=Reason.NONE_VERIFIED) if could_move(found, left_out) else found


def depends_on_results(study: StudySettings, cohort: Cohort) -> bool:
    """Whether those with some results were plainly verified more often than others, or excluded for want of that."""
    # A case is verified once, however many read it.
    alike = len(cohort.readers.printed) if cohort.readers else _cluster_size(Rows.of(study.tests[0], cohort))

    def watched(test: IndexTest) -> Iterator[tuple[Rows, Ints]]:
        kept = Rows.of(test, cohort)
        yield from ((kept, level) for level in _levels(study, test, kept))
        if left_out := cohort.left_out:
            everyone = _with_left_out(test, cohort, replace(left_out, count=left_out.count * ~left_out.with_verified))
            yield everyone, next(_levels(study, test, everyone))

    return any(
        _is_imbalanced(rows, level, np.zeros_like(level), alike)
        for test in study.tests
        for rows, level in watched(test)
    )


def count_excluded_unverified(study: StudySettings, cohort: Cohort, allows_for_unverified: bool) -> int:
    """How many the study leaves out with a result and no reference standard, or 0 if they could move no answer.

    Where it allows for the unverified that it keeps, an exclusion of verified and unverified alike hides nobody.
    """
    if (left_out := cohort.left_out) is None:
        return 0
    if allows_for_unverified:
        left_out = replace(left_out, count=left_out.count * ~left_out.with_verified)
    tests = [_with_left_out(test, cohort, left_out) for test in study.tests]
    is_left_out = np.arange(len(tests[0].count)) >= len(cohort.count)
    stratum = _joint(_results(study, tests), len(is_left_out))
    if not any(
        _could_move(rows, next(_levels(study, test, rows)), stratum, is_left_out, study.design != "case-control")
        for test, rows in zip(study.tests, tests, strict=True)
    ):
        return 0
    was_tested = np.any([rows.status[is_left_out] == Status.USABLE.value for rows in tests], axis=0)
    was_tested &= left_out.count > 0
    return int(left_out.count[was_tested].sum()) if left_out.case is None else len(set(left_out.case[was_tested]))


def _with_left_out(test: IndexTest, cohort: Cohort, left_out: LeftOut) -> Rows:
    """The cohort's rows, and then the others."""
    own, others = cohort.readings[test.name], left_out.readings[test.name]
    value = others.value
    if own.panel:
        value = expit(own.panel.printed.log_odds(np.array(list(term_values(replace(others, terms=own.terms))))))
    truth = np.append(cohort.truth, np.full(len(value), Truth.UNVERIFIED.value, np.int8))
    score, status = orientation(test) * np.append(own.value, value), np.append(own.status, others.status)
    return Rows(score, status, truth, np.append(cohort.count, left_out.count), None)


def _discordance(study: StudySettings, tests: Sequence[Rows]) -> Iterator[tuple[Rows, Ints]]:
    """For pairs of tests with typed cut-offs: the rows with both results, and which test alone is positive, if one is.

    A difference between two tests rests on these few rows, so it can move where neither test's own accuracy does.
    """
    typed = [
        (rows, rows.score >= Scale(test).stated(request).scores(rows))
        for test, rows in zip(study.tests, tests, strict=True)
        if (request := study.cutoff_requests(test)[0]).typed
    ]
    for (first, one), (second, other) in combinations(typed[:_MOST_IN_PAIRS], 2):
        yield replace(first, status=np.maximum(first.status, second.status)), 1 + one.astype(np.int64) - other


def _cluster_size(rows: Rows) -> float:
    return 1.0 if rows.cluster is None else mean_cluster_size(sum_by(rows.cluster, rows.count, 0))


def _is_imbalanced(rows: Rows, level: Ints, stratum: Ints, alike: float) -> bool:
    """`alike` rows may have been verified together."""
    count, strata = rows.count * (rows.status == Status.USABLE.value), int(stratum.max()) + 1
    verified, everyone = (
        sum_by(level * strata + stratum, counted, (int(level.max()) + 1) * strata)
        .reshape(-1, strata)
        .astype(np.float64)
        for counted in (count * (rows.truth != Truth.UNVERIFIED.value), count)
    )
    return imbalance(verified, everyone) > _PLAIN_IMBALANCE * sqrt(alike)


def _results(study: StudySettings, tests: Sequence[Rows]) -> list[Ints]:
    """For each test that is not continuous, a code for each result, with missing and indeterminate as two more."""
    found = []
    for test, rows in zip(study.tests, tests, strict=True):
        usable = rows.status == Status.USABLE.value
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


def _could_move(rows: Rows, level: Ints, stratum: Ints, unknown: Mask, has_prevalence: bool) -> bool:
    count, strata = rows.count * (rows.status == Status.USABLE.value), int(stratum.max()) + 1
    if not count[unknown].any():
        return False
    group, groups = level * strata + stratum, (int(level.max()) + 1) * strata
    states = [count * (rows.truth == state.value) for state in (Truth.POSITIVE, Truth.NEGATIVE)]
    # Whole counts are summed first, so that the order of the rows moves no digit.
    of_group = np.zeros(groups)
    of_group[group] = rows.weight
    counts = np.array([sum_by(group, state, groups) for state in states])
    verified = counts * of_group
    sizes = verified.sum(axis=1) ** 2 / np.maximum((verified * of_group).sum(axis=1), 1)
    unverified = sum_by(group, count * unknown, groups).astype(np.float64)
    if has_prevalence and could_move_prevalence(verified, unverified, sizes):
        return True
    return could_move_rates(np.arange(groups) // strata, verified, unverified, sizes)
