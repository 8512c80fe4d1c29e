"""What the unverified mean for the whole study. Wherever they do not matter, the inner design stands as it is."""

from collections.abc import Iterator
from dataclasses import dataclass, field
from functools import cached_property
from typing import Self

import numpy as np

from rocreport.core.design import AuditColumn, Design, SamplePrevalence
from rocreport.core.estimator import Estimator
from rocreport.core.scorer import Scorer, StudyData
from rocreport.data.assembly import states_not_described
from rocreport.data.cohort import Categories, Cohort, Truth
from rocreport.data.table import DataTable
from rocreport.designs.verification.estimator import AmongVerified
from rocreport.designs.verification.left_out import LeftOut, left_out_unverified
from rocreport.designs.verification.strata import Weighting, count_left_out, depends_on_results, weighting_in
from rocreport.errors import Fault
from rocreport.results.study import Caveat, CaveatCode, Results
from rocreport.stats.arrays import Mask
from rocreport.stats.estimate import Reason
from rocreport.study.columns import with_sources
from rocreport.study.model import Secondary
from rocreport.study.spelling import quoted


@dataclass(frozen=True, eq=False)
class Verification(Design):
    """`left_out` are those with no state whom the study excludes, from rows such as those of `as_read`."""

    inner: Design = field()
    as_read: StudyData
    left_out: LeftOut | None = None
    _weightings: dict[bytes, Weighting | None] = field(default_factory=dict, init=False)

    @classmethod
    def over(cls, inner: Design, as_read: StudyData, table: DataTable) -> Self:
        return cls(inner.data, inner, as_read, left_out_unverified(as_read.study, table, as_read.cohort))

    def weighting(self, rows: Mask) -> Weighting | None:
        """Of these rows alone. Every test asks for the same rows, so it is worked out once."""
        if (key := np.packbits(rows).tobytes()) not in self._weightings:
            self._weightings[key] = weighting_in(self.data, rows)
        return self._weightings[key]

    def estimator(self, scorer: Scorer, rows: Mask) -> Estimator:
        plain, weighting = self.inner.estimator(scorer, rows), self.weighting(rows)
        return AmongVerified(plain.rows, plain.settings, plain.fitting, weighting) if weighting else plain

    def restrict(self, data: StudyData, entry: Secondary, table: DataTable) -> Design:
        is_described = np.ones(len(table.row), np.bool_)
        for _, rows in states_not_described(data.study, table, self.as_read.cohort):
            is_described[rows] = False
        left_out = left_out_unverified(data.study, table, data.cohort, is_described)
        inner = self.inner.restrict(data, entry, table)
        own = Verification(inner.data, inner, data, left_out)
        if not self._may_exclude_by_outcome(data.cohort, entry):
            return own
        kept = data.cohort.ledger.kept_from(self.as_read.cohort.ledger)
        return _ExcludedByOutcome(inner.data, inner, data, left_out, own=own, main=self, kept=kept, entry=entry)

    def _may_exclude_by_outcome(self, rows: Cohort, entry: Secondary) -> bool:
        """Whether, with some unverified, an exclusion may rest on what only the reference standard shows, as a stage.

        One that removes verified and unverified rows alike, by another column than the state's, does not.
        """
        study, cohort = self.as_read.study, self.as_read.cohort
        unverified = cohort.truth == Truth.UNVERIFIED.value
        if not (unverified.any() or (rows.truth == Truth.UNVERIFIED.value).any()):
            return False
        fate = rows.ledger.fate[cohort.ledger.included]
        states = with_sources(study, (state.column for state in (study.state, entry.state) if state))
        for place, rule in enumerate(entry.exclude, len(study.exclude)):
            removed = unverified[fate == place]
            if len(removed) and (removed.all() or not removed.any() or states & with_sources(study, [rule.column])):
                return True
        return False

    def splits_into_samples(self, column: Categories) -> bool:
        """One site may verify more of its negatives than another. So a level has its own weights, if most of the
        unverified have a value. What only the reference standard shows, they lack.
        """
        unverified = self.data.cohort.count * (self.data.cohort.truth == Truth.UNVERIFIED.value)
        return bool(2 * unverified[column.codes < 0].sum() < unverified.sum())

    def prevalence(self, rows: Mask) -> SamplePrevalence:
        plain, weighting = super().prevalence(rows), self.weighting(rows)
        if weighting is None:
            return plain
        strata = weighting.usable_strata
        corrected = strata.prevalence if strata and plain.observed else None
        return SamplePrevalence(corrected, plain.observed, weighting.withheld)

    @cached_property
    def n_left_out(self) -> int:
        return count_left_out(self.as_read, self.left_out) if self.left_out else 0

    @property
    def reason_against_verdict(self) -> Reason | None:
        is_biased = self.n_left_out and self.data.study.unverified != "chance"
        return Reason.EXCLUDED_UNVERIFIED if is_biased else None

    @property
    def _matters_by_set(self) -> list[bool]:
        return [self.weighting(rows) is not None for _, rows in self.data.sets_of_rows]

    def faults(self) -> Iterator[Fault]:
        yield from super().faults()
        study, state = self.data.study, self.data.study.state
        if state and not state.explains_unverified and any(self._matters_by_set):
            first = study.tests[0]
            column = quoted(first.inputs[0])
            example = column if first.kind != "numeric" else f"{{column: {column}, breaks: [VALUE]}}"
            yield Fault(
                "So many had no reference standard that the answer depends on why, which the data cannot show. Add one "
                "of these lines under state:\n"
                f"  verified_by: [{example}]  # every column that decided who had it, such as this test\n"
                "  unverified: chance  # it is missing for reasons unrelated to the state and the results\n"
                "  unverified: unknown  # nobody can say: the report gives the least and greatest rates",
                key=("state", "verified_by"),
            )
        for index, test in enumerate(study.tests):
            if test.model and self._matters_by_set[0]:
                yield Fault(
                    f"So many had no reference standard that the model {quoted(test.name)}, fitted to the others, "
                    "would be biased, and no correction here allows for the fitting. Remove the model or, if the "
                    "reference standard is missing by chance alone, write unverified: chance under state.",
                    key=("tests", index, "model"),
                )

    def caveats(self, results: Results) -> Iterator[Caveat]:
        """Each is about the development and validation rows together."""
        yield from super().caveats(results)
        of_study: dict[str, float | str] = {"material": any(self._matters_by_set)}
        if self.n_left_out:
            of_study["excluded"] = self.n_left_out
        if self.data.study.unverified == "chance":
            contradicted = depends_on_results(self.as_read, self.left_out, len(results.readers))
            of_study |= {"chance": True, "contradicted": contradicted}
        for test in results.tests:
            counts = [rows.counts for rows in (test, test.validation) if rows]
            unverified = sum(each.n_unverified or 0 for each in counts)
            if unverified or of_study["material"] or self.n_left_out:
                values = {"unverified": unverified, **of_study}
                if flows := [each.flow for each in counts if each.flow]:
                    tested = sum(flow.positive.total + flow.negative.total for flow in flows)
                    values |= {"tested": tested, "false_negatives": flows[-1].negative.positive}
                yield Caveat(CaveatCode.PARTIAL_VERIFICATION, test.name, values)

    def audit_columns(self) -> Iterator[AuditColumn]:
        """A row's weight is that within its own set."""
        yield from super().audit_columns()
        truth, (development, *held_out) = self.data.cohort.truth, self.data.sets_of_rows
        weight = np.full(len(truth), np.nan)
        for _, rows in (development, *(held_out[1:] or held_out)):
            if (weighting := self.weighting(rows)) and (strata := weighting.usable_strata):
                weight[rows] = np.where(truth[rows] <= Truth.POSITIVE, strata.weight, np.nan)
        if not np.isnan(weight).all():
            yield "weight", weight


@dataclass(frozen=True, eq=False, kw_only=True)
class _ExcludedByOutcome(Verification):
    """A secondary analysis with the rows `kept` of the `main` one.

    Its `own` weights would take the unverified for the kinds of people who were kept. So it has those of the main
    analysis or, with another state or unit, none.
    """

    own: Verification
    main: Verification
    kept: Mask
    entry: Secondary

    def weighting(self, rows: Mask) -> Weighting | None:
        """A secondary analysis has no subgroups, so `rows` is one of its `sets_of_rows`."""
        sets = zip(self.data.sets_of_rows, self.main.data.sets_of_rows, strict=True)
        whole = next(in_main for (_, in_own), (_, in_main) in sets if in_own is rows)
        of_main = self.main.weighting(whole)
        if not (self.entry.state or self.entry.per):
            return of_main and of_main.where(self.kept[whole])
        is_biased = self.own.weighting(rows) or (of_main and not self.entry.state)
        return Weighting(withheld=Reason.PARTIAL_VERIFICATION) if is_biased else None

    def prevalence(self, rows: Mask) -> SamplePrevalence:
        own, weighting = self.own.prevalence(rows), self.weighting(rows)
        observed = own.estimated or own.observed
        if weighting:
            return SamplePrevalence(None, observed, weighting.withheld)
        return SamplePrevalence(own.estimated, observed)

    @cached_property
    def n_left_out(self) -> int:
        has_main_weights = self.main._matters_by_set[0] and not (self.entry.state or self.entry.per)
        return (self.main if has_main_weights else self.own).n_left_out  # those weights stand for the rest
