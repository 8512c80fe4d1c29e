"""Whether a test met the goals that its study sets."""

from collections.abc import Iterator

from rocreport.core.prepared import PreparedTest
from rocreport.results.evaluation import Evaluation, Goal
from rocreport.stats.estimate import Reason


def goals_of(prepared: PreparedTest, found: Evaluation) -> Iterator[Goal]:
    """Judged by the lower limits of the headline figures."""
    headline = found.headline
    against = prepared.reason_against_claim or prepared.context.design.reason_against_verdict
    for measure, minimum in prepared.test.goals or ():
        if minimum is None:
            continue
        estimate, withheld = getattr(headline, measure), headline.withheld.get(measure) or against
        if measure != "auc" and found.zones_overlap:
            estimate, withheld = None, Reason.ZONES_OVERLAP
        if withheld or estimate is None or estimate.low is None:
            reason = withheld or (estimate.withheld if estimate else Reason.UNDEFINED)
            yield Goal(measure, float(minimum), estimate, None, reason)
        else:
            yield Goal(measure, float(minimum), estimate, estimate.low >= float(minimum))
