"""The sections of a study file, frozen, with every default. `load` also checks that they go together."""

from collections.abc import Iterator
from decimal import Decimal
from typing import Annotated, Literal, Self, TypeVar, get_args

from pydantic import AfterValidator, BeforeValidator, Field, model_validator

from rocreport.errors import Fault, KeyPath, refuse
from rocreport.study import limits
from rocreport.study.cutoffs import CutoffRequest
from rocreport.study.fields import (
    KEYWORD,
    ONE_OR_MORE,
    Encoding,
    FilePath,
    FilledLabel,
    FiniteDecimal,
    Label,
    Labels,
    Name,
    Probability,
    Range,
    Settings,
    Shorthand,
    SomeLabels,
    Title,
    Unit,
    Where,
    ascending,
    confidence_level,
    keyword,
    no_longer_than,
    once_each,
)
from rocreport.study.index_tests import IndexTest
from rocreport.study.planning import SampleSize
from rocreport.study.spelling import name_key, quoted
from rocreport.study.stard import ColumnStatement, Stard
from rocreport.study.variables import Variable, naming_faults

Format = Literal["pdf", "html", "json", "docx", "figures", "tables", "audit", "all"]
FigureFormat = Literal["pdf", "svg", "eps", "png", "tiff"]
Pick = tuple[str, dict[str, tuple[str, ...]], KeyPath]
_RowNumber = Annotated[int, Field(ge=1, le=10**9)]
RowNumbers = Annotated[tuple[_RowNumber, ...], Field(max_length=limits.SKIPPED_ROWS), ONE_OR_MORE]
_Summary = Annotated[Literal["median", "mean"], KEYWORD]
_Smoothing = Annotated[Literal["binormal", "kernel"], KEYWORD]
_Formats = Annotated[tuple[Annotated[Format, KEYWORD], ...], Field(min_length=1), ONE_OR_MORE]


class JoinedTable(Settings):
    path: FilePath | None = None
    """Its file, relative to the study file. Default: the same workbook."""
    sheet: str | None = None
    """Its sheet. Needed in the same workbook, and where several have as many of the study's columns."""
    id: Name | None = None
    """Its column of identifiers, where that has another name than `dataset.id`."""
    encoding: Encoding | None = None
    """As `dataset.encoding`, for this file."""
    skip_rows: RowNumbers = ()
    """As `dataset.skip_rows`, for this table."""


class Dataset(Settings):
    path: FilePath
    """The data file, relative to the study file."""
    credit: str = ""
    """Where the data come from, printed in the report."""
    sheet: str | None = None
    """The workbook's sheet. Needed only where several have the study's columns."""
    encoding: Encoding | None = None
    """Text encoding, such as `windows-1252` or `gbk`. Needed only where a file that is not Unicode has labels beyond
    ASCII."""
    skip_rows: RowNumbers = ()
    """Rows that are not data, such as units or totals, by the numbers that messages give: a workbook's row, a text
    file's line, or else the position from 1. The report says which were skipped."""
    decimal: Literal[".", ","] | None = None
    """Decimal mark. Needed only where a column could be read either way."""
    date_order: Annotated[Literal["dmy", "mdy"], KEYWORD] | None = None
    """Whether a date such as 01/02/2020 has the day first (`dmy`) or the month (`mdy`). Needed only where a column's
    own cells leave it open."""
    earliest_year: Annotated[int, Field(ge=1800, le=2100)] | None = None
    """A year of two digits is the first such year from this one on: with 1930, `21` is 2021 and `45` is 1945."""
    missing: Labels = ()
    """Missing-value codes beyond blank, `NA`, `N/A`, `NaN`, `NULL`, `.` and spreadsheet errors."""
    real_values: Annotated[tuple[FiniteDecimal, ...], Field(max_length=limits.CUTOFFS), ONE_OR_MORE] = ()
    """Values such as 999 that look like codes for a missing value, and are results."""
    repeats: Annotated[Literal["people"], KEYWORD] | None = None
    """`people` confirms that rows which share an identifier, or have two as alike as `007` and `7`, are different
    people."""
    count: Name | None = None
    """Column of whole-number frequencies, for a published 2×2 or rating table."""
    id: Name | None = None
    """Column that identifies the participant. Repeats are refused, except with `cluster` or a long layout."""
    cluster: Name | None = None
    """Column of the independent unit: the patient, where rows are eyes or lesions."""
    reader: Name | None = None
    """Column that says who read the case. It needs `id`, and every reader must have read every case."""
    weight: Name | None = None
    """Column of sampling weights: how many people each participant stands for."""
    strata: Name | None = None
    """Column of the strata within which a weighted sample was drawn."""
    where: Where = Field(default_factory=dict)
    """`{column: value or list}`: the rows that belong to this study. The report says how many others there are."""
    layout: Annotated[Literal["wide", "long"], KEYWORD] = "wide"
    """`wide`: one row each. `long`: several rows make up one `id`, and each column that the study uses takes its one
    value among them."""
    join: Annotated[
        tuple[Annotated[JoinedTable, Shorthand("path")], ...], Field(max_length=limits.JOINED_TABLES), ONE_OR_MORE
    ] = ()
    """Further tables, matched on `id`: paths, or `{path, sheet}`. Anyone in any of them is counted."""

    @property
    def is_matched_by_id(self) -> bool:
        return self.layout == "long" or bool(self.join)

    @property
    def rows_are_unexplained(self) -> bool:
        """Whether nothing says who a row is, so that a column of identifiers might show people to repeat."""
        return not (self.id or self.cluster or self.count or self.repeats)

    @property
    def identifying(self) -> set[str]:
        """The `name_key` of the columns that say who a row is, whose values are never printed."""
        return {name_key(name) for name in (self.id, self.cluster) if name}

    def of_joined(self, table: JoinedTable) -> "Dataset":
        """The settings by which a joined table is read."""
        own = {"sheet": table.sheet, "encoding": table.encoding, "skip_rows": table.skip_rows}
        return self.model_copy(update={"path": table.path or self.path, "id": table.id or self.id, **own})

    def _faults(self) -> Iterator[Fault]:
        if self.is_matched_by_id and not self.id:
            message = "Rows are matched by the participant's identifier. Name its column with id."
            yield Fault(message, key=("join" if self.join else "layout",))
        for index, table in enumerate(self.join):
            if table.path in (None, self.path) and not (table.sheet and self.sheet):
                message = (
                    "Give another file's path or, to join a sheet of the same workbook, name both sheets with sheet."
                )
                yield Fault(message, key=("join", index))
        for name, values in self.where.items() if self.layout == "long" else ():
            if not all(map(str.strip, values)):
                message = "In a long layout most cells are empty, so that picks nobody out. Use exclude for the others."
                yield Fault(message, key=("where", name))


class Exclusion(Settings):
    column: Name
    """Column to look at."""
    values: Labels = ()
    """Exclude rows that hold one of these. `""` stands for a missing value."""
    below: FiniteDecimal | None = None
    """Exclude rows below this number."""
    above: FiniteDecimal | None = None
    """Exclude rows above this number."""
    reason: FilledLabel
    """Printed in the flow diagram."""
    none: bool = False
    """`true` confirms that no row meets this exclusion. Without it, that is taken for a mistake and refused."""

    def _faults(self) -> Iterator[Fault]:
        if not self.values and self.below is None and self.above is None:
            yield Fault('An exclusion needs values, below or above. For missing values, write values: [""].')
        if self.below is not None and self.above is not None and self.below > self.above:
            message = "Every number is below the first limit or above the second. Swap below and above."
            yield Fault(message, key=("below",))


Breaks = Annotated[
    tuple[FiniteDecimal, ...], Field(max_length=limits.SUBGROUP_LEVELS - 1), AfterValidator(ascending), ONE_OR_MORE
]


class Stratifier(Settings):
    column: Name
    """Column whose values decided who got the reference standard."""
    breaks: Breaks = ()
    """Where to cut a numeric column. A break belongs to the group above it."""


class State(Settings):
    column: Name
    """Column of the reference standard's result. A blank means that there was none."""
    positive: SomeLabels
    """The value or values of the target condition."""
    negative: Labels = ()
    """Values for its absence. May be left out when exactly one other value remains after exclusions."""
    indeterminate: Labels = ()
    """Values of an inconclusive reference standard."""
    label: Label = ""
    """Name of the target condition, as it reads after "with": `pancreatic cancer`."""
    reference: Label = ""
    """Name of the reference standard."""
    comparator: bool = False
    """`true` where the column is another method and no reference standard: the report speaks of agreement."""
    verified_by: Annotated[
        tuple[Annotated[Stratifier, Shorthand("column")], ...], Field(max_length=limits.SUBGROUPS), ONE_OR_MORE
    ] = ()
    """Everything that decided who got the reference standard: columns, or `{column, breaks}` for a numeric one.
    This or `unverified` is required where so many had none that it matters."""
    unverified: Annotated[Literal["chance", "unknown"], KEYWORD] | None = None
    """In place of `verified_by`. `chance`: the reference standard is missing for reasons unrelated to the state and the
    results. `unknown`: nobody can say, and the report gives the least and greatest rates that the data allow."""

    @property
    def explains_unverified(self) -> bool:
        return bool(self.verified_by or self.unverified)

    def _faults(self) -> Iterator[Fault]:
        yield from self.repeated_labels("positive", "negative", "indeterminate")
        if self.verified_by and self.unverified:
            yield Fault("verified_by and unverified are two answers to one question. Keep one.", key=("unverified",))


class Secondary(Settings):
    name: Annotated[Name, no_longer_than(limits.SECONDARY_NAME)]
    """Printed beside its results."""
    exclude: Annotated[tuple[Exclusion, ...], Field(max_length=limits.EXCLUSIONS), ONE_OR_MORE] = ()
    """Further exclusions, after those of the main analysis."""
    state: State | None = None
    """Another reference standard or endpoint. The study's `prevalence` and costs do not apply to it. Unless it has its
    own, the main state's `verified_by` or `unverified` does."""
    tests: Annotated[tuple[Name, ...], ONE_OR_MORE] = ()
    """Names of the tests to analyse. Default: all."""
    per: Annotated[Literal["cluster"], KEYWORD] | None = None
    """`cluster` makes one unit of each: positive if any of its rows is, and with its most suggestive result. A cluster
    has no result, or no state, if any of its rows has none."""
    choose_again: bool = False
    """`true` applies each criterion to these rows. Otherwise the main analysis's cut-offs apply unchanged."""


class Outcomes(Settings):
    false_negative: FiniteDecimal
    """Of missing someone who has the condition."""
    false_positive: FiniteDecimal
    """Of a false alarm."""
    true_positive: FiniteDecimal = Decimal(0)
    """Of a correct positive result."""
    true_negative: FiniteDecimal = Decimal(0)
    """Of a correct negative result."""
    unit: Unit = ""
    """Printed after each amount."""


class Subgroup(Settings):
    column: Name
    """Column whose values are the subgroups. Those with no value are shown, and left out of the P values."""
    label: Label = ""
    """Its name as printed. Default: the column."""
    breaks: Breaks = ()
    """Where to cut a numeric column. A break belongs to the group above it."""


class Characteristic(Settings):
    column: Name
    """Column to summarise."""
    label: Label = ""
    """Its name as printed. Default: the column."""
    unit: Unit = ""
    """Unit of a numeric column. With a unit, even a column of few values gets a median and quartiles."""
    summary: Annotated[tuple[_Summary, ...], Field(min_length=1), AfterValidator(once_each), ONE_OR_MORE] = ("median",)
    """For a numeric column: `median` with quartiles, `mean` with SD, or both."""


class Validation(Settings):
    column: Name
    """Column that tells the cohorts apart."""
    values: Labels = ()
    """Its value or values in the held-out rows."""
    sets: Annotated[dict[Name, SomeLabels], Field(max_length=limits.VALIDATION_SETS)] = Field(default_factory=dict)
    """`{name: value or values}`, in place of `values`: held-out sets that are reported apart."""

    def _faults(self) -> Iterator[Fault]:
        if bool(self.values) == bool(self.sets):
            yield Fault("Give exactly one of values and sets.")
        if any(len(name) > limits.SET_NAME for name in self.sets):
            yield Fault(f"A set's name can have at most {limits.SET_NAME} characters.", key=("sets",))

    @property
    def values_by_set(self) -> tuple[tuple[str, ...], ...]:
        return tuple(self.sets.values()) or (self.values,)


class PartialRange(Settings):
    specificity: Range | None = None
    """`[from, to]` in specificity."""
    sensitivity: Range | None = None
    """`[from, to]` in sensitivity, in place of `specificity`."""

    def _faults(self) -> Iterator[Fault]:
        return self.exactly_one("specificity", "sensitivity")


class Margins(Settings):
    sensitivity: Probability | None = None
    """How much lower a test's sensitivity may be, such as `0.05` or `5%`."""
    specificity: Probability | None = None
    """How much lower its specificity may be."""


Probabilities = Annotated[
    tuple[Probability, ...], Field(max_length=limits.CUTOFFS), AfterValidator(ascending), ONE_OR_MORE
]


class AnalysisSettings(Settings):
    confidence: Annotated[Probability, AfterValidator(confidence_level)] = Decimal("0.95")
    """Confidence level of every interval."""
    resamples: int = Field(2000, ge=limits.FEWEST_RESAMPLES, le=limits.RESAMPLES)
    """Number of bootstrap resamples."""
    seed: int = Field(1, ge=0, le=2**53)
    """Seed of the random numbers."""
    auc_interval: Annotated[Literal["logit", "delong", "bootstrap"], KEYWORD] = "logit"
    """Interval for the area under the curve."""
    proportion_interval: Annotated[Literal["wilson", "exact"], KEYWORD] = "wilson"
    """Interval for proportions: Wilson's or Clopper and Pearson's."""
    ratio_interval: Annotated[Literal["score", "log"], KEYWORD] = "score"
    """Interval for likelihood ratios and odds ratios."""
    partial_auc: PartialRange | None = None
    """Range of the partial area under the curve."""
    smoothing: Annotated[tuple[_Smoothing, ...], AfterValidator(once_each), ONE_OR_MORE] = ()
    """Smoothed curves to draw beside the empirical one."""
    margin: Probability | None = None
    """Non-inferiority margin in AUC units: a test minus `compare_with` must have its lower limit above −margin."""
    margins: Margins | None = None
    """Non-inferiority margins at the primary cut-offs, which must be prespecified or judged in validation rows."""
    compare_with: Name | None = None
    """The test that the others are compared with. Default: every pair is compared."""
    decision_curve: bool = False
    """`true` draws the decision curve even in the standard report, and where no costs are given."""
    risk_thresholds: Probabilities = ()
    """The risks at which to tabulate the net benefit of a `model` or `probability`. Default: 5, 10, 20, 30 and 50%."""
    at_specificity: Probabilities = ()
    """Specificities, such as `0.9`, at which to give each test's sensitivity and to compare the tests."""
    at_sensitivity: Probabilities = ()
    """Sensitivities at which to give each test's specificity and to compare the tests."""
    prevalences: Annotated[tuple[Probability, ...], Field(max_length=limits.PREVALENCES), ONE_OR_MORE] = ()
    """Where to tabulate the predictive values. Default: 1%, 5%, 10%, 25% and 50%."""
    nomogram: bool = False
    """`true` draws Fagan's nomogram even in the standard report."""


class FigureFiles(Settings):
    formats: Annotated[tuple[Annotated[FigureFormat, KEYWORD], ...], Field(min_length=1), ONE_OR_MORE] = ("pdf", "png")
    """File types of the separate figures."""
    width_mm: float | None = Field(None, ge=50, le=400)
    """Their width. Default: each figure's width in the report."""
    dpi: int = Field(300, ge=72, le=1200)
    """Resolution of PNG and TIFF files."""


Omittable = Literal["results", "roc", "cutoffs", "costs", "comparisons", "paper", "checklist"]
_ESSENTIAL = (
    "summary", "first_page", "background", "participants", "methods", "models", "calibration", "zones", "accuracy",
    "validation", "readers", "subgroups", "secondary", "discussion", "provenance",
)  # fmt: skip


def _omittable(name: object) -> object:
    if isinstance(name, str) and name in _ESSENTIAL:
        others = ", ".join(get_args(Omittable))
        raise ValueError(f"names {name}, which a reader needs in order to judge the answer. You may omit: {others}.")
    return name


class Report(Settings):
    formats: _Formats = ("pdf", "html", "json")
    """What `rocreport build` writes."""
    detail: Annotated[Literal["standard", "full"], KEYWORD] = "standard"
    """`full` adds the tables and figures that few reviewers read. `results.json` is the same either way."""
    omit: Annotated[
        tuple[Annotated[Omittable, BeforeValidator(_omittable), KEYWORD], ...], AfterValidator(once_each), ONE_OR_MORE
    ] = ()
    """Sections to leave out. The report names them, and keeps what its answer rests on."""
    paper: Annotated[Literal["A4", "letter"], keyword("A4")] = "A4"
    """Paper size."""
    templates: FilePath | None = None
    """Folder of templates that go ahead of the built-in ones."""
    fonts: Annotated[tuple[FilePath, ...], ONE_OR_MORE] = ()
    """Font files for characters that the built-in fonts lack."""
    auc_scale: Annotated[Literal["traditional", "strict"], KEYWORD] | None = None
    """Adds a verbal grade to each AUC."""
    checklist: Annotated[Literal["stard-2015", "stard-ai"], KEYWORD] = "stard-2015"
    """The reporting checklist. `stard-ai` has 14 further keys under `stard`, and prints F1 and average precision."""
    min_cell: int = Field(5, ge=1, le=1000)
    """The fewest people whose label or summary may be printed. Rarer labels are pooled; 1 prints all."""
    figures: FigureFiles = Field(default_factory=FigureFiles)
    """Settings for `--format figures`."""


_Subgroup = Annotated[Subgroup, Shorthand("column")]
_Characteristic = Annotated[Characteristic, Shorthand("column")]
_Described = TypeVar("_Described", IndexTest, Subgroup, Characteristic, ColumnStatement)


class StudySettings(Settings):
    title: Title = ""
    """Printed as given."""
    authors: Annotated[tuple[str, ...], ONE_OR_MORE] = ()
    """Printed as given."""
    date: Label = ""
    """Printed as given. The clock never enters a report."""
    dataset: Annotated[Dataset, Shorthand("path")]
    """The data file: a path, or a mapping with `path`."""
    variables: Annotated[dict[Name, Variable], Field(max_length=limits.VARIABLES)] = Field(default_factory=dict)
    """`{name: definition}`: new columns, usable wherever a column is, and by later variables."""
    exclude: Annotated[tuple[Exclusion, ...], Field(max_length=limits.EXCLUSIONS), ONE_OR_MORE] = ()
    """Exclusions, applied in order and counted in the flow diagram."""
    state: State | None = None
    """The reference standard. Required, unless the file holds the points of a curve."""
    tests: Annotated[tuple[IndexTest, ...], Field(min_length=1, max_length=limits.TESTS), ONE_OR_MORE]
    """The index tests."""
    costs: Outcomes | None = None
    """The cost of each outcome."""
    utilities: Outcomes | None = None
    """The gain from each outcome, in place of `costs`."""
    design: Annotated[Literal["cohort", "case-control"], KEYWORD] | None = None
    """How participants were sampled. If it is left out, page 1 says that a cohort is assumed."""
    matched_on: Annotated[tuple[Name, ...], Field(max_length=limits.COVARIATES), ONE_OR_MORE] = ()
    """With `design: case-control`: the columns, such as age and sex, on which controls were matched to cases."""
    prevalence: Probability | None = None
    """Of the intended-use population: `0.02` or `2%`. Default: the sample's, except in a case-control study."""
    subgroups: Annotated[tuple[_Subgroup, ...], Field(max_length=limits.SUBGROUPS), ONE_OR_MORE] = ()
    """Columns, or `{column, breaks}` for a numeric one."""
    characteristics: Annotated[tuple[_Characteristic, ...], Field(max_length=limits.CHARACTERISTICS), ONE_OR_MORE] = ()
    """Columns for the baseline table."""
    validation: Validation | None = None
    """Rows held out. Everything is estimated on the other rows, and the printed rules are judged on these."""
    secondary: Annotated[tuple[Secondary, ...], Field(max_length=limits.SECONDARY), ONE_OR_MORE] = ()
    """Further analyses, which are reported beside the main one."""
    analysis: AnalysisSettings = Field(default_factory=AnalysisSettings)
    """Statistical settings."""
    stard: Stard = Field(default_factory=Stard)
    """The authors' text for the STARD checklist."""
    sample_size: SampleSize | None = None
    """Planning inputs, as for `rocreport plan`."""
    report: Report = Field(default_factory=Report)
    """What is written, and how it looks."""

    @model_validator(mode="after")
    def _checked(self) -> Self:
        refuse([*naming_faults(self.variables), *self._layout_faults()])
        for key in ("tests", "subgroups", "characteristics"):
            object.__setattr__(self, key, tuple(map(self._described, getattr(self, key))))
        items = {key: self._described(item) for key, item in self.stard if isinstance(item, ColumnStatement)}
        object.__setattr__(self, "stard", self.stard.model_copy(update=items))
        refuse(self._overlong_column_names())
        return self

    def _layout_faults(self) -> Iterator[Fault]:
        dataset = self.dataset
        if dataset.is_matched_by_id and dataset.id and self.variable(dataset.id):
            message = "Rows are matched before any variable is made. Name a column of the file."
            yield Fault(message, key=("dataset", "id"))
        for column, where, key in self.picks:
            if dataset.layout != "long":
                message = "where picks among one participant's rows, so it needs layout: long under dataset."
                yield Fault(f"{message} To pick participants, use dataset.where.", key=key)
            elif made := next(filter(self.variable, (column, *where)), None):
                message = f"where picks rows of the file, and {quoted(made)} is a variable."
                yield Fault(f"{message} Name the file's columns, here or in the variable's own where.", key=key)

    def variable(self, name: str) -> Variable | None:
        return next((found for other, found in self.variables.items() if name_key(other) == name_key(name)), None)

    @property
    def picks(self) -> list[Pick]:
        """Each column that a test or variable takes from some rows of a long layout, with its `where` and that key."""
        found: list[Pick] = [(test.column, test.where, ("tests", at, "where")) for at, test in enumerate(self.tests)]
        found += [(each.inputs[0], each.where, ("variables", name, "where")) for name, each in self.variables.items()]
        return [(column, where, key) for column, where, key in found if where]

    def _described(self, entry: _Described) -> _Described:
        """With the label and the unit of its variable, where it has none of its own."""
        if (variable := self.variable(entry.column or "")) is None:
            return entry
        given = entry.model_fields_set | ({"label"} if "name" in entry.model_fields_set else set())
        offered = {key: getattr(variable, key) for key in ("label", "unit") if key in type(entry).model_fields}
        return entry.model_copy(update={key: text for key, text in offered.items() if text and key not in given})

    def described(self, column: str) -> tuple[str, str]:
        """The label and the unit that the study gives a column anywhere. The label is otherwise its name."""
        tests = (test for test in self.tests if not test.where)
        described: list[Characteristic | IndexTest] = [*self.characteristics, *tests]
        entries = [each for each in described if name_key(each.column) == name_key(column)]
        owners: list[Variable | Characteristic | IndexTest] = [*filter(None, [self.variable(column)]), *entries]
        label = next((each.label for each in owners if each.label), column)
        unit = next((each.unit for each in owners if each.unit), "")
        return label, unit

    def _overlong_column_names(self) -> Iterator[Fault]:
        """A column's name is printed where it has no label."""
        for key in ("tests", "subgroups", "characteristics"):
            for index, entry in enumerate(getattr(self, key)):
                if len(entry.label or entry.column) > limits.LABEL_LENGTH:
                    message = f"The column's name is over the limit of {limits.LABEL_LENGTH} characters for printing."
                    yield Fault(f"{message} Give it a label.", key=(key, index))

    @property
    def outcomes(self) -> Outcomes | None:
        return self.costs or self.utilities

    @property
    def cost_sign(self) -> int:
        """What turns a cost into the study's own terms, or the reverse."""
        return -1 if self.utilities else 1

    @property
    def is_of_predictions(self) -> bool:
        """Whether readers will look for F1 and average precision."""
        return self.report.checklist == "stard-ai" or any(test.probability for test in self.tests)

    @property
    def has_comparator(self) -> bool:
        return self.state is not None and self.state.comparator

    @property
    def unverified(self) -> str | None:
        return self.state.unverified if self.state else None

    @property
    def compared_with(self) -> IndexTest | None:
        wanted = self.analysis.compare_with
        return next((test for test in self.tests if wanted and name_key(test.name) == name_key(wanted)), None)

    def covariates_of(self, test: IndexTest) -> tuple[str, ...]:
        """What its adjusted curve allows for: whatever the controls were matched on, and its own `adjust_for`."""
        matched = self.matched_on if test.kind == "numeric" and not (test.model or self.dataset.reader) else ()
        return tuple({name_key(name): name for name in (*matched, *test.adjust_for)}.values())

    def cutoff_requests(self, test: IndexTest) -> tuple[CutoffRequest, ...]:
        return test.cutoff_requests(has_costs=self.outcomes is not None)
