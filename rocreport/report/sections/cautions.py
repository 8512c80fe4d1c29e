"""The caveats of one kind, gathered over the tests that raised them."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace

from rocreport.report import formatting
from rocreport.report.letter_case import mid_sentence
from rocreport.report.rules import range_text
from rocreport.report.sections.context import Section, Tests
from rocreport.report.terms import filled
from rocreport.results.study import Caveat, CaveatCode

_LONGEST_LIST, _LONGEST_LIST_OF_ALL, _MOST_PARTS = 60, 30, 4


def without_repeats(caveats: Sequence[Caveat]) -> list[Caveat]:
    """Without a count of missing results that a caveat on their unevenness gives already."""
    uneven = [(caveat.test, caveat.values) for caveat in caveats if caveat.code is CaveatCode.UNEVEN_MISSING]
    told = {(test, float(values["missing_positive"]) + float(values["missing_negative"])) for test, values in uneven}
    counts = (caveat for caveat in caveats if caveat.code is CaveatCode.MISSING_RESULTS)
    repeats = [caveat for caveat in counts if (caveat.test, caveat.values["count"]) in told]
    return [caveat for caveat in caveats if caveat not in repeats]


@dataclass(frozen=True)
class Part:
    """What several caveats alike `found`. `who` and `where` name their tests and rows, if the study has others."""

    who: str
    where: str
    found: Mapping[str, float | str]


@dataclass(frozen=True)
class CautionSection(Section):
    raised: tuple[Caveat, ...]

    @property
    def code(self) -> str:
        return self.raised[0].code

    @property
    def first(self) -> Mapping[str, float | str]:
        return self.raised[0].values

    @property
    def tests(self) -> Tests:
        """Those concerned; none for a caveat about the whole study."""
        return tuple(test for test in self.row_set.tests if test.name in {caveat.test for caveat in self.raised})

    @property
    def has_several_cutoffs(self) -> bool:
        """Whether the primary rules of the tests concerned have more than one chosen threshold between them."""
        return sum(len(each.groups) or 1 for test in self.tests for each in test.primary_cutoffs if each.chosen) > 1

    @property
    def many(self) -> bool:
        return len(self.tests) > 1

    @property
    def parts(self) -> list[Part]:
        """The caveats one by one, or together where they found the same. Of many, those with the highest counts."""
        return self._parts[: _MOST_PARTS - bool(self._parts[_MOST_PARTS:])]

    @property
    def untold(self) -> int:
        return len(self._parts) - len(self.parts)

    @property
    def _parts(self) -> list[Part]:
        alike: dict[tuple[object, ...], list[Caveat]] = {}
        for caveat in sorted(self.raised, key=lambda caveat: -float(caveat.values.get("count", 0))):
            alike.setdefault(tuple(caveat.values.items()), []).append(caveat)
        groups = (replace(self, raised=tuple(caveats)) for caveats in alike.values())
        return [Part(each.who, each._rows, each.first) for each in groups]

    @property
    def _rows(self) -> str:
        if "set" in self.first:
            return " " + filled(self.words["in_set"], {"set": formatting.quoted(str(self.first["set"]))})
        return self.where if "validation" in self.first else ""

    def having(self, key: str, value: str | None) -> "CautionSection":
        """Those of the caveats that have this value for the key, or that lack the key."""
        return replace(self, raised=tuple(caveat for caveat in self.raised if caveat.values.get(key) == value))

    def higher_in(self, count: str) -> set[bool]:
        """Whether the share is higher in the cases, over the caveats. `count` starts the names of their counts."""

        def share(values: Mapping[str, float | str], state: str) -> float:
            return float(values[f"{count}_{state}"]) / float(values[f"total_{state}"])

        return {share(each.values, "positive") > share(each.values, "negative") for each in self.raised}

    @property
    def who(self) -> str:
        """The tests concerned, or nothing where the study has no others to tell them from."""
        labels = formatting.listed(mid_sentence(test.label) for test in self.tests)
        count, total = len(self.tests), len(self.row_set.tests)
        if total == 1 or not count:
            return ""
        if count == 1 or len(labels) < (_LONGEST_LIST if count < total else _LONGEST_LIST_OF_ALL):
            return labels
        term = "some_tests" if count < total else "both_tests" if total == 2 else "all_tests"
        return filled(self.words[term], {"count": str(count), "total": str(total)})

    @property
    def where(self) -> str:
        """Completes a sentence with the sets of rows concerned, in a study that has several."""
        if not self.study.validation:
            return ""
        raised = {caveat.values.get("set", caveat.values["validation"]) for caveat in self.raised}
        keys = False, *(self.study.validation.sets or [True])
        row_sets = (row_set for key, row_set in zip(keys, self.report.row_sets, strict=True) if key in raised)
        return " " + formatting.listed(row_set.where.strip() for row_set in row_sets)

    def values(self, key: str) -> list[float | str]:
        """Each different value that the caveats have for this key."""
        return list(dict.fromkeys(caveat.values[key] for caveat in self.raised if key in caveat.values))

    def spread(self, key: str) -> str:
        numbers = sorted(int(value) for value in self.values(key))
        return " to ".join(map(formatting.count, dict.fromkeys((numbers[0], numbers[-1]))))

    def out_of(self, part: str, whole: str) -> str:
        most = max((caveat.values for caveat in self.raised), key=lambda values: int(values[part]))
        text = f"{formatting.count(int(most[part]))} of {formatting.count(int(most[whole]))}"
        return text if len(self.values(part)) == len(self.values(whole)) == 1 else f"{self.words['up_to']} {text}"

    @property
    def criteria(self) -> str:
        return formatting.listed(self.words[f"by_{criterion}"] for criterion in self.values("criterion"))

    @property
    def has_typed_choice(self) -> bool:
        return any(cutoff.typed and cutoff.chosen for test in self.tests for cutoff in test.cutoffs)

    @property
    def has_criterion(self) -> bool:
        return not all(cutoff.typed for test in self.tests for cutoff in test.cutoffs)

    @property
    def has_corrected(self) -> bool:
        return any(cutoff.corrected for test in self.tests for cutoff in test.cutoffs)

    @property
    def middle_choices(self) -> str:
        """The middle of the resampled choices, where one test is concerned and their range has two ends."""
        interval = self.tests[0].primary.interval if len(self.tests) == 1 else None
        if interval is None or interval.low is None or interval.high is None:
            return ""
        return range_text(self.tests[0], interval.low, interval.high, self.words)
