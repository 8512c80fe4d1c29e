"""How the tests compare with each other."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from decimal import Decimal

from rocreport.results import OPTIONAL, UNPUBLISHED
from rocreport.results.curves import FixedRate
from rocreport.results.designs import ReaderDifference
from rocreport.stats.estimate import Estimate, Method, Reason


@dataclass(frozen=True)
class DeLong:
    """A difference in AUC by DeLong's method, or Obuchowski's with clusters, with no allowance for small samples.

    `z` and `p` are None wherever the comparison's own P value is withheld.
    """

    z: float | None = None
    p: float | None = None
    low: float | None = None
    high: float | None = None
    method: Method = Method.POINT


@dataclass(frozen=True)
class LikelihoodRatio:
    """A test of the `model` against the same model with only the other test's predictors, in `n` participants.

    With clusters it is Wald's test, as for each predictor's added value.
    """

    model: str
    chi_squared: float
    df: int
    p: float
    n: int


@dataclass(frozen=True)
class SharedFigures:
    """One test's figures in those who had both results. They do not allow for the choice of a cut-off."""

    auc: float | None
    sensitivity: float | None
    specificity: float | None


@dataclass(frozen=True, kw_only=True)
class Comparison:
    """First minus second, in the `n` participants who have both results and a state.

    `p` is DeLong's, and `z` is the difference in AUC over its standard error. Where the interval is widened for very
    sparse data, it may hold 0 although `p` is small: the pair `is_disputed`, and gets no verdict on its AUCs.
    `p_adjusted` is Holm's: over the pairs that the report shows, or for a pair that is not
    `shown`, over all. The differences in sensitivity and specificity are at the primary cut-offs. `validation`
    repeats the comparison in all the held-out rows, and `validation_sets` in each set, in the study's order.
    A test with zones is at its cut-off for ruling out, and `ruling_in` has the same figures at that for ruling in.
    `intention_to_diagnose` repeats the comparison with each indeterminate result counted as an error.
    `shared` has both tests' figures in these `n`, where those differ materially from the people behind their own.
    """

    first: str
    second: str
    n: int
    shown: bool = True
    first_auc: float | None = None
    second_auc: float | None = None
    auc_difference: Estimate | None = None
    z: float | None = None
    p: float | None = None
    p_adjusted: float | None = None
    delong: DeLong | None = None
    is_disputed: bool = field(default=False, metadata=UNPUBLISHED)
    non_inferior: bool | None = None
    sensitivity_difference: Estimate | None = None
    sensitivity_p: float | None = None
    specificity_difference: Estimate | None = None
    specificity_p: float | None = None
    # Which form of McNemar's test gave each of those P values.
    sensitivity_test: Method | None = field(default=None, metadata=UNPUBLISHED)
    specificity_test: Method | None = field(default=None, metadata=UNPUBLISHED)
    sensitivity_non_inferior: bool | None = None
    specificity_non_inferior: bool | None = None
    # First over second, for a pair that is shown or where the unverified matter.
    sensitivity_ratio: Estimate | None = None
    false_positive_ratio: Estimate | None = None
    ppv_ratio: Estimate | None = None
    npv_ratio: Estimate | None = None
    lr_positive_ratio: Estimate | None = None
    lr_negative_ratio: Estimate | None = None
    at_specificity: tuple[FixedRate, ...] = field(default=(), metadata=OPTIONAL)
    at_sensitivity: tuple[FixedRate, ...] = field(default=(), metadata=OPTIONAL)
    # In a reader study: the degrees of freedom of `z`, each reader's difference, and the comparison for these readers.
    df: float | None = field(default=None, metadata=OPTIONAL)
    readers: tuple[ReaderDifference, ...] = field(default=(), metadata=OPTIONAL)
    fixed_readers: "Comparison | None" = field(default=None, metadata=OPTIONAL)
    likelihood_ratio: LikelihoodRatio | None = field(default=None, metadata=OPTIONAL)
    # Whether the AUCs were taken as independent, since the tests differ in no predictor that is shown to matter.
    are_alike: bool = field(default=False, metadata=UNPUBLISHED)
    shared: tuple[SharedFigures, ...] = field(default=(), metadata=OPTIONAL)
    intention_to_diagnose: "Comparison | None" = field(default=None, metadata=OPTIONAL)
    ruling_in: "Comparison | None" = field(default=None, metadata=OPTIONAL)
    validation: "Comparison | None" = None
    validation_sets: tuple["Comparison", ...] = ()
    withheld: Mapping[str, Reason] = field(default_factory=dict)

    def disagrees(self, measure: str, confidence: Decimal) -> bool:
        """Whether only one of the interval and McNemar's test shows a difference in sensitivity, or specificity."""
        difference, p, test = (getattr(self, f"{measure}_{part}") for part in ("difference", "p", "test"))
        return bool(test and (difference.low > 0 or difference.high < 0) != (p < 1 - confidence))


@dataclass(frozen=True)
class Omnibus:
    """Whether the AUCs of three or more tests differ, in the `n` participants who have every result.

    `chi_squared` is DeLong's statistic, and `delong_p` its large-sample P value. In small samples and with clusters,
    `p` treats the statistic as Hotelling's T², with a covariance that rests on `covariance_df` degrees of freedom.
    Where that is None, `p` is the large-sample one.
    """

    n: int
    chi_squared: float | None
    df: int | None
    p: float | None
    withheld: Reason | None = None
    validation: "Omnibus | None" = None
    validation_sets: tuple["Omnibus", ...] = ()
    covariance_df: float | None = None
    delong_p: float | None = None


@dataclass(frozen=True)
class SetComparison:
    """One test's AUC in the first validation set minus that in the second. P is not adjusted."""

    first: str
    second: str
    auc_difference: Estimate | None = None
    p: float | None = None
    is_disputed: bool = field(default=False, metadata=UNPUBLISHED)
    withheld: Mapping[str, Reason] = field(default_factory=dict)
