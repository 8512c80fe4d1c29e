"""How often a test gave an indeterminate or invalid result, among those who were tested."""

from collections.abc import Sequence

import numpy as np

from rocreport.analysis.intervals import proportions_p, share
from rocreport.analysis.prepared import PreparedTest
from rocreport.data.cohort import Status, Truth
from rocreport.results import split_withheld
from rocreport.results.evaluation import Evaluation, IndeterminateRate
from rocreport.stats.estimate import Estimate, Reason


def indeterminate_rate(prepared: PreparedTest) -> IndeterminateRate | None:
    """None where the study names no such result for this test."""
    rows, intervals = prepared.rows, prepared.design.intervals
    if rows is None or not prepared.test.indeterminate:
        return None
    failed, usable = (rows.status == status.value for status in (Status.INDETERMINATE, Status.USABLE))
    if rows.sampling:
        table = rows.weighted_table((failed, usable))
        return IndeterminateRate(
            overall=intervals.weighted(lambda a, b, c, d: share(a + c, b + d), table),
            positive=intervals.weighted(lambda a, b, c, d: share(a, b), table),
            negative=intervals.weighted(lambda a, b, c, d: share(c, d), table),
            **split_withheld(p=Reason.WEIGHTED),
        )
    cells = rows.tally_by_state(1 * failed + 2 * usable, 3)
    by_state = intervals.among_verified(prepared.has_unverified)
    positive, negative = (by_state.proportion(*cells[1:, state]) for state in (Truth.POSITIVE, Truth.NEGATIVE))
    return IndeterminateRate(
        overall=intervals.proportion(*np.sum(cells[1:], axis=1)),
        positive=positive,
        negative=negative,
        **split_withheld(p=by_state.withheld or _rates_p(prepared, [positive, negative])),
    )


def indeterminate_p(whole: PreparedTest, levels: Sequence[Evaluation], divided: Truth | None) -> float | Reason:
    """Whether the rate differs between the levels of a subgroup; in one state alone, if it divides only that one."""
    group = "overall" if divided is None else divided.name.lower()
    if divided is not None and whole.has_unverified:
        return Reason.PARTIAL_VERIFICATION
    return _rates_p(whole, [getattr(level.indeterminate_rate, group) for level in levels])


def _rates_p(prepared: PreparedTest, rates: Sequence[Estimate | None]) -> float | Reason:
    """Whether these rates, in separate groups of the test's rows, differ."""
    if prepared.design.study.dataset.weight:
        return Reason.WEIGHTED
    return Reason.CLUSTERED if prepared.design.intervals.clustered else proportions_p(rates)
