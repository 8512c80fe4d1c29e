"""The report's Methods, which name exactly the methods behind what is printed."""

from collections.abc import Iterable, Iterator, Mapping
from dataclasses import fields, is_dataclass
from functools import cached_property

from rocreport.data.cohort import Definition, Source
from rocreport.data.variables.definitions import HIDDEN
from rocreport.report.sections.accuracy import AccuracySection
from rocreport.report.sections.comparisons import PairedTestsSection, departs_from_delong, has_student_p
from rocreport.report.sections.context import Section, Tests, having
from rocreport.results.comparisons import Comparison, Omnibus
from rocreport.results.cutoffs import Cutoff
from rocreport.results.evaluation import Subgroups
from rocreport.stats.auc.differences import LARGE_GROUP
from rocreport.stats.auc.subgroup_areas import AreaTest
from rocreport.stats.estimate import Estimate, Method
from rocreport.stats.roc.area import GRADES

# Each held-out set is walked on its own.
_OTHER_ROWS = ("validation", "validation_sets")
# Methods has sentences of their own for these.
_TOLD_APART = ("predictive_values", "post_test")
_OF_POSITIVES = ("sensitivity_ratio", "false_positive_ratio")
_OF_MEASURES = ("ppv_ratio", "npv_ratio", "lr_positive_ratio", "lr_negative_ratio")

# The wording of each covers the method that it widens.
_WIDENED = {Method.LOGIT_DELONG_NEWCOMBE: Method.LOGIT_DELONG}


class UsedMethods:
    """The interval methods behind each measure."""

    def __init__(self) -> None:
        self._by_measure: dict[str, set[Method]] = {}

    def add_all(self, found: Iterable[tuple[str, Method]]) -> None:
        for measure, method in found:
            self._by_measure.setdefault(measure, set()).add(method)

    def note(self, measure: str, estimate: Estimate | None) -> Estimate | None:
        """Adds the method of an estimate that is about to be printed, and gives the estimate back."""
        if estimate and estimate.low is not None:
            self.add_all([(measure, estimate.method)])
        return estimate

    def of(self, *measures: str) -> list[Method]:
        used = set().union(*(self._by_measure.get(measure, ()) for measure in measures))
        used -= {plain for widened, plain in _WIDENED.items() if widened in used}
        return [method for method in Method if method in used]

    def grouped(self, measures: Mapping[str, Iterable[str]] | None = None) -> list[tuple[list[str], list[Method]]]:
        """The names of the measures that share their methods, with those. A name may stand for several measures."""
        groups: dict[tuple[Method, ...], list[str]] = {}
        for name, members in (measures or {measure: [measure] for measure in self._by_measure}).items():
            if used := tuple(self.of(*members)):
                groups.setdefault(used, []).append(name)
        return [(names, list(used)) for used, names in groups.items()]


class MethodsSection(Section):
    large_group = LARGE_GROUP

    @cached_property
    def used(self) -> UsedMethods:
        """By the names of the results' fields. A correction goes by its own name."""
        used = UsedMethods()
        corrected = tuple(cutoff.corrected for cutoff in self.row_set.cutoffs)
        printed = tuple(self.report.measured(row_set) for row_set in self.report.row_sets)
        for row_set in self.report.row_sets:
            # One set of rows may have a table of ratios, and another none.
            part = PairedTestsSection(self.report, row_set)
            unprinted = (() if part.ratios else _OF_POSITIVES) + (() if part.measure_ratios else _OF_MEASURES)
            used.add_all((name, method) for name, method in _methods(row_set.pairs, "") if name not in unprinted)
        for row_set in (row_set for report in self.report.secondary for row_set in report.reported):
            used.add_all((f"secondary_{name}", method) for name, method in _methods((row_set.tests, row_set.pairs), ""))
        used.add_all((*_methods(printed, ""), *_methods(corrected, "corrected")))
        for row_set in self.report.reported:
            tests = AccuracySection(self.report, row_set).with_predictive_values
            found = _methods(tuple(test.predictive.predictive_values for test in tests), "")
            used.add_all(("predictive_values", method) for _, method in found)
        splits = [split for row_set in self.report.row_sets for test in row_set.in_depth for split in test.subgroups]
        levels = [level for split in splits for level in split.levels]
        areas = (each.design.verification_corrected for each in (*self._in_every_set, *levels))
        used.add_all(_methods(tuple(each.auc for each in areas if each), "corrected_auc"))
        return used

    @property
    def accuracy_methods(self) -> list[tuple[list[str], list[Method]]]:
        has_youden = self.report.is_full and not (self.study.has_comparator or self.row_set.is_abridged)
        measures = {
            "sensitivity": ["sensitivity"],
            "specificity": ["specificity"],
            "predictive_values": ["ppv", "npv", "post_test_probability"],
            "overall": ["accuracy"],
            "f1": ["f1"] if self.report.gives_precision else [],
            "zone_shares": ["share"],
            "indeterminate_rates": ["overall"],
            "youden": ["youden"] if has_youden else [],
            "likelihood_ratios": ["lr_positive", "lr_negative", "lr"],
            "odds_ratio": ["dor"],
            "cohens_kappa": ["kappa"],
        }
        return self.used.grouped({self.words[term]: names for term, names in measures.items()})

    @property
    def plan_sources(self) -> list[str]:
        sources = {"precision": "buderer", "goal": "chernick", "one_auc": "lieber", "paired_aucs": "obuchowski_mcclish"}
        needs = self.report.results.sample_size.requirements if self.report.results.sample_size else ()
        return list(dict.fromkeys(sources[need.aim] for need in needs if need.aim in sources))

    @property
    def grades(self) -> list[tuple[float, str]]:
        """Where each grade starts, the best first."""
        scale = self.study.report.auc_scale
        return list(zip(*map(reversed, GRADES[scale]), strict=False)) if scale else []

    def any_has(self, field: str) -> bool:
        """Whether the report prints this field of any test."""
        if field in ("precision_recall", "partial_auc", "band") and self.report.omits("roc"):
            return False
        if field == "precision_recall" and not self.report.gives_precision:
            return False
        return bool(having(self._in_every_set, field))

    @property
    def binary(self) -> Tests:
        return tuple(test for test in self.row_set.tests if test.kind == "binary")

    @property
    def cutoffs(self) -> list[Cutoff]:
        return [cutoff for test in self.row_set.scored for cutoff in test.cutoffs]

    @property
    def chosen(self) -> list[Cutoff]:
        return [cutoff for cutoff in self.cutoffs if cutoff.chosen]

    @property
    def criteria(self) -> set[str]:
        parts = (part for cutoff in self.cutoffs for part in cutoff.groups or (cutoff,))
        return {str(part.criterion) for part in parts} - {"prespecified"}

    def any_cutoff_has(self, field: str) -> bool:
        cutoffs = (cutoff for row_set in self.report.row_sets for cutoff in row_set.cutoffs)
        return any(getattr(each, field) for cutoff in cutoffs for each in (cutoff, *cutoff.by_group))

    @property
    def are_all_prespecified(self) -> bool:
        return all(cutoff.prespecified for cutoff in self.cutoffs)

    @property
    def pairs(self) -> list[Comparison]:
        row_sets = () if self.report.omits("comparisons") else self.report.row_sets
        return [pair for row_set in row_sets for pair in row_set.pairs]

    @property
    def n_tested(self) -> int:
        """The most pairs that have a P value in any one set of rows."""
        return max(row_set.n_tested for row_set in self.report.row_sets)

    @property
    def has_large_sample_limits(self) -> bool:
        return any(map(departs_from_delong, self.pairs))

    @property
    def has_student_p(self) -> bool:
        return any(map(has_student_p, self.pairs))

    @property
    def has_indeterminate_p(self) -> bool:
        rates = (test.indeterminate_rate for test in self._in_every_set)
        return any(rate and rate.p is not None for rate in rates) or self.subgroups_have("indeterminate_p")

    @property
    def paired_tests(self) -> list[Method]:
        """Those behind the P values for differences in sensitivity and specificity."""
        pairs = (each for pair in self.pairs for each in (pair, pair.ruling_in) if each)
        used = {test for pair in pairs for test in (pair.sensitivity_test, pair.specificity_test)}
        return [method for method in Method if method in used]

    @property
    def omnibus(self) -> Omnibus | None:
        found = (row_set.omnibus for row_set in self.report.row_sets)
        return next((omnibus for omnibus in found if omnibus and omnibus.p is not None), None)

    def subgroups_have(self, *fields: str) -> bool:
        return any(getattr(split, field) is not None for split in self._splits for field in fields)

    @property
    def area_tests(self) -> list[AreaTest]:
        """Those that compared the AUCs of subgroups."""
        return [test for test in AreaTest if any(split.auc_test is test for split in self._splits)]

    @property
    def compares_shared_areas(self) -> bool:
        return any(split.auc_test and split.within for split in self._splits)

    @property
    def _in_every_set(self) -> Tests:
        return tuple(test for row_set in self.report.row_sets for test in row_set.tests)

    @property
    def _splits(self) -> list[Subgroups]:
        return [split for test in self._in_every_set for split in test.subgroups]


class DefinitionsSection(Section):
    """The part of Methods that says how the analysed columns were made from the files."""

    @property
    def source(self) -> Source:
        return self.report.results.source

    @property
    def definitions(self) -> tuple[Definition, ...]:
        return self.source.definitions

    @property
    def has_formulas(self) -> bool:
        return any(definition.formula for definition in self.definitions)

    @property
    def tests_for_missing(self) -> bool:
        return any(definition.tests_for_missing for definition in self.definitions)

    @property
    def hides_values(self) -> bool:
        return any(
            HIDDEN in definition.formula
            or any(values.hidden for _, values in definition.where)
            or any(recoding.old.hidden or recoding.new is None for recoding in definition.recodings)
            for definition in self.definitions
        )


def _methods(value: object, name: str) -> Iterator[tuple[str, Method]]:
    if isinstance(value, tuple):
        for item in value:
            yield from _methods(item, name)
    elif isinstance(method := getattr(value, "method", None), Method):
        if getattr(value, "low", True) is not None or method is Method.TRAPEZOID:
            yield name, method
    elif is_dataclass(value):
        for field in fields(value):
            item = getattr(value, field.name)
            if keys := field.metadata.get("keys"):
                yield from (found for each in item for key in keys for found in _methods(getattr(each, key), key))
            elif field.metadata.get("published", True) and field.name not in _OTHER_ROWS + _TOLD_APART:
                yield from _methods(item, name if name.endswith(("corrected", "set_comparisons")) else field.name)
