"""A weighted AUC, and the difference between two, with the variance of their design."""

from dataclasses import dataclass, replace
from math import sqrt

from rocreport.designs.weighted.formulas import GroupWeights
from rocreport.stats.arrays import Floats
from rocreport.stats.auc import differences
from rocreport.stats.auc.delong import Covariance
from rocreport.stats.auc.limits import logit_interval, newcombe_limits, wald_interval
from rocreport.stats.distributions import critical_value, two_sided_p
from rocreport.stats.estimate import Estimate, Method, Reason


@dataclass(frozen=True)
class WeightedArea:
    """`influence` has an entry for each analysed row. `groups` describes the cases' weights, then the controls'."""

    value: float
    influence: Floats
    groups: tuple[GroupWeights, GroupWeights]
    covariance: Covariance

    @property
    def effective_sizes(self) -> tuple[float, float]:
        cases, controls = (group.effective_size / self.covariance.design_effect for group in self.groups)
        return cases, controls

    @property
    def least_sizes(self) -> tuple[float, float]:
        """The effective numbers if everyone had the heaviest weight."""
        cases, controls = (group.least_size / self.covariance.design_effect for group in self.groups)
        return cases, controls

    def estimate(self, confidence: float) -> Estimate:
        if self.covariance.df is not None and self.covariance.df < 1:
            return Estimate(self.value, withheld=Reason.ONE_CLUSTER)
        found = logit_interval(self.value, self.covariance, *self.least_sizes, confidence)
        method = Method.WEIGHTED_LOGIT if found.method is Method.LOGIT_DELONG else Method.WEIGHTED_NEWCOMBE
        return replace(found, method=method, se=sqrt(self.covariance.cautious_variance))


def area_difference(
    first: WeightedArea, second: WeightedArea, difference: WeightedArea, confidence: float
) -> tuple[Estimate, float | Reason]:
    """Wald's interval and test. In a small group both fail, and the limits span Zou and Donner's (2008)."""
    se, df = sqrt(difference.covariance.cautious_variance), difference.covariance.df
    if reason := first.estimate(confidence).withheld or (None if se else Reason.NO_VARIANCE):
        return Estimate(difference.value, withheld=reason), reason
    if min(*first.least_sizes, *second.least_sizes) >= differences.LARGE_GROUP:
        wald = wald_interval(difference.value, se**2, df, confidence, lowest=-1.0)
        return replace(wald, method=Method.WEIGHTED_DIFFERENCE), two_sided_p(difference.value / se, df)
    correlation = differences.correlation_of(first.covariance, second.covariance, difference.covariance)
    critical = critical_value(confidence, df)
    one, other = ((area.value, *newcombe_limits(area.value, *area.least_sizes, critical)) for area in (first, second))
    limits = differences.recovered_limits(one, other, correlation, critical * se)
    return Estimate(difference.value, *limits, Method.WEIGHTED_RECOVERED, se), Reason.FEW_EFFECTIVE
