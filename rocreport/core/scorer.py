"""Where a test's results come from: a column of the data, or a model fitted to some of its rows."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass, replace
from functools import cached_property
from typing import TYPE_CHECKING, Self

from rocreport.core.rows import Rows
from rocreport.data.cohort import Cohort, Readings
from rocreport.stats.arrays import Floats, Mask
from rocreport.stats.estimate import Reason
from rocreport.study.index_tests import IndexTest
from rocreport.study.model import StudySettings

if TYPE_CHECKING:
    from rocreport.core.estimator import AucEstimates, Estimator


@dataclass(frozen=True, eq=False)
class Scorer:
    """A column, whose `readings` are as they were recorded. A fitted model is a subclass."""

    test: IndexTest
    readings: Readings

    @property
    def fitting(self) -> float:
        """What fitting to these rows adds to every variance, as a share of it."""
        return 0.0

    @property
    def apparent(self) -> "Scorer | None":
        """Where `readings` are cross-validated, the results that the printed equation gives in the same rows."""
        return None

    def in_new_rows(self) -> "Scorer":
        """For rows that took no part in a fit."""
        return self.apparent or self

    def results_of(self, others: Readings) -> Floats:
        """The results of people who are not in the cohort."""
        return others.value

    def mapped(self, function: Callable[[Readings], Readings]) -> Self:
        """The same scorer, for a selection or a summary of its rows."""
        return replace(self, readings=function(self.readings))

    def area(self, estimator: "Estimator") -> "AucEstimates | None":
        return estimator.area()

    def reason_against_curve_area(self, estimator: "Estimator") -> Reason | None:
        """Why the AUC is not an area under one curve, as DeLong's test and the bootstrap need it to be."""
        return None

    def contains(self, other: "Scorer") -> bool:
        """Whether this was fitted with all the other's predictors, so that DeLong's test is not valid (Demler 2012)."""
        return False

    def resembles(self, other: "Scorer") -> bool:
        """Whether this was fitted with a predictor of the other's, and nothing else in either is shown to add to it."""
        return False


@dataclass(frozen=True, eq=False)
class StudyData:
    """A study, its cohort, and the scorer of each test by name."""

    study: StudySettings
    cohort: Cohort
    scorers: Mapping[str, Scorer]

    def rows(self, test: IndexTest) -> Rows:
        return Rows.of(test, self.scorers[test.name].readings, self.cohort)

    @cached_property
    def sets_of_rows(self) -> list[tuple[str, Mask]]:
        """The development rows; then all the held-out rows, if there are any; then each named set of them."""
        validation, numbers = self.study.validation, self.cohort.validation_set
        if validation is None or numbers is None:
            return [("", self.cohort.development)]
        named = [(name, numbers == number) for number, name in enumerate(validation.sets, 1)]
        return [("", self.cohort.development), ("", numbers > 0), *named]
