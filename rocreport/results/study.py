"""The results of a whole study."""

from collections.abc import Iterator, Mapping
from dataclasses import dataclass, field
from enum import StrEnum, auto

from rocreport.data.cohort import Source
from rocreport.results import OPTIONAL, UNPUBLISHED
from rocreport.results.comparisons import Comparison, Omnibus
from rocreport.results.designs import Weights
from rocreport.results.evaluation import Evaluation
from rocreport.results.participants import Baseline, Participants
from rocreport.stats.estimate import Reason
from rocreport.study.model import StudySettings
from rocreport.study.planning import SampleSize

CaveatValues = dict[str, float | str]


class CaveatCode(StrEnum):
    """Listed from the most to the least pressing. Each comment names the caveat's `values`."""

    AUC_BELOW_CHANCE = auto()  # auc, validation, set
    READER_BELOW_CHANCE = auto()  # reader (one whose whole interval is below 0.5)
    # unverified, tested, material (whether they could move the answer), false_negatives; excluded (how many more the
    # study leaves out, if they could), chance (if it says so), contradicted (if the results speak against that)
    PARTIAL_VERIFICATION = auto()
    INCORPORATION = auto()  # column (one from which both the test and the state are made), secondary (its name)
    MATCHED = auto()
    DIFFERENT_PARTICIPANTS = auto()  # other (the second test's name), n (who had both results), validation, set
    SPARSE_COMPARISON = auto()  # other (the second test's name), validation, set, secondary; or first and second (sets)
    FITTED_SCORE = auto()
    MISCALIBRATED = auto()  # mean (high or low) and spread (extreme or moderate), if wrong; expected, observed, slope
    FEW_PER_TERM = auto()  # count (of the rarer state), terms, rarer (positive or negative)
    SEPARATED_MODEL = auto()
    ZONES_OVERLAP = auto()  # secondary (its name)
    NO_USEFUL_CUTOFF = auto()  # criterion, calls
    FEW_PARTICIPANTS = auto()  # n_positive, n_negative, validation (whether these are the held-out rows)
    FEW_READERS = auto()  # readers
    UNEVEN_WEIGHTS = auto()  # n_positive, n_negative (the effective numbers)
    FEW_CLUSTERS = auto()  # clusters
    CLUSTERS_SPAN_SUBGROUPS = auto()  # subgroup (its label)
    PERFECT_SEPARATION = auto()
    UNEVEN_INDETERMINATE = auto()  # count_positive, total_positive, count_negative, total_negative
    INDETERMINATE_BY_SUBGROUP = auto()  # subgroup, level, count, tested
    INDETERMINATE_RESULTS = auto()  # count, tested
    UNEVEN_MISSING = auto()  # missing_positive, total_positive, missing_negative, total_negative
    MISSING_RESULTS = auto()  # count, eligible
    INDETERMINATE_REFERENCE = auto()  # count, eligible
    CENSORED_VALUES = auto()  # count, uncertain (measured values that lie beyond a censoring limit)
    COVARIATES_EXTRAPOLATED = auto()  # count, total_positive
    CASE_CONTROL = auto()
    DATA_DRIVEN_CUTOFF = auto()  # primary (whether the primary cut-off is a chosen one)
    UNSTABLE_CUTOFF = auto()  # none: see the primary cut-off's interval
    TIED_CUTOFFS = auto()  # criterion, count (of optima, the printed one included)
    PREVALENCE_UNKNOWN = auto()


@dataclass(frozen=True)
class Caveat:
    """`test` is a test's name, or None where the caveat is about the whole study."""

    code: CaveatCode
    test: str | None = None
    values: Mapping[str, float | str] = field(default_factory=dict)


@dataclass(frozen=True)
class Prevalence:
    """The one prevalence that costs use for every test: the stated one, or else the cohort's."""

    value: float
    stated: bool


@dataclass(frozen=True)
class Costs:
    """`cost_ratio` is the harm of a miss over that of a false alarm; `threshold_probability` is 1/(1 + ratio)."""

    cost_ratio: float
    threshold_probability: float


@dataclass(frozen=True)
class Requirement:
    """`aim` is `precision`, `goal`, `both_goals`, `one_auc` or `paired_aucs`; `measure` is what it is about.

    `formula_total` is the total by the published large-sample formula: Buderer's for precision, and Obuchowski's for
    an AUC. `low` and `high` are the limits to expect, where the aim is precision.
    """

    aim: str
    measure: str
    cases: int
    controls: int
    total: int
    formula_total: int | None = None
    low: float | None = None
    high: float | None = None


@dataclass(frozen=True)
class Plan:
    """`total` meets every requirement. `proportion_interval` is the one that precision and goals were planned for."""

    requirements: tuple[Requirement, ...]
    total: int
    proportion_interval: str
    inputs: SampleSize = field(metadata=UNPUBLISHED)


@dataclass(frozen=True, kw_only=True)
class SecondaryResults:
    """Each test has its counts, AUC and cut-offs. Under `per: cluster`, `participants` counts the eligible clusters,
    and `observations` the rows behind them. An analysis that is `withheld` has no tests.
    """

    name: str
    participants: Participants
    observations: Participants | None
    choose_again: bool
    tests: tuple[Evaluation, ...] = ()
    comparisons: tuple[Comparison, ...] = ()
    withheld: Reason | None = field(default=None, metadata=OPTIONAL)


@dataclass(frozen=True, kw_only=True)
class Results:
    """`participants` is None for curve points, and `prevalence` where none is known."""

    participants: Participants | None
    baseline: Baseline | None
    readers: tuple[str, ...] = ()
    weights: Weights | None = None
    prevalence: Prevalence | None
    costs: Costs | None
    tests: tuple[Evaluation, ...]
    comparisons: tuple[Comparison, ...]
    omnibus: Omnibus | None
    secondary: tuple[SecondaryResults, ...] = ()
    sample_size: Plan | None
    caveats: tuple[Caveat, ...] = ()
    study: StudySettings = field(metadata=UNPUBLISHED, repr=False)
    source: Source = field(metadata=UNPUBLISHED)


def in_each_set(found: Evaluation) -> Iterator[tuple[Evaluation, CaveatValues]]:
    """The development rows and each held-out set, with the values that tell a caveat's reader which is meant."""
    yield found, {"validation": False}
    for rows in found.reported if found.validation else ():
        yield rows, {"validation": True, **({"set": rows.name} if found.validation_sets else {})}
