"""One test made ready to evaluate: its scores in some rows, and the rules that were settled in the development rows."""

from collections.abc import Iterator
from dataclasses import dataclass, replace
from fractions import Fraction
from functools import cached_property

from rocreport.analysis.design import Design, RowSet
from rocreport.analysis.intervals import AucEstimates
from rocreport.analysis.rows import CrossTable, Rows
from rocreport.analysis.scale import Scale, Threshold
from rocreport.data.cohort import Cohort, Term
from rocreport.results.cutoffs import OperatingPoint
from rocreport.stats.arrays import Floats, Mask, Rate
from rocreport.stats.auc.within_clusters import mean_area
from rocreport.stats.estimate import Estimate, Reason
from rocreport.stats.regression.panel import FittedPanel
from rocreport.stats.roc import criteria
from rocreport.stats.roc.choice import Candidates, candidates, optima
from rocreport.stats.roc.criteria import expected_cost, indifference_slope
from rocreport.stats.roc.curve import RocCurve, curve_from_rates
from rocreport.study.cutoffs import CutoffRequest
from rocreport.study.index_tests import IndexTest


@dataclass(frozen=True)
class PreparedTest:
    """`rows` are those of `row_set`, or a part of them. A test given as the points of a curve has `points` instead.

    `thresholds` has, for each of the `requests`, its rule and then the rules that tied with it. They are `inherited`
    if another analysis settled them. `group` names the rows where they are one group of a rule by group, and
    `relative_odds` are then the odds of the condition in that group over those in the whole.

    `panel` is set where the scores are a model's cross-validated ones, and `apparent` has those of its equation.
    `terms` are the model's.
    """

    design: Design
    scale: Scale
    row_set: RowSet
    requests: tuple[CutoffRequest, ...]
    rows: Rows | None = None
    points: RocCurve | None = None
    thresholds: tuple[tuple[Threshold, ...], ...] = ()
    inherited: bool = False
    group: str = ""
    relative_odds: Fraction = Fraction(1)
    panel: FittedPanel | None = None
    apparent: Floats | None = None
    terms: tuple[Term, ...] = ()

    @classmethod
    def of(cls, test: IndexTest, cohort: Cohort, design: Design, main: "PreparedTest | None" = None) -> "PreparedTest":
        """In the development rows, where its cut-offs are chosen unless `main` hands them down."""
        found = cls(design, Scale.of(test, cohort), design.development, design.study.cutoff_requests(test))
        if main:
            found = replace(found, thresholds=main.thresholds[: len(found.requests)], inherited=True)
            return found.applied_to(design.development, cohort)
        if points := cohort.curves.get(test.name):
            rates = points.sensitivity, points.false_positive_rate
            found = replace(found, points=curve_from_rates(found.scale.positions(points.threshold), *rates))
        else:
            found = found.applied_to(design.development, cohort)
        return replace(found, thresholds=tuple(map(found._settled, found.requests)))

    def _settled(self, request: CutoffRequest) -> tuple[Threshold, ...]:
        if request.typed:
            return (self.scale.stated(request),)
        if request.groups:
            groups = [part._settled(part.requests[0])[0] for part in self._parts(request)]
            return (self.scale.by_group(request, groups),)
        return self.best(self.loss(request))

    def applied_to(self, row_set: RowSet, cohort: Cohort) -> "PreparedTest":
        """The same rules in other rows. Ties belong to the rows that they were found in."""
        rows = replace(Rows.of(self.test, cohort).where(row_set.mask), verification=row_set.verification)
        readings = cohort.readings[self.test.name]
        panel, apparent = (None, None) if row_set.held_out else (readings.panel, readings.apparent)
        return replace(
            self,
            design=self.design.allowing_for(panel.fitting_share if panel else 0.0),
            row_set=row_set,
            rows=rows,
            thresholds=tuple(tied[:1] for tied in self.thresholds),
            panel=panel,
            terms=readings.terms,
            apparent=None if apparent is None else apparent[row_set.mask],
        )

    def by_equation(self) -> "PreparedTest":
        """A model's rules, applied to what its printed equation gives in the rows that it was fitted to."""
        assert self.rows and self.apparent is not None
        rows, thresholds = replace(self.rows, score=self.apparent), tuple(tied[:1] for tied in self.thresholds)
        return replace(
            self, design=self.design.allowing_for(0.0), rows=rows, thresholds=thresholds, panel=None, apparent=None
        )

    def within(self, kept: Mask) -> "PreparedTest":
        """The primary rule in a part of these rows."""
        assert self.rows
        return replace(
            self, rows=self.rows.where(kept), thresholds=tuple((each,) for each in self.leading), apparent=None
        )

    def with_own_weights(self, kept: Mask, cohort: Cohort) -> "PreparedTest":
        """As `within`, but the verified stand only for the unverified of the same part."""
        part, mask = self.within(kept), self.row_set.mask.copy()
        assert part.rows
        mask[mask] = kept
        own = self.design.verification_within(cohort, mask)
        row_set = replace(self.row_set, mask=mask, verification=own)
        return replace(part, row_set=row_set, rows=replace(part.rows, verification=own))

    def groups(self, index: int) -> list["PreparedTest"]:
        """Each group of the rule at this place, with its own rows and its own threshold."""
        parts = zip(self._parts(self.requests[index]), self.thresholds[index][0].groups, strict=True)
        return [replace(part, thresholds=((threshold,),)) for part, threshold in parts]

    def _parts(self, request: CutoffRequest) -> Iterator["PreparedTest"]:
        assert self.rows
        for code, part in enumerate(request.parts):
            rows = self.rows.where(self.rows.cutoff_columns[request.column] == code)
            found = replace(self, rows=rows, requests=(part,), group=f"\0{request.column}\0{code}")
            if part.criterion == "cost" and found.has_curve:
                own, whole = (Fraction(*each.state_totals) for each in (rows, self.rows))
                found = replace(found, relative_odds=own / whole)
            yield found

    @property
    def has_curve(self) -> bool:
        """Whether the rows have both a case and a control."""
        return self.rows is None or self.rows.sample.has_both_states

    @property
    def curve(self) -> RocCurve:
        curve = self.rows.curve if self.rows else self.points
        assert curve
        return curve

    @property
    def is_continuous(self) -> bool:
        return self.scale.is_continuous(self.curve)

    @cached_property
    def area(self) -> AucEstimates | None:
        if self.rows is None or self.test.kind == "binary" or not self.has_curve:
            return None
        if self.rows.sampling:
            return self.design.intervals.sampled_area(self.rows.weighted_area, self.curve)
        value = self.panel.auc_of(self.curve) if self.panel else None
        pooled = self.design.intervals.area(self.rows.sample, self.curve, self.has_unverified, value)
        if not self.is_within_clusters or self.has_unverified:
            return pooled
        intervals = self.design.intervals
        if not (mean := mean_area(self.rows.sample, 1 + intervals.fitting)):
            return None
        # The design effect stays that of the pooled curve, whose band and cut-offs need it.
        plain = Estimate(mean.value, withheld=Reason.WITHIN_CLUSTERS)
        return replace(pooled, chosen=mean.estimate(intervals.confidence), plain=plain, covariance=mean.covariance)

    @property
    def is_within_clusters(self) -> bool:
        """Whether the AUC is the mean of those within the clusters."""
        return bool(self.panel and self.panel.is_by_cluster and self.design.intervals.clustered)

    @property
    def test(self) -> IndexTest:
        return self.scale.test

    @property
    def has_unverified(self) -> bool:
        """Whether so many are unverified that it matters."""
        return self.row_set.verification is not None

    @property
    def is_weighted(self) -> bool:
        return self.rows is not None and self.rows.is_weighted

    @property
    def is_biased(self) -> bool:
        """Whether the unverified matter, and no weights can make up for them."""
        return self.has_unverified and not self.is_weighted

    @cached_property
    def candidates(self) -> Candidates:
        return candidates(self.curve, self.scale.floor, self.scale.ceiling)

    @property
    def primary(self) -> Threshold:
        return self.thresholds[0][0]

    @property
    def leading(self) -> tuple[Threshold, ...]:
        """The thresholds of the primary rule: two, where the test has zones."""
        return tuple(tied[0] for tied in self.thresholds[: 2 if self.test.zones else 1])

    @property
    def slope(self) -> Fraction:
        """Of the indifference line. Needs costs."""
        assert self.design.utilities and self.design.prevalence_for_curve
        return (
            indifference_slope(self.design.utilities.cost_ratio, self.design.prevalence_for_curve) / self.relative_odds
        )

    @property
    def reason_against_p(self) -> Reason | None:
        """Why no P value from these rows would be fair."""
        if self.reason_against_claim:
            return self.reason_against_claim
        return Reason.PARTIAL_VERIFICATION if self.has_unverified else Reason.WEIGHTED if self.is_weighted else None

    @property
    def reason_against_claim(self) -> Reason | None:
        """Why not even a method that allows for weights could support a claim from these rows."""
        return Reason.FITTED_SCORE if self.test.fitted and not self.row_set.held_out else None

    @property
    def is_chosen_here(self) -> bool:
        """Whether the primary rule was chosen from these rows."""
        return any(request.chosen for request in self.requests[: len(self.leading)]) and not self.row_set.held_out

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

    def point_of(self, threshold: Threshold) -> int:
        assert not threshold.column, "a rule that varies has no point on the curve"
        return 0 if threshold.rule.calls == "nobody" else self.curve.point_at(threshold.score)

    def counts(self, threshold: Threshold) -> tuple[int, int, int, int]:
        """tp, fn, fp, tn."""
        curve, point = self.curve, self.point_of(threshold)
        tp, fp = int(curve.tp[point]), int(curve.fp[point])
        return tp, curve.n_cases - tp, fp, curve.n_controls - fp

    def rates(self, threshold: Threshold) -> tuple[Fraction, Fraction]:
        """Sensitivity and specificity, weighted where the rows are."""
        curve, point = self.curve.estimated, self.point_of(threshold)
        return Fraction(int(curve.tp[point]), curve.n_cases), 1 - Fraction(int(curve.fp[point]), curve.n_controls)

    def cross_table(self, threshold: Threshold) -> CrossTable:
        return (
            self.rows.cross_table(threshold.scores(self.rows)) if self.rows else CrossTable.of(*self.counts(threshold))
        )

    def results_at(self, threshold: Threshold) -> tuple[Mask, Mask]:
        """The rows with a positive result, and those with a negative one."""
        assert self.rows
        return self.rows.results_at(threshold.scores(self.rows))

    def cost_at(self, sensitivity: Rate, specificity: Rate) -> Rate | None:
        """None without costs, and where the curve is biased."""
        utilities, prevalence = self.design.utilities, self.design.prevalence
        if utilities is None or prevalence is None or self.is_biased:
            return None
        return expected_cost(utilities, float(prevalence), sensitivity, specificity)

    def operating_point(self, threshold: Threshold) -> OperatingPoint:
        tp, fn, fp, tn = self.counts(threshold)
        sensitivity, specificity = map(float, self.rates(threshold))
        counts = {"tp": tp, "fp": fp, "fn": fn, "tn": tn}
        return OperatingPoint(
            **vars(threshold.rule),
            **(counts if self.rows else dict.fromkeys(counts)),
            sensitivity=sensitivity,
            specificity=specificity,
            youden=criteria.youden_index(sensitivity, specificity),
            distance=criteria.distance_to_corner(sensitivity, specificity),
            cost=self.cost_at(sensitivity, specificity),
        )
