"""`rocreport build`."""

from pathlib import Path
from typing import Annotated

import typer

from rocreport.build.formats import expand_formats

_STUDIES_HELP = "Study files, folders of them, or *.yaml. Default: study.yaml here, or else every study in studies/."
_FORMAT_HELP = (
    "Any of pdf, html, json, docx, figures and tables, with commas; or all. Add audit for the participants' rows. "
    "Default: the study's report.formats, or pdf,html,json."
)
FormatOption = Annotated[list[str] | None, typer.Option("--format", "-f", metavar="LIST", help=_FORMAT_HELP)]


def build(
    studies: Annotated[list[Path] | None, typer.Argument(metavar="STUDY", help=_STUDIES_HELP)] = None,
    output: Annotated[
        Path, typer.Option("--output", "-o", metavar="DIR", help="Each study gets a folder of its own in here.")
    ] = Path("output"),
    formats: FormatOption = None,
    force: Annotated[bool, typer.Option("--force", help="Overwrite outputs that were edited since.")] = False,
    show: Annotated[bool, typer.Option("--open", help="Show the report, or the folder of several.")] = False,
) -> None:
    """Analyse each study and write its report."""
    from rocreport.cli.batch import Job, find_studies, run_jobs

    chosen = expand_formats(formats) if formats else None
    jobs = [Job(path, output / path.stem, chosen, force) for path in find_studies(studies or [])]
    raise typer.Exit(run_jobs(jobs, show=show))
