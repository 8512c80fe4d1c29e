"""What readers mean for the whole study. The cases are its rows, and a test has a score from each reader in each."""

from collections.abc import Iterator
from dataclasses import dataclass, replace
from typing import Self

import numpy as np

from rocreport.core.design import AuditColumn, Design
from rocreport.core.estimator import Estimator
from rocreport.core.rows import Rows, count_states
from rocreport.core.scorer import Scorer, StudyData
from rocreport.data.table import DataTable
from rocreport.designs.readers.estimator import ReaderMeans, Unread
from rocreport.designs.readers.reading import ReaderGrid, read_readers
from rocreport.errors import Fault, InputError
from rocreport.results.designs import DesignSummary
from rocreport.results.study import Caveat, CaveatCode, Results, in_each_set
from rocreport.stats.arrays import Mask
from rocreport.study.model import Secondary

_FEW_READERS = 5
_FEW_CASES = 10


@dataclass(frozen=True, eq=False)
class Readers(Design):
    """`with_readers` names the tests whose results differ between the readers in some case of the whole study."""

    grid: ReaderGrid
    with_readers: frozenset[str]

    @classmethod
    def of(cls, data: StudyData, grid: ReaderGrid, inherited: frozenset[str] = frozenset()) -> Self:
        scorers = {name: Scorer(each.test, grid.cases.readings[name]) for name, each in data.scorers.items()}
        cases = StudyData(data.study, grid.cases, scorers)
        return cls(cases, grid, inherited | {test.name for test in data.study.tests if _has_readers(cases.rows(test))})

    @classmethod
    def read(cls, data: StudyData, table: DataTable) -> Self:
        found = cls.of(data, read_readers(data.study, table, data.cohort))
        _, development = found.data.sets_of_rows[0]
        cases = count_states(found.data.cohort, development)
        if min(cases.positive, cases.negative) < 2:
            where = " in the development rows" if data.study.validation else ""
            raise InputError(Fault(f"A reader study needs at least two cases of each state{where}.", key=("state",)))
        if not found.with_readers:
            message = "Every reader has the same result for each case, so these are no readings. Check dataset.reader."
            raise InputError(Fault(message, key=("dataset", "reader")))
        return found

    def estimator(self, scorer: Scorer, rows: Mask) -> Estimator:
        own, settings = Rows.of(scorer.test, scorer.readings, self.data.cohort), self.data.study.analysis
        if scorer.test.name in self.with_readers:
            return ReaderMeans(own.where(rows), settings, 0.0, self.grid.printed)
        return Unread(replace(own, score=own.score[0]).where(rows), settings, 0.0)

    def restrict(self, data: StudyData, entry: Secondary, table: DataTable) -> Design:
        """An exclusion takes all of a case's readings or none, so the same readers fill the grid that is left."""
        return self.of(data, read_readers(data.study, table, data.cohort), self.with_readers)

    def caveats(self, results: Results) -> Iterator[Caveat]:
        if len(self.grid.names) < _FEW_READERS:
            yield Caveat(CaveatCode.FEW_READERS, None, {"readers": len(self.grid.names)})
        for rows, where in in_each_set(results.tests[0]):  # every test has the same cases
            sizes = {"n_positive": rows.counts.n_positive or 0, "n_negative": rows.counts.n_negative or 0}
            if min(sizes.values()) < _FEW_CASES:
                yield Caveat(CaveatCode.FEW_PARTICIPANTS, None, {**sizes, **where})
        for test in results.tests:
            for rows, where in in_each_set(test):
                for reader in rows.design.readers:
                    if reader.auc and reader.auc.high is not None and reader.auc.high < 0.5:
                        values = {"reader": reader.name, **(where if test.validation else {})}
                        yield Caveat(CaveatCode.READER_BELOW_CHANCE, test.name, values)

    def summary(self) -> DesignSummary:
        return DesignSummary(readers=self.grid.printed)

    def counts_to_confirm(self) -> Iterator[tuple[int, str]]:
        names, printed = self.grid.names, self.grid.printed
        yield len(names), "readers, who each read every case. Each test's counts are of readings."
        if printed != names:
            numbered = ", ".join(map(" is ".join, zip(printed, names, strict=True)))
            yield len(names), f"names that the report replaces by numbers: {numbered}"

    def audit_columns(self) -> Iterator[AuditColumn]:
        number = np.empty(self.grid.rows.size, np.int64)
        number[self.grid.rows] = np.arange(len(self.grid.names))[:, None]
        yield "reader", number


def _has_readers(rows: Rows) -> bool:
    """False for a program or a laboratory test, whose one result stands beside every reader's."""
    scores = rows.sample.score
    return bool((scores != scores[0]).any())
