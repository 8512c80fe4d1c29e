"""One test made ready to evaluate: its scores in some rows, and the rules that were settled in the development rows."""

from collections.abc import Iterator
from dataclasses import dataclass, replace
from fractions import Fraction
from functools import cached_property

from rocreport.core.context import RowSet, StudyContext
from rocreport.core.estimator import AucEstimates, Estimator, Output
from rocreport.core.rows import Rows
from rocreport.core.rules import Scale, Threshold
from rocreport.core.scorer import Scorer
from rocreport.results.cutoffs import OperatingPoint
from rocreport.stats.arrays import Mask, Rate
from rocreport.stats.estimate import Reason
from rocreport.stats.roc import criteria
from rocreport.stats.roc.choice import Candidates, candidates, optima
from rocreport.stats.roc.criteria import expected_cost, indifference_slope
from rocreport.stats.roc.curve import RocCurve
from rocreport.study.cutoffs import CutoffRequest
from rocreport.study.index_tests import IndexTest
from rocreport.study.model import StudySettings


@dataclass(frozen=True, eq=False)
class PreparedTest:
    """The `estimator` has the rows of `row_set`, or a part of them. Only the whole set has an `apparent` scorer.

    `thresholds` has, for each of the `requests`, its rule and then the rules that tied with it. They are `inherited`
    if another analysis settled them. `group` names the rows where they are one group of a rule by group, and
    `relative_odds` are then the odds of the condition in that group over those in the whole.
    """

    context: StudyContext
    scale: Scale
    requests: tuple[CutoffRequest, ...]
    row_set: RowSet
    scorer: Scorer
    apparent: Scorer | None
    estimator: Estimator
    thresholds: tuple[tuple[Threshold, ...], ...] = ()
    inherited: bool = False
    group: str = ""
    relative_odds: Fraction = Fraction(1)

    @classmethod
    def of(cls, test: IndexTest, context: StudyContext, main: "PreparedTest | None" = None) -> "PreparedTest":
        """In the development rows, where its cut-offs are chosen unless `main` hands them down."""
        scorer, rows = context.design.data.scorers[test.name], context.development
        scale, requests = Scale.of(test, scorer.readings), context.study.cutoff_requests(test)
        estimator = context.design.estimator(scorer, rows.mask)
        found = cls(context, scale, requests, rows, scorer, scorer.apparent, estimator)
        if main:
            return replace(found, thresholds=main._without_ties[: len(requests)], inherited=True)
        found = replace(found, thresholds=tuple(map(found._settled, requests)))
        return found if found.offers(Output.TIED_CUTOFFS) else replace(found, thresholds=found._without_ties)

    def _settled(self, request: CutoffRequest) -> tuple[Threshold, ...]:
        if request.typed:
            return (self.scale.stated(request),)
        if request.groups:
            groups = [part._settled(part.requests[0])[0] for part in self._parts(request)]
            return (self.scale.by_group(request, groups),)
        return self.best(self.loss(request))

    @property
    def _without_ties(self) -> tuple[tuple[Threshold, ...], ...]:
        """Ties belong to the rows that they were found in."""
        return tuple(tied[:1] for tied in self.thresholds)

    def applied_to(self, row_set: RowSet, scorer: Scorer) -> "PreparedTest":
        """The same rules in held-out rows, or on the results of a model's printed equation."""
        estimator, thresholds = self.context.design.estimator(scorer, row_set.mask), self._without_ties
        return replace(self, row_set=row_set, scorer=scorer, apparent=None, estimator=estimator, thresholds=thresholds)

    def within(self, kept: Mask, is_own_sample: bool = False) -> "PreparedTest":
        """The primary rule in a part of these rows."""
        if is_own_sample:
            mask = self.row_set.mask.copy()
            mask[mask] = kept
            estimator = self.context.design.estimator(self.scorer, mask)
        else:
            estimator = self.estimator.where(kept)
        thresholds = tuple((each,) for each in self.primary_thresholds)
        return replace(self, estimator=estimator, thresholds=thresholds, apparent=None)

    def groups(self, index: int) -> list["PreparedTest"]:
        """Each group of the rule at this place, with its own rows and its own threshold."""
        parts = zip(self._parts(self.requests[index]), self.thresholds[index][0].groups, strict=True)
        return [replace(part, thresholds=((threshold,),)) for part, threshold in parts]

    def _parts(self, request: CutoffRequest) -> Iterator["PreparedTest"]:
        for code, part in enumerate(request.parts):
            estimator = self.estimator.where(self.rows.cutoff_columns[request.column] == code)
            found = replace(self, estimator=estimator, requests=(part,), group=f"\0{request.column}\0{code}")
            if part.criterion == "cost" and estimator.has_curve:
                own, whole = (Fraction(*each.state_totals) for each in (estimator, self.estimator))
                found = replace(found, relative_odds=own / whole)
            yield found

    @property
    def test(self) -> IndexTest:
        return self.scale.test

    @property
    def study(self) -> StudySettings:
        return self.context.study

    @property
    def rows(self) -> Rows:
        return self.estimator.rows

    @property
    def curve(self) -> RocCurve:
        return self.estimator.curve

    @property
    def is_continuous(self) -> bool:
        return self.scale.is_continuous(self.curve)

    @cached_property
    def area(self) -> AucEstimates | None:
        has_area = self.test.kind != "binary" and self.estimator.has_curve
        return self.scorer.area(self.estimator) if has_area else None

    def offers(self, output: Output) -> bool:
        return self.estimator.offers(output)

    def reason_against(self, output: Output) -> Reason | None:
        return self.estimator.reason_against(output)

    @property
    def reason_against_curve_area(self) -> Reason | None:
        return self.scorer.reason_against_curve_area(self.estimator)

    @cached_property
    def candidates(self) -> Candidates:
        return candidates(self.curve, self.scale.floor, self.scale.ceiling)

    @property
    def primary(self) -> Threshold:
        return self.thresholds[0][0]

    @property
    def primary_thresholds(self) -> tuple[Threshold, ...]:
        """The thresholds of the primary rule: two, where the test has zones."""
        return tuple(tied[0] for tied in self.thresholds[: 2 if self.test.zones else 1])

    @property
    def slope(self) -> Fraction:
        """Of the indifference line. Needs costs."""
        utilities, prevalence = self.context.utilities, self.context.prevalence_for_curve
        assert utilities and prevalence
        return indifference_slope(utilities.cost_ratio, prevalence) / self.relative_odds

    @property
    def reason_against_p(self) -> Reason | None:
        """Why no P value from these rows would be fair."""
        return self.reason_against_claim or self.reason_against(Output.P_VALUES)

    @property
    def reason_against_claim(self) -> Reason | None:
        """Why not even a method of the design's own could support a claim from these rows."""
        return Reason.FITTED_SCORE if self.test.fitted and not self.row_set.held_out else None

    @property
    def is_chosen_here(self) -> bool:
        """Whether the primary rule was chosen from these rows."""
        requests = self.requests[: len(self.primary_thresholds)]
        return any(request.chosen for request in requests) and not self.row_set.held_out

    @property
    def reason_against_p_at_cutoff(self) -> Reason | None:
        return self.reason_against_p or (Reason.CHOSEN_CUTOFF if self.is_chosen_here else None)

    def loss(self, request: CutoffRequest) -> criteria.Loss:
        if request.minimum is not None:
            is_sensitivity = request.criterion == "min_sensitivity"
            return (criteria.min_sensitivity if is_sensitivity else criteria.min_specificity)(Fraction(request.minimum))
        if request.criterion == "cost":
            return criteria.least_cost(self.slope)
        return criteria.youden if request.criterion == "youden" else criteria.closest

    def best(self, loss: criteria.Loss) -> tuple[Threshold, ...]:
        points = optima(self.curve.estimated, self.candidates, loss)
        return tuple(self.scale.chosen(self.curve, point) for point in points)

    def rates(self, threshold: Threshold) -> tuple[Fraction, Fraction]:
        """Sensitivity and specificity, as the design estimates them."""
        curve, point = self.curve.estimated, threshold.point_on(self.curve)
        return Fraction(int(curve.tp[point]), curve.n_cases), 1 - Fraction(int(curve.fp[point]), curve.n_controls)

    def results_at(self, threshold: Threshold) -> tuple[Mask, Mask]:
        """The rows with a positive result, and those with a negative one."""
        return self.rows.results_at(threshold.scores(self.rows))

    def cost_at(self, sensitivity: Rate, specificity: Rate) -> Rate | None:
        """None without costs, and where the curve is biased."""
        utilities, prevalence = self.context.utilities, self.context.prevalence
        if utilities is None or prevalence is None or self.reason_against(Output.CURVE_READINGS):
            return None
        return expected_cost(utilities, float(prevalence), sensitivity, specificity)

    def operating_point(self, threshold: Threshold) -> OperatingPoint:
        curve, point = self.curve, threshold.point_on(self.curve)
        tp, fp = int(curve.tp[point]), int(curve.fp[point])
        sensitivity, specificity = map(float, self.rates(threshold))
        counts = {"tp": tp, "fp": fp, "fn": curve.n_cases - tp, "tn": curve.n_controls - fp}
        return OperatingPoint(
            **vars(threshold.rule),
            **(counts if self.offers(Output.HEAD_COUNTS) else dict.fromkeys(counts)),
            sensitivity=sensitivity,
            specificity=specificity,
            youden=criteria.youden_index(sensitivity, specificity),
            distance=criteria.distance_to_corner(sensitivity, specificity),
            cost=self.cost_at(sensitivity, specificity),
        )
