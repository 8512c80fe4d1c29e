"""A number with its limits, the name of its method, and the reason for anything withheld."""

from collections.abc import Callable
from dataclasses import dataclass, replace
from enum import StrEnum, auto
from math import inf


class Method(StrEnum):
    """How an interval or a P value was obtained. The report's Methods section is written from these names."""

    POINT = auto()  # no interval was attempted
    LOGIT_DELONG = auto()  # DeLong 1988, on the logit scale
    LOGIT_DELONG_NEWCOMBE = auto()  # the same in sparse data, where a limit is Newcombe's because that is wider
    NEWCOMBE_AUC = auto()  # Newcombe 2006, method 5, alone
    DELONG = auto()
    DELONG_T = auto()  # a difference of AUCs, with Student's t on Satterthwaite's degrees of freedom
    DELONG_ZOU_DONNER = auto()  # the same in very sparse data, where a limit is Zou and Donner's because that is wider
    OBUCHOWSKI = auto()  # Obuchowski 1997: DeLong's variance for clusters
    BOOTSTRAP = auto()  # percentile
    BOOTSTRAP_WILSON = auto()  # a partial AUC in sparse data: the wider of that and Wilson's at the effective size
    TRAPEZOID = auto()  # area under published points
    WILSON = auto()
    CLOPPER_PEARSON = auto()
    KOOPMAN = auto()  # Koopman 1984: score interval for a likelihood ratio
    SIMEL = auto()  # Simel 1991: log interval for a likelihood ratio
    MIETTINEN_NURMINEN = auto()  # Miettinen and Nurminen 1985: score interval for an odds ratio
    WOOLF = auto()  # Woolf 1955: log interval for an odds ratio
    BAYES = auto()  # from a likelihood ratio and its limits, at a stated prevalence
    MOVER_WILSON = auto()  # Newcombe 1998; Zou 2009: a weighted sum of two proportions, from their Wilson limits
    FLEISS_COHEN_EVERITT = auto()  # 1969: kappa, plus or minus a multiple of its standard error
    JEFFREYS = auto()  # posterior quantiles under Jeffreys' prior: kappa and paired ratios, in a sparse table
    TANG = auto()  # Tang, Tang and Chan 2003: score interval for a ratio of paired proportions
    OPTIMISM = auto()  # Efron 1983, with the wider of the uncorrected interval and that shifted (Noma 2021)
    OPTIMISM_EXACT = auto()  # the same from Clopper and Pearson's interval, for a count under 5 or a rule by group
    MOVER_RATIO = auto()  # Donner and Zou 2012: a likelihood ratio, from the limits of two corrected rates
    TANGO = auto()  # Tango 1998: score interval for paired proportions
    LOG_RATIO = auto()  # Moskowitz and Pepe 2006: the delta method for a ratio of two tests' measures
    MELDED_GAMMA = auto()  # Fay 2015; Fay and Kim 2017: any function of weighted counts, with the design's variance
    DESIGN_PLAIN = auto()  # a weighted AUC, plus or minus a multiple of its linearised standard error
    WEIGHTED_LOGIT = auto()  # the same on the logit scale
    WEIGHTED_NEWCOMBE = auto()  # the wider of that and Newcombe's interval at the least effective sizes
    WEIGHTED_DIFFERENCE = auto()  # Wald's interval for two weighted AUCs
    WEIGHTED_RECOVERED = auto()  # the wider of that and Zou and Donner's
    ADJUSTED_BOOTSTRAP = auto()  # Janes 2009: the bootstrap's variance with the regression refitted, on the logit scale
    ADJUSTED_NEWCOMBE = auto()  # the wider of that and Newcombe's
    READERS = auto()  # Obuchowski and Rockette 1995, with Hillis's degrees of freedom
    TWO_READERS = auto()  # the same, with Obuchowski and Rockette's one degree of freedom
    READERS_RECOVERED = auto()  # the wider of that for random or fixed readers and Zou and Donner's
    READERS_LOGIT = auto()  # the same variance, for a mean AUC on the logit scale
    READERS_NEWCOMBE = auto()  # the wider of that for random or fixed readers and Newcombe's
    READERS_WILSON = auto()  # the same variance, for a mean rate
    FIXED_READERS = auto()  # this and the next two take only the cases as random
    FIXED_READERS_LOGIT = auto()
    FIXED_READERS_WILSON = auto()
    GWET = auto()  # Gwet 2008: the linearised variance of agreement between readers
    WITHIN_CLUSTERS = auto()  # the mean of the clusters' own AUCs, with Student's t on the logit scale
    PROFILE_LIKELIHOOD = auto()  # with the likelihood ratio test; both are penalised in a fit by Firth's method
    SANDWICH = auto()  # Liang and Zeger 1986, with Student's t
    WALD = auto()  # a logistic regression's estimate, plus or minus a multiple of its standard error
    ROBUST_WALD = auto()  # the same, with the sandwich variance where that is larger
    LOG_OBSERVED = auto()  # Debray 2017: observed over expected, on the log scale
    LOGIT_BRIER = auto()  # Bradley 2008: the variance of a Brier score, on the logit scale
    FIXED_RATE = auto()  # one rate at a fixed value of the other: the wider of the percentile bootstrap and Wilson's
    FIXED_RATE_DIFFERENCE = auto()  # the wider of Wald's, with the bootstrap's standard error, and Tango's
    AVERAGE_PRECISION = auto()  # Boyd 2013: the logit interval
    MCNEMAR_EXACT = auto()
    MCNEMAR = auto()  # with the continuity correction
    MCNEMAR_CLUSTERED = auto()  # Obuchowski 1998
    MANN_WHITNEY_EXACT = auto()
    MANN_WHITNEY_NORMAL = auto()


class Reason(StrEnum):
    """Why a number, or its limits, are null."""

    UNDEFINED = auto()  # 0/0, or a group with nobody in it
    CURVE_POINTS = auto()  # no participants to count
    CLUSTERED = auto()  # the method assumes independent rows
    ONE_CLUSTER = auto()
    CLUSTERS_SPAN_SUBGROUPS = auto()
    FEW_MISRANKED = auto()  # a test between subgroups, whose AUCs are too near 1 for their sizes
    SPARSE_COMPARISON = auto()  # a verdict, where DeLong's test shows a difference in AUC and its interval does not
    SHARED_GROUP = auto()  # every level of a subgroup has the same controls, or the same cases
    NO_VARIANCE = auto()
    TOO_FEW = auto()  # too few participants for the method to keep its promise
    CHOSEN_CUTOFF = auto()  # a P value or goal at a cut-off chosen from the same rows
    OFTEN_NO_CUTOFF = auto()  # limits of corrected rates, where resamples often call everyone or nobody positive
    FITTED_SCORE = auto()
    PREVALENCE_UNKNOWN = auto()
    RARER_THAN_SAMPLE = auto()  # the limits of an average precision, at a stated prevalence below the sample's
    MCNEMAR_DISAGREES = auto()  # a verdict, where only one of Tango's interval and the P value shows a difference
    PARTIAL_VERIFICATION = auto()
    NONE_VERIFIED = auto()  # nobody in some stratum had the reference standard
    VERIFICATION_UNKNOWN = auto()  # the study does not say what decided it, or names too many strata
    EXCLUDED_UNVERIFIED = auto()  # a verdict, where those with no reference standard were excluded
    VERIFICATION_CONTRADICTED = auto()  # it plainly depended on a result that `verified_by` does not account for
    CASE_CONTROL = auto()  # a measure of agreement that depends on how many were sampled from each group
    MATCHED = auto()  # matched controls are no population's
    NESTED = auto()  # one model has all the other's predictors
    BY_CONSTRUCTION = auto()  # the mean risk of a model in the rows that it was fitted to
    ZONES_OVERLAP = auto()
    ONE_STATE = auto()  # a secondary analysis with no cases, or no controls
    CENSORED = auto()  # a regression needs the values of results that lie beyond the measuring range
    BELOW_CHANCE = auto()  # McClish's standardised area
    WEIGHTED = auto()  # the method assumes equal weights
    FEW_EFFECTIVE = auto()  # Wald's test of two weighted AUCs, where a group counts as under 30
    NO_ADJUSTMENT = auto()  # the controls do not determine the regression on the covariates
    COVARIATES_MISFIT = auto()  # the controls plainly depart from that regression
    EXTRAPOLATED = auto()  # many cases lie beyond the controls' covariates, where nothing checks that regression
    SAME_READERS = auto()  # a test between groups of cases, which the same readers read
    FEW_DISAGREEMENTS = auto()  # between readers
    HILLIS_DISAGREES = auto()  # a verdict, where his P value shows a difference and the wider interval does not
    FEW_VALUES = auto()  # a regression would part tied results by chance
    NO_MAXIMUM = auto()  # a logistic regression whose predictor is constant, or separates the states
    WITHIN_CLUSTERS = auto()  # a model's AUC is a mean within clusters, and the method is for a pooled one
    SEPARATED_CLUSTERS = auto()  # there is no sandwich estimate for a penalised fit
    TINY_SCALE = auto()  # an odds ratio for one unit that no float can hold
    NOT_COMPARABLE = auto()  # there is no standardised difference
    REVEALS_FEW = auto()  # a mean from which that of a small group would follow
    NO_FIT = auto()  # a smoothed curve that these data cannot support


@dataclass(frozen=True)
class Estimate:
    """A number with its confidence limits.

    Attributes
    ----------
    value : float
        The point estimate.
    low, high : float or None
        The limits at the study's confidence level. None where there are none.
    method : Method
        How the limits were obtained: a string such as "wilson", or "point" where there are none.
    se : float or None
        The standard error, where the method has one.
    count, total : int or None
        The numerator and denominator of a proportion.
    withheld : Reason or None
        Why there are no limits: a string such as "too_few".
    """

    value: float
    low: float | None = None
    high: float | None = None
    method: Method = Method.POINT
    se: float | None = None
    count: int | None = None
    total: int | None = None
    withheld: Reason | None = None


def transformed(estimate: Estimate, function: Callable[[float], float], method: Method | None = None) -> Estimate:
    """The estimate and its limits through a monotone function."""
    value = function(estimate.value)
    if estimate.low is None or estimate.high is None:
        return Estimate(value, withheld=estimate.withheld)
    low, high = sorted((function(estimate.low), function(estimate.high)))
    return Estimate(value, low, high, method or estimate.method)


def limits_of(estimate: Estimate) -> tuple[float, float]:
    """A limit that is missing rules nothing out, and so is infinite."""
    return -inf if estimate.low is None else estimate.low, inf if estimate.high is None else estimate.high


def widened(estimate: Estimate, low: float, high: float, method: Method) -> Estimate:
    """With the wider limit at each end. It takes this `method` only if a limit moved."""
    own_low, own_high = limits_of(estimate)
    if own_low <= low and high <= own_high:
        return estimate
    return replace(estimate, low=min(low, own_low), high=max(high, own_high), method=method)
