"""Each reader's accuracy, and how far the readers agree."""

from dataclasses import dataclass, field

from rocreport.results import UNPUBLISHED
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
