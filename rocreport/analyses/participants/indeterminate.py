"""How often a test gave an indeterminate or invalid result, among those who were tested."""

from collections.abc import Sequence

from rocreport.core.estimator import Output
from rocreport.core.prepared import PreparedTest
from rocreport.data.cohort import Status, Truth
from rocreport.results import split_withheld
from rocreport.results.evaluation import Evaluation
from rocreport.results.participants import IndeterminateRate
from rocreport.stats.counts.proportions import homogeneity_p
from rocreport.stats.estimate import Estimate, Reason


def indeterminate_rate(prepared: PreparedTest) -> IndeterminateRate | None:
    """None where the study names no such result for this test."""
    if not (prepared.test.indeterminate and prepared.offers(Output.FLOW)):
        return None
    # The rates are those of the test "the result is indeterminate".
    table = prepared.estimator.table(prepared.rows.status == Status.INDETERMINATE.value, prepared.rows.usable)
    overall, positive, negative = table.measures("positive_share", "sensitivity", "false_positive_rate").values()
    p = prepared.reason_against(Output.P_VALUES) or _rates_p(prepared, [positive, negative])
    return IndeterminateRate(overall, positive, negative, **split_withheld(p=p))


def indeterminate_p(whole: PreparedTest, levels: Sequence[Evaluation], divided: Truth | None) -> float | Reason:
    """Whether the rate differs between the levels of a subgroup; in one state alone, if it divides only that one."""
    group = "overall" if divided is None else divided.name.lower()
    if divided is not None and (reason := whole.reason_against(Output.P_VALUES)):
        return reason
    return _rates_p(whole, [getattr(level.indeterminate_rate, group) for level in levels])


def _rates_p(prepared: PreparedTest, rates: Sequence[Estimate | None]) -> float | Reason:
    """Whether these rates, in separate groups of the test's rows, differ."""
    return prepared.reason_against(Output.P_OF_COUNTS) or proportions_p(rates)


def proportions_p(estimates: Sequence[Estimate | None]) -> float | Reason:
    """Whether these proportions, in separate groups of independent rows, differ."""
    present = [(found.count, found.total) for found in estimates if found and found.count is not None and found.total]
    p = homogeneity_p([count for count, _ in present], [total for _, total in present]) if len(present) > 1 else None
    return Reason.TOO_FEW if p is None else p
