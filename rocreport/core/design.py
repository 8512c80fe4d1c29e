"""What every design gives. It is chosen once for a study, and then restricted to any part of its rows.

A design is a package under `designs/` with a subclass of `Design`, which speaks for the whole sample, and one of
`Estimator`, which speaks for one test in some rows. `designs/choose.py` picks it, and one design may
build on another. Nothing else imports it.
"""

from abc import ABC, abstractmethod
from collections.abc import Iterator
from dataclasses import dataclass, field, replace
from fractions import Fraction
from typing import NamedTuple

import numpy as np

from rocreport.core.estimator import Estimator
from rocreport.core.rows import cases_and_controls
from rocreport.core.scorer import Scorer, StudyData
from rocreport.data.cohort import Categories, Cohort
from rocreport.data.table import DataTable
from rocreport.errors import Fault
from rocreport.results.designs import DesignSummary
from rocreport.results.study import Caveat, Results
from rocreport.stats.arrays import Floats, Ints, Mask, real_sum
from rocreport.stats.estimate import Reason
from rocreport.study.model import Secondary

AuditColumn = tuple[str, Floats | Ints]


class SamplePrevalence(NamedTuple):
    """`estimated` allows for the design, or else is `withheld`. `observed` is that among those with a state."""

    estimated: Fraction | None
    observed: Fraction | None
    withheld: Reason | None = None


@dataclass(frozen=True, eq=False)
class Design(ABC):
    """How the rows were sampled. A row of `data` is one participant or observation, and every mask marks those.

    It may be laid over an `inner` design, as weights are over clusters. That one answers whatever it leaves alone.
    """

    data: StudyData
    inner: "Design | None" = field(default=None, kw_only=True)

    @abstractmethod
    def estimator(self, scorer: Scorer, rows: Mask) -> Estimator:
        """For one test in these rows: a validation set, say, which is a sample in its own right."""

    def restrict(self, data: StudyData, entry: Secondary, table: DataTable) -> "Design":
        """This design in the rows of a secondary analysis, whose own study, states and scorers are `data`."""
        inner = self.inner.restrict(data, entry, table) if self.inner else None
        return replace(self, data=inner.data if inner else data, inner=inner)

    def splits_into_samples(self, column: Categories) -> bool:
        """Whether each level of a subgroup gets an estimator of its own, in place of a part of the whole one."""
        return self.inner.splits_into_samples(column) if self.inner else False

    def prevalence(self, rows: Mask) -> SamplePrevalence:
        """The share of cases among those whom these rows stand for. None unless they have both states."""
        return self.inner.prevalence(rows) if self.inner else share_of_cases(self.data.cohort, rows)

    @property
    def n_left_out(self) -> int:
        """How many the study leaves out with a result and no state, or 0 if they could move no answer."""
        return self.inner.n_left_out if self.inner else 0

    @property
    def reason_against_verdict(self) -> Reason | None:
        """Why no goal or margin can be judged."""
        return self.inner.reason_against_verdict if self.inner else None

    def faults(self) -> Iterator[Fault]:
        """What the study asks for that this sample cannot support."""
        yield from self.inner.faults() if self.inner else ()

    def caveats(self, results: Results) -> Iterator[Caveat]:
        yield from self.inner.caveats(results) if self.inner else ()

    def summary(self) -> DesignSummary:
        return self.inner.summary() if self.inner else DesignSummary()

    def counts_to_confirm(self) -> Iterator[tuple[int, str]]:
        """What `rocreport check` says of the design: each a count, and what it counts."""
        yield from self.inner.counts_to_confirm() if self.inner else ()

    def audit_columns(self) -> Iterator[AuditColumn]:
        """What the ledger must show of each included row. Whole numbers are codes, from 0."""
        yield from self.inner.audit_columns() if self.inner else ()


def share_of_cases(cohort: Cohort, stands_for: Floats | Mask) -> SamplePrevalence:
    """Where each participant of a row `stands_for` so many."""
    amount = stands_for.astype(np.float64) * cohort.count
    ill, well = (Fraction(real_sum(amount[state])) for state in cases_and_controls(cohort.truth))
    prevalence = ill / (ill + well) if ill and well else None
    return SamplePrevalence(prevalence, prevalence)
