"""What only some designs report."""

from dataclasses import dataclass, field

from rocreport.results import UNPUBLISHED, Block
from rocreport.results.cutoffs import CorrectedTest
from rocreport.results.participants import Clusters
from rocreport.results.plot_data import Line
from rocreport.stats.estimate import Estimate

# For each measure, the fields of a comparison that hold its difference, its P value and its verdict.
COMPARED = {
    "auc": ("auc_difference", "p", "non_inferior"),
    "sensitivity": ("sensitivity_difference", "sensitivity_p", "sensitivity_non_inferior"),
    "specificity": ("specificity_difference", "specificity_p", "specificity_non_inferior"),
}


@dataclass(frozen=True, kw_only=True)
class ReaderResult:
    """One reader with one test, at its primary cut-off. The limits hold for this reader in other participants."""

    name: str
    auc: Estimate | None
    sensitivity: Estimate | None
    specificity: Estimate | None
    tp: int | None
    fp: int | None
    fn: int | None
    tn: int | None
    roc: Line | None = field(default=None, metadata=UNPUBLISHED)


@dataclass(frozen=True)
class FixedReaders:
    """The readers' means at the primary cut-off, with limits that hold for these readers alone."""

    auc: Estimate | None
    sensitivity: Estimate | None
    specificity: Estimate | None


@dataclass(frozen=True)
class ReaderAgreement:
    """At the primary cut-off: the share of `pairs` of readers who agree, and Fleiss's `kappa`, for these readers.

    `concordance` is Kendall's W of the ratings themselves, and None for a binary test.
    """

    pairs: Estimate
    kappa: Estimate | None
    concordance: float | None


@dataclass(frozen=True)
class ReaderDifference:
    """One reader's AUC with the first test minus that with the second."""

    name: str
    auc_difference: Estimate | None


@dataclass(frozen=True)
class StateWeights:
    """The eligible of one state: the `total` of their weights, the mean, and Kish's effective number of them."""

    total: float
    mean: float
    effective: float


@dataclass(frozen=True)
class Weights:
    """`ratio` is the heaviest sampling weight over the lightest."""

    positive: StateWeights
    negative: StateWeights
    ratio: float
    strata: int


@dataclass(frozen=True, kw_only=True)
class DesignFindings(Block):
    """What a design adds to one test's results."""

    clusters: Clusters | None = None
    verification_corrected: CorrectedTest | None = None
    readers: tuple[ReaderResult, ...] = ()
    fixed_readers: FixedReaders | None = None
    reader_agreement: ReaderAgreement | None = None
    has_sampling_weights: bool = field(default=False, metadata=UNPUBLISHED)


@dataclass(frozen=True, kw_only=True)
class DesignSummary:
    """What a design adds to the description of the whole sample."""

    clusters: Clusters | None = None
    weights: Weights | None = None
    readers: tuple[str, ...] = ()
