"""Studies in which every reader reads every case: the mean over readers, and their agreement.

The variance is Obuchowski and Rockette's (1995) with Hillis's (2007) degrees of freedom. It serves one test, a
difference between two, and the readers against a program whose results stand beside each reader's.
"""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from math import inf, sqrt

import numpy as np

from rocreport.stats.arrays import Floats, Ints
from rocreport.stats.auc.delong import Covariance
from rocreport.stats.auc.differences import correlation_of, recovered_limits
from rocreport.stats.auc.limits import logit_interval, wald_interval
from rocreport.stats.counts.proportions import effective_wilson
from rocreport.stats.distributions import critical_value, two_sided_p
from rocreport.stats.estimate import Estimate, Method, Reason, limits_of, widened

# The customary bounds for an expected count, under which a normal approximation fails.
_FEW, _VERY_FEW = 5, 1


@dataclass(frozen=True)
class ReaderMean:
    """The mean of the readers' figures, in groups of participants of these `sizes`: two for an AUC, one for a rate.

    `variance` takes both readers and cases as random, and rests on Hillis's `df`; None means very many.
    `fixed_variance` takes only the cases as random, and so holds for these readers alone.
    `readings` is the number for each participant. Readers who are alike throughout, as a program is, give one.
    """

    value: float
    variance: float
    df: float | None
    fixed_variance: float
    sizes: tuple[int, ...]
    readings: int
    of_two: bool
    is_fixed: bool = False

    @property
    def fixed(self) -> "ReaderMean":
        """For these readers alone."""
        return replace(self, variance=self.fixed_variance, df=None, of_two=False, is_fixed=True)

    @property
    def interval_df(self) -> float | None:
        """Two readers often agree by chance, and Hillis's are then far too many. Obuchowski and Rockette's is 1."""
        return 1 if self.of_two else self.df

    @property
    def errors(self) -> float:
        """The wrong readings that an AUC or a rate implies in the smaller group; or the right ones, if fewer."""
        return round(min(self.sizes) * self.readings * min(self.value, 1 - self.value), 9)

    @property
    def p(self) -> float | Reason:
        """Of Hillis's test against 0."""
        return two_sided_p(self.value / sqrt(self.variance), self.df) if self.variance else Reason.NO_VARIANCE


def reader_mean(groups: Sequence[Ints], divisors: Sequence[int]) -> ReaderMean:
    """The mean of the readers' figures. Their covariances are DeLong's, which for a proportion are the jackknife's.

    Parameters
    ----------
    groups
        The independent samples behind the figure: the cases and the controls for an AUC, and one of them for a rate.
        Each has a row for each of two or more readers, and a column for each of two or more participants.
    divisors
        A reader's figure is the mean of their row in any group, over that group's divisor.

    Returns
    -------
    ReaderMean
    """
    readers, size = groups[0].shape
    totals = groups[0].sum(axis=1)
    between = _variance(totals) / (size * divisors[0]) ** 2
    own = of_sum = 0.0
    for group, divisor in zip(groups, divisors, strict=True):
        own += sum(map(_variance, group)) / (group.shape[1] * divisor**2)
        of_sum += _variance(group.sum(axis=0)) / (group.shape[1] * divisor**2)
    shared = max(of_sum - own, 0) / (readers * (readers - 1))
    spread = between + readers * shared
    df = (readers - 1) * (spread / between) ** 2 if between else None
    return ReaderMean(
        value=int(totals.sum()) / (readers * size * divisors[0]),
        variance=spread / readers,
        df=df,
        fixed_variance=max(of_sum, own) / readers**2,
        sizes=tuple(group.shape[1] for group in groups),
        readings=readers if any((group != group[0]).any() for group in groups) else 1,
        of_two=readers == 2,
    )


def student_interval(mean: ReaderMean, confidence: float, least: float = -1.0) -> Estimate:
    """The mean, plus and minus a multiple of its standard error, on Hillis's degrees of freedom.

    Parameters
    ----------
    mean
        Of any figure.
    confidence
        Such as 0.95.
    least
        The least that the figure can be. The most is 1.

    Returns
    -------
    Estimate
        With no limits where the variance is 0.
    """
    if not mean.variance:
        return Estimate(mean.value, withheld=Reason.NO_VARIANCE)
    method = Method.FIXED_READERS if mean.is_fixed else Method.READERS
    return replace(wald_interval(mean.value, mean.variance, mean.df, confidence, least), method=method)


def mean_interval(mean: ReaderMean, confidence: float) -> Estimate:
    """An AUC on the logit scale, or a rate by Wilson's method at the effective sample size (Korn and Graubard 1998).

    Parameters
    ----------
    mean
        Of an AUC or a rate. With under five `errors`, an AUC gets the wider of its logit limits and Newcombe's.
    confidence
        Such as 0.95.

    Returns
    -------
    Estimate
    """
    return _rate_interval(mean, confidence) if len(mean.sizes) == 1 else _area_interval(mean, confidence)


def _area_interval(mean: ReaderMean, confidence: float) -> Estimate:
    # An AUC that one reading would leave sparse need not be so in all of them.
    readings = 1 if mean.errors < _FEW or not mean.variance else mean.readings
    cases, controls = (size * readings for size in mean.sizes)
    found = logit_interval(mean.value, Covariance.of_one(mean.variance, mean.interval_df), cases, controls, confidence)
    names = {
        Method.LOGIT_DELONG: Method.FIXED_READERS_LOGIT if mean.is_fixed else Method.READERS_LOGIT,
        Method.LOGIT_DELONG_NEWCOMBE: Method.READERS_NEWCOMBE,
    }
    return replace(found, method=names.get(found.method, found.method), se=sqrt(mean.variance))


def _rate_interval(mean: ReaderMean, confidence: float) -> Estimate:
    """The participants are the clusters, so they too limit the degrees of freedom."""
    rate, (size,) = mean.value, mean.sizes
    most = size * mean.readings if mean.variance else size
    critical = critical_value(confidence, min(mean.interval_df or inf, size - 1))
    method = Method.FIXED_READERS_WILSON if mean.is_fixed else Method.READERS_WILSON
    return Estimate(rate, *effective_wilson(rate, mean.variance, most, critical), method, sqrt(mean.variance))


def difference_interval(difference: ReaderMean, first: ReaderMean, second: ReaderMean, confidence: float) -> Estimate:
    """Student's interval. In sparse data, the wider of that and Zou and Donner's (2008).

    Data are sparse where either rate has under five `errors`, or either AUC under one.

    Parameters
    ----------
    difference, first, second
        The mean of the readers' differences between two tests, and the mean of each test.
    confidence
        Such as 0.95.

    Returns
    -------
    Estimate
        With no limits where the variance is 0. Its method says whether Zou and Donner's gave a limit.
    """
    plain = student_interval(replace(difference, df=difference.interval_df), confidence)
    if plain.withheld:
        return plain
    if difference.of_two:
        return replace(plain, method=Method.TWO_READERS)
    is_rate = len(difference.sizes) == 1
    if min(first.errors, second.errors) >= (_FEW if is_rate else _VERY_FEW):
        return plain
    correlation = correlation_of(*(Covariance.of_one(mean.variance) for mean in (first, second, difference)))
    one, other = ((mean.value, *limits_of(mean_interval(mean, confidence))) for mean in (first, second))
    low, high = recovered_limits(one, other, min(max(correlation, -1.0), 1.0), 0.0)
    return widened(plain, low, high, Method.READERS_RECOVERED)


def _variance(values: Ints) -> float:
    """Of whole numbers, in whole numbers to the last step, so that their order moves no digit and a zero is exact."""
    exact, n = values.astype(object), len(values)
    return float((n * (exact * exact).sum() - exact.sum() ** 2) / (n * (n - 1)))


def agreement(participants: Ints, confidence: float) -> tuple[Estimate, Estimate | None]:
    """How far these readers' calls agree, with Student's limits from Gwet's (2008) linearised variance.

    Parameters
    ----------
    participants
        How many were called positive by 0, 1, 2, ... and all of the readers.
    confidence
        Such as 0.95.

    Returns
    -------
    pairs, kappa
        The share of pairs of readers who agree on a participant, and Fleiss's (1971) kappa, which is None where every
        reading is alike. They have no limits where the readers disagree on under five participants.
    """
    readers, n = len(participants) - 1, int(participants.sum())
    positives = np.arange(readers + 1)

    def mean(values: Floats) -> float:
        return float((participants * values).sum()) / n

    def estimate(value: float, influence: Floats, least: float) -> Estimate:
        if participants[1:-1].sum() < _FEW:
            return Estimate(value, withheld=Reason.FEW_DISAGREEMENTS)
        if not np.ptp(influence[participants > 0].round(12)):
            return Estimate(value, withheld=Reason.NO_VARIANCE)
        variance = mean(influence**2) / (n - 1)
        return replace(wald_interval(value, variance, n - 1, confidence, least), method=Method.GWET)

    agreeing = 1 - 2 * positives * (readers - positives) / (readers * (readers - 1))
    observed, share = mean(agreeing), mean(positives / readers)
    pairs = estimate(observed, agreeing - observed, least=0.0)
    if share in (0, 1):
        return pairs, None
    by_chance = share * positives / readers + (1 - share) * (1 - positives / readers)
    expected = mean(by_chance)
    kappa = (observed - expected) / (1 - expected)
    influence = (agreeing - observed - 2 * (1 - kappa) * (by_chance - expected)) / (1 - expected)
    return pairs, estimate(kappa, influence, least=-1.0)


def concordance(scores: Floats) -> float | None:
    """Kendall and Babington Smith's (1939) W, corrected for ties.

    Parameters
    ----------
    scores
        A row for each reader, and a column for each participant.

    Returns
    -------
    float or None
        None where no reader's scores vary.
    """
    ranks = []
    for own in scores:
        ordered = np.sort(own)
        ranks.append(np.searchsorted(ordered, own, "left") + np.searchsorted(ordered, own, "right"))
    within = sum(map(_variance, ranks))
    return _variance(np.sum(ranks, axis=0)) / (len(ranks) * within) if within else None
