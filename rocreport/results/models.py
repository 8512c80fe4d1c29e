"""A fitted panel, and how well predicted risks agree with what happened."""

from collections.abc import Mapping
from dataclasses import dataclass, field

from rocreport.results import OPTIONAL, UNPUBLISHED, Block
from rocreport.results.plot_data import Band, DecisionCurve, Line
from rocreport.stats.auc.within_clusters import ClusterArea
from rocreport.stats.estimate import Estimate, Method, Reason


@dataclass(frozen=True, kw_only=True)
class Coefficient:
    """The change in log odds for one unit of the predictor `name`, or for its `level` against its `reference` level.

    `printed` is `value` as the equation has it. The limits and `p` come from one `method`.
    """

    name: str
    label: str
    unit: str
    level: str | None
    reference: str | None
    value: float
    printed: float
    se: float
    low: float | None
    high: float | None
    p: float | None
    method: Method
    odds_ratio: Estimate | None
    withheld: Mapping[str, Reason] = field(default_factory=dict, metadata=OPTIONAL)


@dataclass(frozen=True)
class AddedValue:
    """A test of the panel against the same panel without the predictor `name`."""

    name: str
    label: str
    chi_squared: float | None
    df: int
    p: float | None
    n_missing: int
    withheld: Reason | None = None


@dataclass(frozen=True, kw_only=True)
class Model:
    """A logistic model, fitted to the development rows. With `firth`, they were separated and the fit is penalised.

    `is_risk` is False where the score is no population's risk: in a case-control study with no prevalence.
    `chi_squared` and `p` test all the terms together. `variance_factor` multiplies the variance of every
    cross-validated estimate, and is 1 unless the model is overfitted. `resamples` are those behind
    `optimism_corrected_auc`. `curve_auc` is the area under the curve of the cross-validated results, which is near the
    mean of the folds' AUCs that the test's `auc` is.

    With `by_cluster`, each of the `folds` is one cluster, and the test's `auc` is the mean within those that hold both
    states. `clusters` has those that are large enough to print. Harrell's correction is then None.
    """

    intercept: float
    printed_intercept: float
    coefficients: tuple[Coefficient, ...]
    added_value: tuple[AddedValue, ...]
    firth: bool
    is_risk: bool
    chi_squared: float | None
    p: float | None
    apparent_auc: float
    curve_auc: float
    optimism_corrected_auc: float | None
    resamples: int
    folds: int
    repeats: int
    variance_factor: float
    by_cluster: bool
    # Whether the cross-validated results were put on the printed equation's scale.
    is_matched: bool = field(default=False, metadata=UNPUBLISHED)
    clusters: tuple[ClusterArea, ...] = field(default=(), metadata=OPTIONAL)
    withheld: Mapping[str, Reason] = field(default_factory=dict, metadata=OPTIONAL)


@dataclass(frozen=True, kw_only=True)
class Calibration:
    """Perfect calibration has an intercept of 0, a slope of 1, and as many cases observed as expected.

    `observed` is the share with the condition and `expected` the mean risk. `n_certain` risks were exactly 0 or 1.
    `curve` and `band` give the observed share against the risk, and `groups` the same in groups of rising risk.
    """

    observed: float
    expected: float
    intercept: Estimate | None
    slope: Estimate | None
    observed_expected: Estimate | None
    brier: Estimate
    n_certain: int
    withheld: Mapping[str, Reason] = field(default_factory=dict)
    curve: Line | None = field(default=None, metadata=UNPUBLISHED)
    band: Band | None = field(default=None, metadata=UNPUBLISHED)
    groups: Line | None = field(default=None, metadata=UNPUBLISHED)


@dataclass(frozen=True)
class NetBenefit:
    """Of treating those whose risk is at least `threshold`, and of treating `everyone`, at this `prevalence`."""

    threshold: float
    value: float
    everyone: float
    prevalence: float


@dataclass(frozen=True, kw_only=True)
class RiskSummary(Block):
    calibration: Calibration | None = field(default=None, metadata=OPTIONAL)
    net_benefit: tuple[NetBenefit, ...] = field(default=(), metadata=OPTIONAL)
    risk_decisions: DecisionCurve | None = field(default=None, metadata=UNPUBLISHED)
