"""A rule's 2×2 table in some rows. The design estimates each measure, and this says which there are."""

from abc import ABC, abstractmethod
from collections.abc import Callable
from dataclasses import replace
from typing import TYPE_CHECKING, Any

from rocreport.results.cutoffs import Accuracy, ExpectedCost
from rocreport.stats.counts.ratios import post_test_probability
from rocreport.stats.estimate import Estimate, Method, Reason, transformed
from rocreport.stats.roc.criteria import expected_cost
from rocreport.study.model import StudySettings

if TYPE_CHECKING:
    from rocreport.core.context import StudyContext

RATES, LIKELIHOOD_RATIOS = ("sensitivity", "specificity"), ("lr_positive", "lr_negative")
NEED_PREVALENCE, OF_AGREEMENT = ("accuracy", "ppv", "npv"), ("accuracy", "kappa")

Counts = tuple[int, int, int, int]

# The measures that are one count's share: that count, and the rest.
PROPORTIONS: dict[str, Callable[..., tuple[Any, Any]]] = {
    "sensitivity": lambda tp, fn, fp, tn: (tp, fn),
    "specificity": lambda tp, fn, fp, tn: (tn, fp),
    "false_positive_rate": lambda tp, fn, fp, tn: (fp, tn),
    "accuracy": lambda tp, fn, fp, tn: (tp + tn, fn + fp),
    "prevalence": lambda tp, fn, fp, tn: (tp + fn, fp + tn),
    "ppv": lambda tp, fn, fp, tn: (tp, fp),
    "npv": lambda tp, fn, fp, tn: (tn, fn),
}


def share(count: Any, others: Any) -> Any:
    return count / (count + others)


class TwoByTwo(ABC):
    @property
    @abstractmethod
    def counts(self) -> Counts | None:
        """tp, fn, fp and tn. They are head counts, whatever the measures allow for."""

    @abstractmethod
    def measure(self, name: str, prevalence: float | None = None) -> Estimate | None:
        """None where it is undefined.

        `name` is a field of `Accuracy`, or `positive_share` for the share of results that are positive. `accuracy` and
        `f1` may be asked for at a `prevalence` other than that of these rows.
        """

    def measures(self, *names: str) -> dict[str, Any]:
        return {name: self.measure(name) for name in names}

    @property
    def design_effect(self) -> float:
        """The variance of the sensitivity, over what as many independent rows would give."""
        return 1.0

    def rates_to_correct(self, by_group: bool) -> tuple[list[Estimate | None], Method]:
        """The sensitivity and specificity from which optimism is taken, and the method that the result then has."""
        return [self.measure(name) for name in RATES], Method.OPTIMISM

    def accuracy(self, context: "StudyContext") -> Accuracy:
        """Every measure that the study gives a meaning to."""
        study = context.study
        ratios = () if study.has_comparator else (*LIKELIHOOD_RATIOS, "dor")
        fields = self.measures(*RATES, "false_positive_rate", "youden", *ratios) | self.corrections(study)
        names: tuple[str, ...]
        if study.has_comparator:
            names, reason = OF_AGREEMENT, Reason.CASE_CONTROL if study.design == "case-control" else None
        else:
            names, reason = NEED_PREVALENCE, context.reason_against_prevalence
        fields |= {"withheld": dict.fromkeys(names, reason)} if reason else self.in_population(context)
        tp, fn, fp, tn = self.counts or (None, None, None, None)
        return _with_cost(Accuracy(tp=tp, fn=fn, fp=fp, tn=tn, **fields), context)

    def corrections(self, study: StudySettings) -> dict[str, Any]:
        """Further fields, for a design whose table is biased."""
        return {}

    def in_population(self, context: "StudyContext") -> dict[str, Any]:
        """The fields that depend on how common the condition is: as stated, or else as in these rows."""
        if context.study.has_comparator:
            return self.measures(*OF_AGREEMENT)
        stated = context.stated_prevalence
        accuracy = self.measure("accuracy", stated)
        fields: dict[str, Any] = {"accuracy": accuracy, "f1": accuracy and self.measure("f1", stated)}
        if stated:
            ppv, npv = predictive_values(self.measure("lr_positive"), self.measure("lr_negative"), stated)
            return fields | {"ppv": ppv, "npv": npv, "prevalence": stated}
        prevalence = self.measure("prevalence")
        return fields | self.measures("ppv", "npv") | {"prevalence": prevalence.value if prevalence else None}


def post_test(ratio: Estimate | None, prevalence: float) -> Estimate | None:
    # A ratio of corrected rates is printed in no table, so its method is named with the probabilities.
    method = Method.MOVER_RATIO if ratio and ratio.method is Method.MOVER_RATIO else Method.BAYES
    return ratio and transformed(ratio, lambda value: post_test_probability(value, prevalence), method)


def predictive_values(
    lr_positive: Estimate | None, lr_negative: Estimate | None, prevalence: float
) -> tuple[Estimate | None, Estimate | None]:
    missed = post_test(lr_negative, prevalence)
    return post_test(lr_positive, prevalence), missed and transformed(missed, lambda risk: 1 - risk)


def _with_cost(found: Accuracy, context: "StudyContext") -> Accuracy:
    if (utilities := context.utilities) is None:
        return found
    if (rates := found.unbiased_rates) is None or context.prevalence is None:
        reason = found.unbiased.withheld.get("sensitivity") or context.development.prevalence.withheld
        return replace(found, withheld={**found.withheld, "cost": reason or Reason.UNDEFINED})
    prevalence = float(context.prevalence)
    test, everyone, nobody = (expected_cost(utilities, prevalence, *point) for point in (rates, (1.0, 0.0), (0.0, 1.0)))
    return replace(found, cost=ExpectedCost(test, everyone, nobody, prevalence))
