"""Whether the AUCs of three or more tests differ."""

from collections.abc import Sequence
from itertools import combinations

import numpy as np

from rocreport.core.estimator import Output
from rocreport.core.pairs import Pair, covariance_of_differences, in_rows, reason_against_area_test
from rocreport.core.prepared import PreparedTest
from rocreport.results.comparisons import Omnibus
from rocreport.stats.auc import differences
from rocreport.stats.distributions import chi_squared_p
from rocreport.stats.estimate import Reason


def omnibus_of(everyone: Sequence[PreparedTest]) -> Omnibus | None:
    """In those who have every result."""
    tests = [test for test in everyone if test.test.kind != "binary"]
    if len(tests) < 3 or not tests[0].offers(Output.OMNIBUS):
        return None
    shared = np.logical_and.reduce([test.rows.analysable for test in tests])
    tests, n = in_rows(tests, shared), int(tests[0].rows.count[shared].sum())
    against = reason_against_area_test(tests)
    if against or not tests[0].estimator.has_curve:
        return Omnibus(n, None, None, None, against or Reason.UNDEFINED)
    covariance = covariance_of_differences(tests, any(Pair(*two).are_alike for two in combinations(tests, 2)))
    if covariance is None:
        return Omnibus(n, None, None, None, Reason.TOO_FEW)
    first, *others = (test.area for test in tests if test.area)
    contrasts = np.array([first.value - area.value for area in others])
    statistic, df = differences.wald_chi_squared(contrasts, covariance.matrix)
    if not df or (covariance.df is not None and covariance.df < df):
        return Omnibus(n, None, None, None, Reason.TOO_FEW if df else Reason.NO_VARIANCE)
    plain_p = differences.hotelling_p(statistic, df, covariance.df) if covariance.df else chi_squared_p(statistic, df)
    # The chi-square test rejects too often with few participants, or with many tests for their number.
    is_large = covariance.df is None and min(first.sizes) >= differences.LARGE_GROUP * max(df - 1, 1)
    if is_large or tests[0].study.analysis.auc_interval == "delong":
        return Omnibus(n, statistic, df, plain_p, covariance_df=covariance.df, delong_p=plain_p)
    if covariance.df is not None:
        # As for two AUCs, clusters that happen to agree must not give more precision than independent rows would.
        statistic = min(statistic, differences.wald_chi_squared(contrasts, covariance.independent)[0])
    covariance_df = covariance.df or differences.variance_df(covariance, *first.sizes)
    if covariance_df < df - 1e-9:
        return Omnibus(n, None, None, None, Reason.TOO_FEW)
    p = differences.hotelling_p(statistic, df, covariance_df)
    return Omnibus(n, statistic, df, p, covariance_df=covariance_df, delong_p=plain_p)
