"""A planned sample size."""

from dataclasses import dataclass, field

from rocreport.results import UNPUBLISHED
from rocreport.study.planning import SampleSize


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
