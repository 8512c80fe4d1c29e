"""The `sample_size` section, which `rocreport plan` also fills."""

from collections.abc import Iterator
from decimal import Decimal
from typing import Self

from pydantic import Field, model_validator

from rocreport.study.fields import FiniteDecimal, Probability, Settings

# Past these, a study needs a million participants or more, and their exact power is slow to work out.
_FINEST = Decimal("0.0001")
_RAREST = Decimal("0.000001")
_SMALLEST_EFFECT = Decimal("0.003")  # in standard deviations


class SampleSize(Settings):
    sensitivity: Probability | None = None
    """Expected sensitivity. Needs `half_width` or `min_sensitivity`."""
    specificity: Probability | None = None
    """Expected specificity. Needs `half_width` or `min_specificity`."""
    half_width: Probability | None = None
    """Half the wanted width of their confidence intervals, which are not symmetrical near 100%."""
    min_sensitivity: Probability | None = None
    """The goal that sensitivity must be shown to exceed."""
    min_specificity: Probability | None = None
    """The goal that specificity must be shown to exceed."""
    auc: Probability | None = None
    """Expected AUC."""
    null_auc: Probability = Decimal("0.5")
    """The value that the AUC must be told apart from."""
    second_auc: Probability | None = None
    """Expected AUC of a second test in the same participants. Needs `correlation`."""
    correlation: FiniteDecimal | None = Field(None, ge=0, lt=1)
    """Correlation between the two estimated AUCs. 0 is the cautious choice."""
    prevalence: Probability | None = None
    """Expected share of participants with the condition."""
    controls_per_case: FiniteDecimal | None = Field(None, gt=0, le=10_000)
    """In place of `prevalence`, where the two groups are recruited apart."""
    confidence: Probability = Decimal("0.95")
    """Confidence level for `half_width`."""
    power: Probability = Decimal("0.8")
    """Wanted power. With two goals, it is that of meeting both."""
    alpha: Probability = Decimal("0.05")
    """Type I error rate."""
    sides: int = Field(2, ge=1, le=2)
    """Whether `alpha` is one-sided or two-sided. A goal judged by a 95% interval is two-sided at 0.05."""

    @model_validator(mode="after")
    def _asks_a_whole_question(self) -> Self:
        if faults := [*self._proportion_faults(), *self._area_faults(), *self._setting_faults()]:
            raise ValueError("; ".join(faults))
        return self

    def _proportion_faults(self) -> Iterator[str]:
        for name in ("sensitivity", "specificity"):
            expected, goal = getattr(self, name), getattr(self, f"min_{name}")
            if expected and not (goal or self.half_width):
                yield f"`{name}` needs `half_width` or `min_{name}`"
            if goal and not (expected and expected > goal):
                yield f"`min_{name}` needs an expected `{name}` above it"
            elif goal and expected - goal < max(_FINEST, _SMALLEST_EFFECT * (goal * (1 - goal)).sqrt()):
                yield f"`{name}` is too close to `min_{name}` to plan for: move them further apart"
        if self.half_width and self.half_width < _FINEST:
            yield f"`half_width` must be at least {_FINEST}"
        if self.half_width and not (self.sensitivity or self.specificity):
            yield "`half_width` needs an expected `sensitivity` or `specificity`"

    def _area_faults(self) -> list[str]:
        if self.second_auc is None:
            if self.correlation is not None:
                return ["`correlation` needs `auc` and `second_auc`"]
            return ["`auc` must differ from `null_auc`"] if self.auc == self.null_auc else []
        if self.auc in (None, self.second_auc):
            return ["`second_auc` needs an `auc` that differs from it"]
        return ["`second_auc` needs `correlation` (0 is the cautious choice)"] if self.correlation is None else []

    def _setting_faults(self) -> Iterator[str]:
        if not (self.sensitivity or self.specificity or self.auc):
            yield "give an expected `sensitivity`, `specificity` or `auc`"
        if (self.prevalence is None) == (self.controls_per_case is None):
            yield "give either `prevalence` or `controls_per_case`"
        if self.prevalence and min(self.prevalence, 1 - self.prevalence) < _RAREST:
            yield f"`prevalence` must lie between {_RAREST} and {1 - _RAREST}"
        if self.controls_per_case and self.controls_per_case < _RAREST:
            yield f"`controls_per_case` must be at least {_RAREST}"
        if max(self.power, self.confidence, 1 - self.alpha) > 1 - _RAREST:
            yield f"`power` and `confidence` must be at most {1 - _RAREST}, and `alpha` at least {_RAREST}"
        if self.power < Decimal("0.5") or self.alpha >= Decimal("0.5"):
            yield "`power` must be at least 0.5 and `alpha` below 0.5"
