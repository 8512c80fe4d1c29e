"""The sample size that a study's planning inputs call for, under the methods that its report will use."""

from collections.abc import Iterator
from dataclasses import dataclass, replace
from fractions import Fraction
from math import ceil

import numpy as np

from rocreport.results.study import Plan, Requirement
from rocreport.stats import planning
from rocreport.stats.auc.differences import LARGE_GROUP
from rocreport.study.planning import SampleSize

_RATES = "sensitivity", "specificity"
# A cohort that expects fewer of a state may well find almost none.
_FEWEST_IN_A_COHORT = 10


def plan(inputs: SampleSize, proportion_interval: str = "wilson") -> Plan:
    requirements = tuple(_Planner(inputs, proportion_interval == "exact").requirements())
    return Plan(requirements, max(requirement.total for requirement in requirements), proportion_interval, inputs)


@dataclass(frozen=True)
class _Planner:
    inputs: SampleSize
    exact: bool

    @property
    def controls_per_case(self) -> Fraction:
        prevalence = self.inputs.prevalence
        return 1 / Fraction(prevalence) - 1 if prevalence else Fraction(self.inputs.controls_per_case or 0)

    @property
    def alpha(self) -> float:
        """One-sided."""
        return float(self.inputs.alpha) / self.inputs.sides

    def requirements(self) -> Iterator[Requirement]:
        with_goals = [measure for measure in _RATES if getattr(self.inputs, f"min_{measure}")]
        for measure in _RATES:
            if getattr(self.inputs, measure) and self.inputs.half_width:
                yield self._precision(measure)
            if measure in with_goals:
                yield self._goals("goal", measure)
        if len(with_goals) == 2:
            yield self._goals("both_goals", *with_goals)
        if self.inputs.auc:
            yield self._area()

    def _sized(self, aim: str, measure: str, group: Fraction | float) -> Requirement:
        """`group` counts the controls for a specificity, and otherwise the cases."""
        cases = Fraction(group) / (self.controls_per_case if measure == "specificity" else 1)
        controls = cases * self.controls_per_case
        # A cohort is recruited as one group, so only its total is rounded, as Buderer does.
        total = ceil(cases + controls) if self.inputs.prevalence else ceil(cases) + ceil(controls)
        return Requirement(aim, measure, ceil(cases), ceil(controls), total)

    def _precision(self, measure: str) -> Requirement:
        expected, confidence = float(getattr(self.inputs, measure)), float(self.inputs.confidence)
        half_width = float(self.inputs.half_width or 0)

        def is_narrow(size: int) -> bool:
            low, high = planning.expected_limits(expected, size, confidence, self.exact)
            return high - low <= 2 * half_width

        size = planning.smallest_size(is_narrow)
        low, high = planning.expected_limits(expected, size, confidence, self.exact)
        buderer = self._sized("precision", measure, planning.size_for_precision(expected, half_width, confidence))
        return replace(self._sized("precision", measure, size), formula_total=buderer.total, low=low, high=high)

    def _goals(self, aim: str, *measures: str) -> Requirement:
        """The power is that of meeting every goal. Given the groups' sizes, the two rates are independent."""
        given, name = self.inputs, "_and_".join(measures)

        def sized(step: int) -> Requirement:
            """A cohort grows by one participant at each step, and otherwise the group concerned does."""
            if not given.prevalence:
                return self._sized(aim, name, step)
            cases = round(step * given.prevalence)
            return Requirement(aim, name, cases, step - cases, step)

        def has_power(step: int) -> bool:
            need = sized(step)
            if given.prevalence:
                cases, chance = planning.cases_in_cohort(need.total, float(given.prevalence))
            else:
                cases, chance = np.array([need.cases]), np.ones(1)
            for measure in measures:
                rates = float(getattr(given, measure)), float(getattr(given, f"min_{measure}"))
                sizes = cases if measure == "sensitivity" else need.total - cases
                chance = chance * planning.assured_power(*rates, sizes, self.alpha, self.exact)
            return bool(chance.sum() >= float(given.power))

        return sized(planning.smallest_size(has_power))

    def _area(self) -> Requirement:
        """The formulae are for large groups of fixed size. In very small ones, a power of 80% comes to 55–70%."""
        given, ratio = self.inputs, self.controls_per_case
        expected, errors = float(given.auc or 0), (self.alpha, float(given.power))
        if given.second_auc:
            areas = expected, float(given.second_auc), float(given.correlation or 0)
            aim, fewest = "paired_aucs", LARGE_GROUP
            cases = planning.cases_for_paired_areas(*areas, float(ratio), *errors)
        else:
            aim, fewest = "one_auc", _FEWEST_IN_A_COHORT if given.prevalence else 0
            cases = planning.cases_for_one_area(expected, float(given.null_auc), float(ratio), *errors)
        need = self._sized(aim, "auc", max(Fraction(cases), fewest / min(ratio, Fraction(1))))
        return replace(need, formula_total=self._sized(aim, "auc", cases).total)
