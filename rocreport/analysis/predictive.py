"""What a result of the primary rule means where the condition is rarer or commoner than in the study."""

from dataclasses import replace
from decimal import Decimal

from rocreport.analysis.accuracy import believed_ratios, post_test
from rocreport.analysis.intervals import transformed
from rocreport.results.evaluation import Evaluation, PostTest, PredictiveValues
from rocreport.study.model import StudySettings

_USUAL_PREVALENCES = tuple(map(Decimal, ("0.01", "0.05", "0.1", "0.25", "0.5")))


def with_predictive_values(found: Evaluation, study: StudySettings) -> Evaluation:
    """From the figures to believe. With zones, a negative result rules out and a positive one rules in."""
    positive, _ = believed_ratios(found.headline_at(found.leading[-1]))
    _, negative = believed_ratios(found.headline_at(found.primary))
    if study.has_comparator or study.matched_on or not (positive or negative):
        return found

    def at(prevalence: float) -> PredictiveValues:
        missed = post_test(negative, prevalence)
        npv = missed and transformed(missed, lambda risk: 1 - risk)
        return PredictiveValues(prevalence, post_test(positive, prevalence), npv)

    asked = sorted(set(study.analysis.prevalences or _USUAL_PREVALENCES))
    found = replace(found, predictive_values=tuple(at(float(prevalence)) for prevalence in asked))
    if not (before := found.primary.prevalence) or before == 1:
        return found
    after = PostTest(before, positive, negative, post_test(positive, before), post_test(negative, before))
    return replace(found, post_test=after)
