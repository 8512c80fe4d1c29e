"""One entry of `cutoffs` or `intervals`: from what was typed to one spelling, and from that to a request."""

import re
from dataclasses import dataclass, field
from decimal import Decimal
from typing import Literal, cast

from rocreport.errors import KeyPath
from rocreport.study.fields import typed_number
from rocreport.study.formulas import parse_formula
from rocreport.study.spelling import cased_key, label_key, listed, name_key, plain_signs, quoted, suggestion

Operator = Literal[">=", ">", "<=", "<"]
CriterionName = Literal["prespecified", "youden", "closest", "cost", "min_sensitivity", "min_specificity"]
ZoneName = Literal["rule_out", "rule_in"]
CRITERIA = ("youden", "closest", "cost")
_RULE = re.compile(r"([<>]=?) ?(.+)")


class CutoffOrigin:
    """How a cut-off was arrived at, for a request and for its result."""

    criterion: CriterionName
    prespecified: bool | None

    @property
    def typed(self) -> bool:
        return self.criterion == "prespecified"

    @property
    def chosen(self) -> bool:
        """From these data: by a criterion, or by the authors once they had seen them."""
        return not self.typed or self.prespecified is False


@dataclass(frozen=True)
class CutoffRequest(CutoffOrigin):
    """One entry of `cutoffs`, understood. A typed one has an operator and a position; see `ResultScale`.

    The criterion of every typed cut-off is "prespecified". `prespecified` is what the study says of it, if anything.

    A cut-off that varies has `groups`, a request for each value of the column `by`, or else a `formula`. Its criterion
    is that of the first group to have one. `key` is its place in the test's settings.
    """

    criterion: CriterionName
    operator: Operator | None = None
    position: float | None = None
    minimum: Decimal | None = None
    prespecified: bool | None = field(default=None, compare=False)
    by: str = ""
    groups: tuple[tuple[str, "CutoffRequest"], ...] = ()
    formula: str = ""
    zone: ZoneName | None = None
    key: KeyPath = field(default=(), compare=False)

    @property
    def column(self) -> str:
        """For a cut-off that varies, the name of its entry in `Readings.cutoff_columns`."""
        return ".".join(map(str, self.key)) if self.groups or self.formula else ""

    @property
    def inputs(self) -> tuple[str, ...]:
        """The columns that decide each row's cut-off."""
        if self.formula:
            return parse_formula(self.formula).columns
        return (self.by,) if self.by else ()

    @property
    def stated_minimum(self) -> float | None:
        return None if self.minimum is None else float(self.minimum)

    @property
    def parts(self) -> tuple["CutoffRequest", ...]:
        """Each group's request, or else this one."""
        return tuple(request for _, request in self.groups) or (self,)


@dataclass(frozen=True)
class ResultScale:
    """A test's results: its `levels`, or else numbers. A `spelt` method raises ValueError with what to write."""

    levels: tuple[str, ...]
    direction: Literal["higher", "lower"] | None

    @property
    def inclusive(self) -> Operator:
        return "<=" if self.direction == "lower" else ">="

    def position(self, value: str) -> float:
        """A number as it is, or a level as its index in `levels`: the scale of the cohort's readings."""
        return float(self.levels.index(value)) if self.levels else float(value)

    def request(self, cutoff: str) -> CutoffRequest:
        if cutoff not in self.levels:
            if cutoff in CRITERIA:
                return CutoffRequest(cast(CriterionName, cutoff))
            if rule := re.fullmatch(r"([<>]=?) (.+)", cutoff, re.DOTALL):
                return CutoffRequest("prespecified", cast(Operator, rule[1]), self.position(rule[2]))
        return CutoffRequest("prespecified", self.inclusive, self.position(cutoff))

    def spelt_cutoff(self, typed: str) -> str:
        """A level wins over a keyword or a rule that is written the same way."""
        if level := self._level(typed):
            return level
        if name_key(typed) in CRITERIA:
            return name_key(typed)
        if name_key(typed).startswith("min"):
            raise ValueError("is not a cut-off. Write {min_sensitivity: 0.95} or {min_specificity: 0.9}.")
        return self.spelt_rule(typed, CRITERIA)

    def spelt_rule(self, typed: str, keywords: tuple[str, ...] = ()) -> str:
        if self._level(typed) or not (rule := _RULE.fullmatch(plain_signs(typed))):
            return self.spelt_value(typed, keywords)
        if rule[1][0] != self.inclusive[0]:
            basis = "levels, which run from least to most suggestive" if self.levels else f"direction: {self.direction}"
            advice = f"A rule says who is positive: use {self.inclusive[0]} or {self.inclusive}."
            raise ValueError(f"opposes {basis}. {advice}")
        return f"{rule[1]} {self.spelt_value(rule[2])}"

    def operator_and_formula(self, typed: str) -> tuple[Operator, str]:
        """A formula may start with an operator, as a rule does."""
        if self.levels:
            raise ValueError("is a formula, which needs a numeric test. For levels, give by and values.")
        start = re.match(r"\s*([<>]=?|[≥≤])", typed)
        operator = plain_signs(start[1]) if start else self.inclusive
        if operator[0] != self.inclusive[0]:
            raise ValueError(f"opposes direction: {self.direction}. Use {self.inclusive[0]} or {self.inclusive}.")
        after_operator = typed[start.end() :] if start else typed
        formula = " ".join(line.strip() for line in after_operator.strip().splitlines())
        if parse_formula(formula).kind not in ("number", "any"):
            raise ValueError("is not a threshold. Write only the number that the result is compared with.")
        return cast(Operator, operator), formula

    def spelt_value(self, typed: str, keywords: tuple[str, ...] = ()) -> str:
        if level := self._level(typed):
            return level
        hint = suggestion(typed, (*self.levels, *keywords))
        if self.levels:
            raise ValueError(f"is not a level.{hint or f' The levels are {listed(self.levels)}.'}")
        try:
            typed_number(typed)
        except ValueError:
            others = f"; a rule such as {quoted(self.inclusive[0] + ' 0.5')}; or {', '.join(keywords)}"
            form = "with a decimal point and no unit, % sign or thousands separator"
            advice = f" Write a number as the data hold it, {form}{others if keywords else ''}."
            raise ValueError(f"is not a number.{hint or advice}") from None
        return plain_signs(typed)

    def _level(self, typed: str) -> str | None:
        alike = [level for level in self.levels if label_key(level) == label_key(typed)]
        return next((level for level in alike if len(alike) == 1 or cased_key(level) == cased_key(typed)), None)
