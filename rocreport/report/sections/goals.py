"""The study's goals, judged together."""

from dataclasses import dataclass
from functools import cached_property

from rocreport.report import formatting
from rocreport.report.sections.context import RowSetResults, Section
from rocreport.results.evaluation import Evaluation, Goal


@dataclass(frozen=True)
class JudgedGoal:
    """One goal of one test, in each reported set of rows. `name` and `minimum` are as a sentence has them."""

    name: str
    minimum: str
    style: str
    by_set: tuple[tuple[RowSetResults, Goal], ...]

    @property
    def goal(self) -> Goal:
        return self.by_set[0][1]

    def sets(self, met: bool | None) -> list[str]:
        return [row_set.title for row_set, goal in self.by_set if goal.met is met]


def goal_wording(test: Evaluation, goal: Goal) -> tuple[str, str, str]:
    """The term for its measure, its minimum as text, and the style of its estimate."""
    if goal.measure == "auc":
        return "auc", formatting.exact(goal.minimum), "share"
    return f"zones_{goal.measure}" if test.zones else goal.measure, formatting.stated_percent(goal.minimum), "percent"


class GoalsSection(Section):
    @cached_property
    def of_each_test(self) -> list[tuple[str, list[JudgedGoal]]]:
        """Each label with its goals. Tests that missed one come first."""
        row_sets, found = self.report.reported, []
        for tests in zip(*(row_set.tests for row_set in row_sets), strict=True):
            goals = []
            for in_sets in zip(*(test.goals for test in tests), strict=True):
                term, minimum, style = goal_wording(tests[0], in_sets[0])
                name = self.words["the_auc" if term == "auc" else term]
                goals.append(JudgedGoal(name, minimum, style, tuple(zip(row_sets, in_sets, strict=True))))
            found += [(tests[0].label, goals)] if goals else []
        return sorted(found, key=lambda test: not any(goal.sets(False) for goal in test[1]))

    @property
    def count(self) -> int:
        return sum(len(goals) for _, goals in self.of_each_test)

    @property
    def outcomes(self) -> set[bool | None]:
        """Of every goal in every set: met, not met, or None where it could not be judged."""
        return {goal.met for _, goals in self.of_each_test for judged in goals for _, goal in judged.by_set}

    @property
    def has_estimate(self) -> bool:
        return any(goal.estimate for _, goals in self.of_each_test for judged in goals for _, goal in judged.by_set)
