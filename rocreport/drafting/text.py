"""Writes a commented study file. What the user has not answered is left empty, and never guessed."""

from collections.abc import Iterator, Sequence

from rocreport.drafting.draft import UNVERIFIED, Draft, DraftTest
from rocreport.study.editor import inline
from rocreport.study.schema import EDITOR_HEADER
from rocreport.study.spelling import name_key

_OPTIONAL = """\
# costs: {false_negative: 3, false_positive: 1}  # here a miss is as bad as three false alarms
# subgroups: [sex, {column: age, breaks: [65]}]
# stard:  # your text for the STARD checklist; rocreport check lists the open items
#   eligibility: Who could take part.
#   funding: Who paid for the study.
# report:
#   formats: [pdf, html, json, docx]
"""


def draft_text(draft: Draft, column_notes: Sequence[str]) -> str:
    notes = [f"# {''.join(letter if letter.isprintable() else ' ' for letter in note)}" for note in column_notes]
    lines = [
        "# `rocreport check` shows what is understood from this file, and `rocreport build` makes the report.",
        '# A line that starts with "#" is a comment. To use one, remove the "# " and put in your own values.',
        "",
        _entry("title", draft.title, "printed on page 1; put it in quotes if it holds a colon"),
        "",
        *_dataset(draft),
        "",
        *_variables(draft),
        *_state(draft),
        "",
        "tests:",
        *(line for test in draft.tests or [DraftTest()] for line in _test(test, draft)),
        "",
        *_exclusions(draft),
        "",
        _entry("design", draft.design, "cohort or case-control", "cohort"),
        *_matching(draft),
        _entry("prevalence", draft.prevalence, "where the test is meant to be used; a cohort gives its own", "10%"),
        _entry("characteristics", draft.characteristics, "columns for the baseline table", "[age, sex]"),
        _OPTIONAL,
        *notes,
    ]
    return EDITOR_HEADER + "\n".join(lines) + "\n"


def _written(value: str | Sequence[str] | None) -> str:
    if not value:
        return ""
    return inline(value[0] if len(value) == 1 else value)


def _entry(key: str, value: str | Sequence[str] | None, comment: str, example: str | None = None) -> str:
    """With an `example` the key is optional, and is commented out until it has a value."""
    if value or example is None:
        return f"{key}: {_written(value)}".rstrip() + f"  # {comment}"
    return f"{key.removesuffix(key.lstrip())}# {key.lstrip()}: {example}  # {comment}"


def _dataset(draft: Draft) -> Iterator[str]:
    yield "dataset:"
    yield _entry("  path", draft.path, "relative to this file")
    if draft.sheet:
        yield _entry("  sheet", draft.sheet, "of the workbook")
    if draft.encoding:
        yield _entry("  encoding", draft.encoding, "of the file's text")
    yield _entry("  missing", draft.missing, "your own codes for a missing value; blank and NA need none", "[999]")
    if draft.real_values:
        yield _entry("  real_values", draft.real_values, "results that look like codes")
    yield _entry("  skip_rows", None, "the numbers of rows that are not data, such as units or totals", "[2]")
    if draft.repeats == "lesions":
        cluster = _person(draft) if draft.same_people else draft.id
        yield _entry("  cluster", cluster, "the person, who may have several rows; every interval allows for that")
        if draft.alike_people:
            yield _entry("  repeats", "people", "identifiers that differ in zeros or punctuation are different people")
    elif draft.repeats == "people":
        yield _entry("  repeats", "people", "rows that share an identifier are different people")
    else:
        yield _entry("  id", draft.id, "the column of identifiers, so that a repeated one is caught", "patient")
    if draft.reader or draft.repeats == "readers":
        yield _entry("  reader", draft.reader, "the column that says who read the case")
    if draft.repeats == "long":
        yield _entry("  layout", "long", "the rows of one identifier make one record")
    yield _entry("  count", None, "the column of frequencies, where a row stands for several people", "n")


def _person(draft: Draft) -> str:
    """The name of the mended identifier, which the report prints as that of the clusters."""
    return _recoded(draft.id) if "person" in map(name_key, draft.columns) else "person"


def _recoded(name: str) -> str:
    return f"{name} recoded"


def _is_variable(test: DraftTest, draft: Draft) -> bool:
    return bool(test.recode or (test.picked and test.name in draft.verified_by))


def _variables(draft: Draft) -> Iterator[str]:
    recoded = [test for test in draft.tests if _is_variable(test, draft)]
    if not (recoded or draft.same_people or draft.not_done):
        return
    yield "variables:  # new columns; the data file stays as it is"
    if draft.same_people:
        yield f"  {inline(_person(draft))}:"
        yield f"    from: {inline(draft.id)}"
        yield f"    recode: {inline(draft.same_people)}  # two spellings of one person"
    if draft.not_done:
        yield f"  {inline(_recoded(draft.state))}:"
        yield f"    from: {inline(draft.state)}"
        yield f"    recode: {inline(dict.fromkeys(draft.not_done, ''))}  # they had no reference standard"
        yield f"    label: {inline(draft.state)}"
    for test in recoded:
        yield f"  {inline(_recoded(test.name))}:"
        yield f"    from: {inline(test.column)}"
        if test.picked:
            yield f"    where: {inline({draft.where: test.picked})}"
        if test.recode:
            yield f"    recode: {inline(test.recode)}  # beyond the measuring range, and so kept"
        yield f"    label: {inline(test.name)}"
    yield ""


def _state(draft: Draft) -> Iterator[str]:
    yield "state:"
    column = _recoded(draft.state) if draft.not_done else draft.state
    yield _entry("  column", column, "the column that holds the result of the reference standard")
    yield _entry("  positive", draft.positive, "its value in those who have the condition")
    yield _entry("  negative", draft.negative, "needed only where several other values occur", "[healthy, benign]")
    yield _entry("  indeterminate", draft.indeterminate, "where the reference standard gave no answer", "[unsure]")
    yield _entry("  label", draft.condition, 'the condition, as in "12 participants with sepsis"', "sepsis")
    yield _entry("  reference", draft.reference, "the name of the reference standard", "Blood culture")
    yield from _verification(draft)


def _verification(draft: Draft) -> Iterator[str]:
    if draft.verified_by:
        variables = {test.name for test in draft.tests if _is_variable(test, draft)}
        yield "  verified_by:  # all that decided who got the reference standard; a break belongs to the group above it"
        for name, breaks in draft.verified_by.items():
            column = inline(_recoded(name) if name in variables else name)
            yield f"    - {{column: {column}, breaks: [{', '.join(breaks)}]}}" if breaks else f"    - {column}"
    elif draft.unverified:
        yield _entry("  unverified", draft.unverified, f"why some had none: {UNVERIFIED[draft.unverified]}")
    else:
        yield _entry("  verified_by", None, "where some had no reference standard: all that decided it", "[symptoms]")
        yield _entry("  unverified", None, f"in place of verified_by: {' or '.join(UNVERIFIED)}", "unknown")


def _matching(draft: Draft) -> Iterator[str]:
    if draft.design != "cohort":
        yield _entry("matched_on", draft.matched_on, "where controls were chosen to match the cases", "[age, sex]")


def _test(test: DraftTest, draft: Draft) -> Iterator[str]:
    is_variable = _is_variable(test, draft)
    yield _entry("  - column", _recoded(test.name) if is_variable else test.column, "the column of the test's results")
    if test.picked and not is_variable:
        yield f"    where: {inline({draft.where: test.picked})}  # the rows that hold them"
        yield _entry("    name", test.name, "as printed")
    else:
        yield _entry("    label", None, "its name as printed, if the column's will not do", "Serum marker")
    if test.positive:
        yield _entry("    positive", test.positive, "the value of a positive result")
        yield _entry("    negative", test.negative, "needed only where several other values occur", "[negative]")
    elif test.levels:
        yield _entry("    levels", test.levels, "from least to most suggestive of the condition")
    else:
        yield _entry("    direction", test.direction, "higher or lower: the values that indicate the condition")
        if not test.direction:
            yield _entry("    positive", None, "in place of direction, for a test that is positive or not", "reactive")
            yield _entry("    levels", None, "in place of direction, from least to most suggestive", "[low, mid, high]")
        yield _entry("    unit", test.unit, "printed after each cut-off", "mg/L")
    if test.cutoff:
        yield "    cutoffs:"
        yield f"      - {{value: {inline(test.cutoff)}, prespecified: true}}  # fixed before the data were seen"
        yield "      # - youden  # the best in these data, which the report calls exploratory"
    elif not (test.positive or test.levels):
        yield _entry("    cutoffs", None, "a value fixed in advance, then the best in these data", "[10, youden]")
    yield _entry("    indeterminate", test.indeterminate, "values that mean no usable result", "[invalid]")


def _exclusions(draft: Draft) -> Iterator[str]:
    off = "" if draft.excluded else "# "
    yield f"{off}exclude:  # each reason is printed and counted in the flow diagram"
    for value in draft.excluded:
        reason = _written(f"{draft.state} was {value}")
        yield f"  - {{column: {_written(draft.state)}, values: {inline(value)}, reason: {reason}}}"
    yield "#   - {column: age, below: 18, reason: Younger than 18 years}"
