"""`rocreport init`."""

from pathlib import Path
from typing import Annotated, Any

import typer

from rocreport.errors import Fault, InputError

_VERIFIED_BY_HELP = (
    "What decided who got the reference standard. May be repeated. For a measurement, write COLUMN=4,10 with the "
    "values at which the decision changed."
)
_TEST_HELP = (
    "A test. May be repeated. Write COLUMN=VALUE for a binary test and its positive result, or COLUMN=A,B,C for levels "
    "from least to most suggestive."
)
_DIRECTION_HELP = "The values that indicate the condition. Give one for each numeric test, in order."
_CUTOFF_HELP = "A cut-off that was fixed before the data were seen. With one test, the value alone."


def _option(metavar: str, help_text: str) -> Any:
    return typer.Option(metavar=metavar, help=help_text, show_default=False)


def init(
    context: typer.Context,
    data: Annotated[
        Path | None, typer.Argument(metavar="[DATA]", help="A CSV, Excel, SPSS, Stata or SAS file.", show_default=False)
    ] = None,
    output: Annotated[Path, typer.Option("--output", "-o", metavar="FILE", help="The study file to write.")] = Path(
        "study.yaml"
    ),
    state: Annotated[str, _option("COLUMN", "The column of the reference standard.")] = "",
    positive: Annotated[list[str] | None, _option("VALUE", "Its value for the condition. May be repeated.")] = None,
    negative: Annotated[list[str] | None, _option("VALUE", "Its value for the absence. May be repeated.")] = None,
    condition: Annotated[str, _option("NAME", 'The condition, as in "12 participants with sepsis".')] = "",
    reference: Annotated[str, _option("NAME", "The name of the reference standard.")] = "",
    verified_by: Annotated[list[str] | None, _option("COLUMN", _VERIFIED_BY_HELP)] = None,
    unverified: Annotated[
        str, _option("chance|unknown", "In place of --verified-by: why some had no reference standard.")
    ] = "",
    test: Annotated[list[str] | None, _option("COLUMN", _TEST_HELP)] = None,
    direction: Annotated[list[str] | None, _option("higher|lower", _DIRECTION_HELP)] = None,
    unit: Annotated[list[str] | None, _option("TEST=UNIT", "A test's unit. With one test, the unit alone.")] = None,
    cutoff: Annotated[list[str] | None, _option("TEST=VALUE", _CUTOFF_HELP)] = None,
    identifier: Annotated[
        str, typer.Option("--id", metavar="COLUMN", help="The column that identifies the participant.")
    ] = "",
    repeats: Annotated[
        str, _option("KIND", "What the rows that share an identifier are: lesions, readers, long or people.")
    ] = "",
    reader: Annotated[str, _option("COLUMN", "The column that says who read the case.")] = "",
    where: Annotated[str, _option("COLUMN=A,B", "In a long layout, makes a test of each of these values.")] = "",
    design: Annotated[str, _option("KIND", "How the participants were sampled: cohort or case-control.")] = "",
    matched_on: Annotated[
        list[str] | None, _option("COLUMN", "What the controls were matched to the cases on. May be repeated.")
    ] = None,
    prevalence: Annotated[str, _option("SHARE", "Where the test is meant to be used, such as 2%.")] = "",
    characteristic: Annotated[list[str] | None, _option("COLUMN", "For the baseline table. May be repeated.")] = None,
    title: Annotated[str, _option("TEXT", "The report's title.")] = "",
    sheet: Annotated[str | None, _option("NAME", "The workbook's sheet.")] = None,
    encoding: Annotated[str | None, _option("NAME", "Where the text is not UTF-8, UTF-16 or Windows-1252.")] = None,
    example: Annotated[str | None, _option("NAME", "Write a bundled example and its data, in place of DATA.")] = None,
) -> None:
    """Draft a commented study file from the data's columns.

    In a terminal it asks what the flags leave open. Where they settle the state and the tests, it asks nothing that
    could be skipped. It never overwrites a file.
    """
    from rocreport.cli import drafting

    flags = {name: value for name, value in context.params.items() if name not in ("data", "output", "example")}
    if example is not None:
        if data or any(flags.values()):
            raise InputError(Fault("An example brings its own data and answers. Give --example alone."))
        drafting.write_example(example, output)
    elif data is None:
        examples = ", ".join(drafting.examples())
        raise InputError(
            Fault("Name your data file, as in: rocreport init data.xlsx"),
            Fault(f"Or try rocreport init --example NAME, with one of: {examples}"),
        )
    else:
        drafting.write_draft(data, output, flags)
