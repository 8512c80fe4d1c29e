"""The answers so far, and the one way to add another."""

from collections.abc import Sequence
from copy import deepcopy
from dataclasses import dataclass, field, replace
from typing import Literal, NamedTuple

from rocreport.errors import Fault, InputError
from rocreport.study.cutoffs import ResultScale
from rocreport.study.fields import Probability, Settings
from rocreport.study.load import validated
from rocreport.study.model import Stratifier
from rocreport.study.spelling import quoted

DIRECTIONS = ("higher", "lower")
DESIGNS = {
    "cohort": "one series, enrolled before anyone knew who had the condition",
    "case-control": "those with and without the condition were chosen separately",
}
REPEATS = {
    "lesions": "eyes, lesions, samples or visits of one person, each with its own result",
    "readers": "one case, as each of several readers read it",
    "long": "parts of one record, as in an export from REDCap or a laboratory",
    "people": "different people, who were given the same identifier",
}
UNVERIFIED = {
    "chance": "nothing to do with the patient or the results, as when samples were lost",
    "unknown": "nobody can say; the report then gives the worst and best case, and no estimate",
}


class Topic(NamedTuple):
    """What an answer is about: most often a field of the draft, or of its test at the index `test`.

    `subject` is the value or the column in question, where the same is asked of several.
    """

    name: str
    test: int | None = None
    subject: str = ""
    others: tuple[str, ...] = ()  # the further spellings of an identifier


@dataclass
class DraftTest:
    """`picked` is the value of the draft's `where` column in the rows that hold this test."""

    column: str = ""
    picked: str = ""
    unit: str = ""
    cutoff: str = ""
    direction: Literal["higher", "lower"] | None = None
    positive: list[str] = field(default_factory=list)
    negative: list[str] = field(default_factory=list)
    levels: list[str] = field(default_factory=list)
    indeterminate: list[str] = field(default_factory=list)
    recode: dict[str, str] = field(default_factory=dict)

    @property
    def name(self) -> str:
        """As in `CRP result` and `rating 2`."""
        words = (self.column, self.picked) if self.picked.isdigit() else (self.picked, self.column)
        return " ".join(filter(None, words))

    @property
    def is_settled(self) -> bool:
        return bool(self.direction or self.positive or self.levels)


@dataclass
class Draft:
    """The answers so far. `excluded` are values of the state column, and `repeats` is a key of `REPEATS`.

    `same_people` maps a mistyped identifier to its other spelling. `not_done` are the state column's words for no
    reference standard. `verified_by` has the breaks of each column, or of each test that `where` picks.
    """

    path: str
    sheet: str | None = None
    encoding: str | None = None
    missing: list[str] = field(default_factory=list)
    real_values: list[str] = field(default_factory=list)
    state: str = ""
    positive: list[str] = field(default_factory=list)
    negative: list[str] = field(default_factory=list)
    indeterminate: list[str] = field(default_factory=list)
    excluded: list[str] = field(default_factory=list)
    not_done: list[str] = field(default_factory=list)
    verified_by: dict[str, list[str]] = field(default_factory=dict)
    unverified: str = ""
    tests: list[DraftTest] = field(default_factory=list)
    condition: str = ""
    reference: str = ""
    id: str = ""
    repeats: str = ""
    same_people: dict[str, str] = field(default_factory=dict)
    alike_people: bool = False  # zeros or punctuation tell some identifiers apart
    reader: str = ""
    where: str = ""
    design: str = ""
    matched_on: list[str] = field(default_factory=list)
    prevalence: str = ""
    characteristics: list[str] = field(default_factory=list)
    title: str = ""
    replies: dict[Topic, tuple[str, ...]] = field(default_factory=dict)  # to each question so far; empty if skipped
    is_brief: bool = False  # ask only what would stop the build
    unverified_matter: bool = False  # as a check of the drafted study found

    @property
    def columns(self) -> list[str]:
        tests = (test.column for test in self.tests)
        return list(filter(None, [self.state, *tests, self.id, self.reader, self.where, *self.characteristics]))

    @property
    def picked_tests(self) -> dict[str, DraftTest]:
        """By name. They have no column of their own."""
        return {test.name: test for test in self.tests if test.picked}

    @property
    def is_settled(self) -> bool:
        return bool(self.state and self.positive and self.tests and all(test.is_settled for test in self.tests))


def with_answer(draft: Draft, topic: Topic, values: Sequence[str]) -> Draft:
    """A new draft. Raises InputError where the values will not do."""
    draft, text, subject = deepcopy(draft), "".join(values), topic.subject
    if topic.test is not None:
        _answer_for_test(draft, draft.tests[topic.test], topic, values)
        return draft
    match topic.name:
        case "tests":
            draft.tests = [DraftTest(column) for column in values]
        case "picked":  # a test for each of these values of the `where` column
            draft.where = subject
            draft.tests = [deepcopy(replace(test, picked=value)) for test in draft.tests for value in values]
        case "repeats":
            draft.id, draft.repeats = subject, text
        case "same_person" if text == "yes":
            draft.same_people |= dict.fromkeys(topic.others, subject)
        case "same_person":
            draft.alike_people = True
        case "state_value":
            named = {"absent": draft.negative, "inconclusive": draft.indeterminate, "missing": draft.not_done}
            named.get(text, draft.excluded).append(subject)
        case "code":
            (draft.missing if text == "missing" else draft.real_values).append(subject)
        case "verification":
            draft.verified_by = {}
            draft.unverified = text if text in UNVERIFIED else ""
        case "verified_by":
            draft.verified_by = {name: [] for name in values}
        case "breaks":
            draft.verified_by[subject] = list(map(_number, values))
            validated(Stratifier, {"column": "any", "breaks": draft.verified_by[subject]})
        case "prevalence":
            validated(_Prevalence, {"prevalence": text})
            draft.prevalence = text
        case name:
            _fill(draft, name, values)
    return draft


def _answer_for_test(draft: Draft, test: DraftTest, topic: Topic, values: Sequence[str]) -> None:
    text = "".join(values)
    match topic.name:
        case "cutoff":
            try:
                test.cutoff = ResultScale(tuple(test.levels), test.direction).spelt_rule(text)
            except ValueError as error:
                raise InputError(Fault(f"The cut-off {quoted(text)} {error}")) from None
        case "word" if text in ("missing", "indeterminate"):
            (draft.missing if text == "missing" else test.indeterminate).append(topic.subject)
        case "below" | "above":
            test.recode[topic.subject] = f"{'<' if topic.name == 'below' else '>'} {_number(text)}"
        case name:
            _fill(test, name, values)


def _fill(part: Draft | DraftTest, name: str, values: Sequence[str]) -> None:
    """A topic that is no field only decides what is asked next."""
    if name in vars(part):
        setattr(part, name, list(values) if isinstance(getattr(part, name), list) else "".join(values))


class _Prevalence(Settings):
    prevalence: Probability


def _number(typed: str) -> str:
    try:
        return ResultScale((), None).spelt_value(typed)
    except ValueError as error:
        raise InputError(Fault(f"{quoted(typed)} {error}")) from None
