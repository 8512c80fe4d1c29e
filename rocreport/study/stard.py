"""The `stard` section: what only the authors can say."""

from typing import Annotated

from pydantic import Field

from rocreport.study.fields import ONE_OR_MORE, FilledLabel, Name, Settings, Shorthand, Title, Unit


class Statement(Settings):
    text: str = ""
    """Markdown, printed in its place in the report."""
    manuscript: Title = ""
    """Where the paper itself reports this item, such as `page 4`."""


class ColumnStatement(Statement):
    column: Name | None = None
    """Column of the data to summarise for this item."""
    unit: Unit = ""
    """Unit of that column, such as `days`."""


class ScreenedOut(Settings):
    reason: FilledLabel
    """Why they were not enrolled."""
    count: int = Field(ge=0, le=1_000_000_000)
    """How many."""


StardItem = Annotated[Statement, Shorthand("text")] | None
StardColumnItem = Annotated[ColumnStatement, Shorthand("text")] | None


class Stard(Settings):
    screened_out: Annotated[tuple[ScreenedOut, ...], ONE_OR_MORE] = ()
    """People who were screened and are not in the data file. They head the flow diagram."""
    title: StardItem = None
    """Item 1: how the title or abstract marks this as a study of diagnostic accuracy."""
    abstract: StardItem = None
    """Item 2: structured summary."""
    background: StardItem = None
    """Item 3: background, with the test's intended use and clinical role."""
    objectives: StardItem = None
    """Item 4: objectives and hypotheses."""
    data_collection: StardItem = None
    """Item 5: whether data collection was planned before or after the tests were done."""
    eligibility: StardItem = None
    """Item 6: who could take part."""
    identification: StardItem = None
    """Item 7: how potential participants were found."""
    setting: StardItem = None
    """Item 8: setting, place and dates."""
    sampling: StardItem = None
    """Item 9: consecutive, random or convenience series."""
    index_test: StardItem = None
    """Item 10a: the index test, in enough detail to repeat it."""
    reference_standard: StardItem = None
    """Item 10b: the reference standard, in enough detail to repeat it."""
    reference_rationale: StardItem = None
    """Item 11: why this reference standard."""
    index_cutoffs: StardItem = None
    """Item 12a: the reasons for the index test's cut-offs."""
    reference_cutoffs: StardItem = None
    """Item 12b: the reference standard's categories and the reasons for them."""
    blinding_index: StardItem = None
    """Item 13a: what the readers of the index test knew."""
    blinding_reference: StardItem = None
    """Item 13b: what the assessors of the reference standard knew."""
    variability: StardItem = None
    """Item 17: which analyses of variability were planned, and which were exploratory."""
    sample_size: StardItem = None
    """Item 18: the intended sample size and its basis."""
    severity: StardColumnItem = None
    """Item 21a: severity among those with the condition."""
    other_diagnoses: StardColumnItem = None
    """Item 21b: other diagnoses among those without the condition."""
    interval: StardColumnItem = None
    """Item 22: time, and any treatment, between the index test and the reference standard."""
    adverse_events: StardColumnItem = None
    """Item 25: harm from either test."""
    limitations: StardItem = None
    """Item 26: limitations, bias and generalisability."""
    implications: StardItem = None
    """Item 27: implications for practice."""
    registration: StardItem = None
    """Item 28: registry and number."""
    protocol: StardItem = None
    """Item 29: where to find the protocol."""
    funding: StardItem = None
    """Item 30: funding, and the funders' role."""
    ethics: StardItem = None
    """STARD-AI item 6: ethics approval: who approved the study, or why no approval was needed."""
    data_source: StardItem = None
    """STARD-AI item 11: source of the data: routine care, collected for the purpose, or an open collection."""
    annotation: StardItem = None
    """STARD-AI item 12: labelling: who labelled the data, with what experience, and how."""
    devices: StardItem = None
    """STARD-AI item 13: devices and software: what captured the data, and the software with its version."""
    preprocessing: StardItem = None
    """STARD-AI item 14: acquisition and preprocessing: how the data were obtained and made ready for the test."""
    development: StardItem = None
    """STARD-AI item 15b: how the index test was trained, tuned, tested and evaluated elsewhere, with the sizes."""
    end_user: StardItem = None
    """STARD-AI item 15d: intended user: who will use the test, and the skill that it takes."""
    error_analysis: StardItem = None
    """STARD-AI item 23: errors and bias: any analysis of the test's errors, bias and fairness."""
    representativeness: StardItem = None
    """STARD-AI item 28: representativeness: whether the data show the condition as it is in the intended population."""
    external_data: StardItem = None
    """STARD-AI item 29: external data: how they differ from the data used in development."""
    fairness: StardItem = None
    """STARD-AI item 35: ethics and fairness: what using the test would mean for them."""
    commercial_interests: StardItem = None
    """STARD-AI item 39: commercial interests: any that bear on the study."""
    availability: StardItem = None
    """STARD-AI item 40a: data and code: how to get them, and any limits on their reuse."""
    auditability: StardItem = None
    """STARD-AI item 40b: outputs: whether the test's outputs are kept, and can be audited."""


_KEYS = tuple(Stard.model_fields)
AI_KEYS = _KEYS[_KEYS.index("ethics") :]
