"""What sampling weights mean for the whole study."""

from collections.abc import Iterator
from dataclasses import dataclass, field, replace
from functools import cached_property
from typing import Self

from rocreport.core.design import AuditColumn, Design, SamplePrevalence, share_of_cases
from rocreport.core.estimator import Estimator
from rocreport.core.rows import cases_and_controls, count_states
from rocreport.core.scorer import Scorer, StudyData
from rocreport.data.table import DataTable
from rocreport.designs.weighted.estimator import WithWeights
from rocreport.designs.weighted.reading import Sampling, is_drawn_by_state, read_sampling, refuse_unverified
from rocreport.results.designs import DesignSummary, StateWeights, Weights
from rocreport.results.study import Caveat, CaveatCode, Results
from rocreport.stats.arrays import Mask, real_sum
from rocreport.study.model import Secondary

# Weights are uneven where they leave a state under half its number, and under this, in effect.
_FEW_EFFECTIVE = 30


@dataclass(frozen=True, eq=False)
class Weighted(Design):
    inner: Design = field()
    sampling: Sampling

    @classmethod
    def over(cls, inner: Design, table: DataTable) -> Self:
        study, cohort = inner.data.study, inner.data.cohort
        refuse_unverified(study, table, cohort)
        return cls(inner.data, inner, read_sampling(study, table, cohort.ledger, cohort.truth))

    def estimator(self, scorer: Scorer, rows: Mask) -> Estimator:
        plain = self.inner.estimator(scorer, rows)
        return WithWeights(plain.rows, plain.settings, plain.fitting, self.sampling.where(rows))

    def restrict(self, data: StudyData, entry: Secondary, table: DataTable) -> Design:
        refuse_unverified(data.study, table, data.cohort)
        kept = data.cohort.ledger.kept_from(self.data.cohort.ledger)
        inner, part = self.inner.restrict(data, entry, table), self.sampling.where(kept)
        # The weights may follow the main analysis's state, and not this one's.
        by_state = is_drawn_by_state(data.study, part.weight, part.stratum, data.cohort.truth)
        return Weighted(inner.data, inner, replace(part, by_state=by_state))

    def prevalence(self, rows: Mask) -> SamplePrevalence:
        return share_of_cases(self.data.cohort, rows * self.sampling.weight)

    def summary(self) -> DesignSummary:
        """A secondary analysis may lack a state."""
        counts = count_states(self.data.cohort)
        return replace(super().summary(), weights=self._weights if counts.positive and counts.negative else None)

    @cached_property
    def _weights(self) -> Weights:
        cohort, weight = self.data.cohort, self.sampling.weight

        def of_state(state: Mask) -> StateWeights:
            count, own = cohort.count[state], weight[state]
            total = real_sum(count * own)
            return StateWeights(total, total / int(count.sum()), total**2 / real_sum(count * own**2))

        positive, negative = map(of_state, cases_and_controls(cohort.truth))
        return Weights(positive, negative, float(weight.max() / weight.min()), self.sampling.n_strata)

    def caveats(self, results: Results) -> Iterator[Caveat]:
        yield from super().caveats(results)
        positive, negative = self._weights.positive.effective, self._weights.negative.effective
        counts = count_states(self.data.cohort)
        if positive < min(counts.positive / 2, _FEW_EFFECTIVE) or negative < min(counts.negative / 2, _FEW_EFFECTIVE):
            effective = {"n_positive": round(positive), "n_negative": round(negative)}
            yield Caveat(CaveatCode.UNEVEN_WEIGHTS, None, effective)

    def counts_to_confirm(self) -> Iterator[tuple[int, str]]:
        yield from super().counts_to_confirm()
        strata, weight = self.sampling.n_strata, self.sampling.weight
        span = f"from {weight.min():.10g} to {weight.max():.10g}"
        yield strata, f"{'stratum' if strata == 1 else 'strata'}, with weights {span}"

    def audit_columns(self) -> Iterator[AuditColumn]:
        yield from (*super().audit_columns(), ("stratum", self.sampling.stratum), ("weight", self.sampling.weight))
