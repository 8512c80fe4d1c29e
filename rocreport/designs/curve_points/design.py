"""A published curve gives rates and an area, and no count or confidence limit."""

from collections.abc import Iterator, Mapping
from dataclasses import dataclass, replace
from typing import Self

import numpy as np

from rocreport.core.design import Design
from rocreport.core.estimator import AucEstimates, Estimator, Output
from rocreport.core.rules import Threshold
from rocreport.core.scorer import Scorer, StudyData
from rocreport.core.two_by_two import TwoByTwo
from rocreport.data.cohort import Truth
from rocreport.data.table import DataTable
from rocreport.designs.curve_points.reading import read_curve
from rocreport.designs.independent.design import Counted
from rocreport.designs.independent.two_by_two import CountedTable
from rocreport.errors import Fault, InputError, refuse
from rocreport.stats.arrays import Mask
from rocreport.stats.estimate import Estimate, Method, Reason
from rocreport.stats.roc.area import auc
from rocreport.stats.roc.curve import RocCurve


@dataclass(frozen=True, eq=False)
class PublishedCurves(Design):
    """`points` go by test name."""

    points: Mapping[str, RocCurve]

    @classmethod
    def read(cls, data: StudyData, table: DataTable) -> Self:
        points, faults, rows = {}, list[Fault](), data.cohort.ledger.included
        for index, test in enumerate(data.study.tests):
            assert test.curve
            try:
                points[test.name] = read_curve(test, test.curve, data.study.dataset, table, rows, ("tests", index))
            except InputError as error:
                faults += error.faults
        refuse(dict.fromkeys(faults))
        return cls(data, points)

    def counts_to_confirm(self) -> Iterator[tuple[int, str]]:
        for test in self.data.study.tests:
            published = self.points[test.name].threshold[1:-1]  # the two corners were added
            yield len(published), f"points of a curve for {test.label}"

    def estimator(self, scorer: Scorer, rows: Mask) -> Estimator:
        return _FromPoints(self.data.rows(scorer.test), self.data.study.analysis, 0.0, self.points[scorer.test.name])


@dataclass(frozen=True, eq=False)
class _FromPoints(Counted):
    """It has no rows. The cells of a table are the published rates, as counts out of a large number."""

    points: RocCurve

    omitted = frozenset(
        {Output.HEAD_COUNTS, Output.FLOW, Output.MANN_WHITNEY, Output.COMPARISONS, Output.AVERAGE_PRECISION_LIMITS}
    )

    @property
    def has_curve(self) -> bool:
        return True

    @property
    def curve(self) -> RocCurve:
        return self.points

    def area(self, value: float | None = None) -> AucEstimates:
        return AucEstimates(Estimate(auc(self.points), method=Method.TRAPEZOID, withheld=Reason.CURVE_POINTS))

    def bootstrap_plan(self, area: AucEstimates) -> Reason:
        return Reason.CURVE_POINTS

    def table_at(self, threshold: Threshold) -> TwoByTwo:
        curve, point = self.points, threshold.point_on(self.points)
        cells = np.zeros((2, len(Truth), 1), dtype=np.int64)
        cells[:, Truth.POSITIVE, 0] = curve.tp[point], curve.n_cases - curve.tp[point]
        cells[:, Truth.NEGATIVE, 0] = curve.fp[point], curve.n_controls - curve.fp[point]
        return _TableOfRates(cells, replace(self.intervals, withheld=Reason.CURVE_POINTS))


class _TableOfRates(CountedTable):
    @property
    def counts(self) -> None:
        return None

    def measure(self, name: str, prevalence: float | None = None) -> Estimate | None:
        found = super().measure(name, prevalence)
        return found and replace(found, count=None, total=None)
