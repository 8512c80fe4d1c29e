"""Between oriented scores and the rules that a user writes and reads."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from math import inf, nan, nextafter
from sys import float_info

import numpy as np

from rocreport.core.rows import Rows, orientation
from rocreport.data.cohort import Readings
from rocreport.results.cutoffs import GroupRule, Rule
from rocreport.stats.arrays import Floats, Mask
from rocreport.stats.roc.curve import RocCurve
from rocreport.stats.rounding import roundest, shortened, significant_digits
from rocreport.study.cutoffs import CutoffRequest, Operator
from rocreport.study.index_tests import IndexTest

EVERYONE = Rule(operator=None, value=None, calls="everyone")
NOBODY = Rule(operator=None, value=None, calls="nobody")

_OPERATORS: dict[tuple[int, bool], Operator] = {(1, False): ">=", (1, True): ">", (-1, False): "<=", (-1, True): "<"}
# A numeric test with at most this many values, each shared by this many on average, is listed like an ordinal one.
_FEW_VALUES, _SHARED_BY = 20, 3


@dataclass(frozen=True)
class Threshold:
    """A rule as printed, and the same rule as "oriented score ≥ score".

    A rule that varies has no one score. `column` names the rows' entry that holds each one's place in `groups` or,
    where there are none, the value of the formula.
    """

    rule: Rule
    score: float
    column: str = ""
    groups: tuple["Threshold", ...] = ()

    def point_on(self, curve: RocCurve) -> int:
        assert not self.column, "a rule that varies has no point on the curve"
        return 0 if self.rule.calls == "nobody" else curve.point_at(self.score)

    def scores(self, rows: Rows) -> float | Floats:
        """The lowest positive score: in each of these rows, if the rule varies."""
        if not self.column:
            return self.score
        values = rows.cutoff_columns[self.column]
        if self.groups:
            return np.asarray(np.array([group.score for group in self.groups])[values])
        oriented = values if self.rule.operator in (">=", ">") else -values
        return np.nextafter(oriented, inf) if self.rule.operator in (">", "<") else oriented


@dataclass(frozen=True)
class Scale:
    """Only a threshold above `floor` and at most `ceiling` puts every censored result on a known side.

    `censored` holds the values of those results, in the user's units. `cutoff_texts` are those of `Readings`.
    """

    test: IndexTest
    floor: float = -inf
    ceiling: float = inf
    censored: frozenset[float] = frozenset()
    cutoff_texts: Mapping[str, str] = field(default_factory=dict)

    @classmethod
    def of(cls, test: IndexTest, readings: Readings) -> "Scale":
        if readings.censored is None:
            return cls(test, cutoff_texts=readings.cutoff_texts)
        score, side = readings.value * orientation(test), readings.censored * orientation(test)
        floor, ceiling = float(score[side < 0].max(initial=-inf)), float(score[side > 0].min(initial=inf))
        censored = frozenset(np.unique(readings.value[side != 0]).tolist())
        return cls(test, floor, ceiling, censored, readings.cutoff_texts)

    @property
    def sign(self) -> int:
        return orientation(self.test)

    def allows(self, score: float | Floats) -> Mask:
        return np.asarray((self.floor < score) & (score <= self.ceiling))

    def is_continuous(self, curve: RocCurve) -> bool:
        """A model's results count as such however few they are, since none is a number that anyone recorded."""
        if self.test.model:
            return True
        return self.test.kind == "numeric" and not has_few_values(curve.last, curve.n_cases + curve.n_controls)

    def at(self, position: float, strict: bool = False) -> Threshold:
        """The rule at a number in the user's units, or at a level's index."""
        value: float | str = position + 0.0
        if self.test.kind == "ordinal":
            value = self.test.levels[int(position)]
        elif self.test.kind == "binary":
            value = ", ".join(self.test.positive)
        score = self.sign * position
        rule = Rule(operator=_OPERATORS[self.sign, strict], value=value)
        return Threshold(rule, nextafter(score, inf) if strict else score)

    def stated(self, request: CutoffRequest) -> Threshold:
        if request.groups:
            return self.by_group(request, [self.stated(part) for part in request.parts])
        if request.formula:
            formula = self.cutoff_texts.get(request.column, request.formula)
            return Threshold(Rule(operator=request.operator, value=None, formula=formula), nan, request.column)
        assert request.position is not None
        return self.at(request.position, strict=request.operator in (">", "<"))

    def by_group(self, request: CutoffRequest, groups: Sequence[Threshold]) -> Threshold:
        rules = tuple(
            GroupRule(**vars(found.rule), name=name, criterion=part.criterion, minimum=part.stated_minimum)
            for (name, part), found in zip(request.groups, groups, strict=True)
        )
        by = self.cutoff_texts.get(request.column, request.by)
        return Threshold(Rule(operator=None, value=None, by=by, groups=rules), nan, request.column, tuple(groups))

    def chosen(self, curve: RocCurve, point: int) -> Threshold:
        if curve.fp[point] == curve.n_controls and curve.tp[point] == curve.n_cases:
            return Threshold(EVERYONE, -inf)
        if curve.fp[point] == 0 and curve.tp[point] == 0:
            return Threshold(NOBODY, inf)
        return self.observed(curve, point)

    def observed(self, curve: RocCurve, point: int) -> Threshold:
        """The shortest rule that gives this point of the curve."""
        score = float(curve.threshold[point])
        if self.test.kind != "numeric":
            return self.at(self.sign * score)
        if self.sign * score in self.censored and _lies_just_above_a_typed_number(score):
            return self.at(self.sign * nextafter(score, -inf), strict=True)
        below = float(curve.threshold[point + 1]) if point < curve.last else -inf
        return self.at(self.sign * shortened(score, max(below, self.floor) if score > self.floor else below))

    def chosen_hiding_extreme(self, curve: RocCurve, point: int) -> Threshold:
        """As `chosen`, but a round number stands in for a continuous test's most extreme result."""
        if point != 1 or not self.is_continuous(curve) or curve.threshold[1] >= self.ceiling or curve.last == 1:
            return self.chosen(curve, point)
        return self.at(self.sign * roundest(max(float(curve.threshold[2]), self.floor), float(curve.threshold[1])))

    def range_between(self, curve: RocCurve, strictest: int, lenient: int) -> tuple[float | str | None, ...]:
        """Two points as values, the lower first. None stands for the end of the range, which stays unprinted."""
        ends = [
            None if point == 1 and self.is_continuous(curve) else self.chosen(curve, point).rule.value
            for point in (lenient, strictest)
        ]
        return tuple(ends[:: self.sign])

    def result_label(self, value: float) -> float | str:
        """A result as it was recorded: a number, or text such as `<0.1`."""
        for mark, sign in ((">", 1), ("<", -1)):
            if value in self.censored and _lies_just_above_a_typed_number(sign * value):
                return mark + repr(sign * nextafter(sign * value, -inf) + 0.0).removesuffix(".0")
        return value

    def positions(self, scores: Floats) -> Floats:
        return self.sign * scores + 0.0


def has_few_values(values: int, participants: int) -> bool:
    return values <= _FEW_VALUES and participants >= _SHARED_BY * values


def _lies_just_above_a_typed_number(score: float) -> bool:
    """Tells a result recorded as `>x` from one recorded as `≥x`."""
    below = nextafter(score, -inf)
    return below == 0 or (abs(score) > float_info.min and significant_digits(below) <= float_info.dig)
