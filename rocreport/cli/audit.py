"""`rocreport archive`, `verify` and `diff`."""

import sys
from pathlib import Path
from typing import Annotated

import typer

from rocreport.build.formats import expand_formats
from rocreport.cli.build import FormatOption
from rocreport.errors import Fault, InputError

_MOST_LINES = 40
_STUDY_HELP = "Recompute from this study file and the files that it names."
_ALL_HELP = f"List every line, not the first {_MOST_LINES} of each kind."


def archive(
    study: Annotated[Path, typer.Argument(metavar="STUDY", help="The study file.")],
    output: Annotated[
        Path | None, typer.Option("--output", "-o", metavar="FILE.zip", help="Default: output/<study>-<report ID>.zip.")
    ] = None,
    without_data: Annotated[bool, typer.Option("--without-data", help="Keep only what may be published.")] = False,
    all_columns: Annotated[bool, typer.Option("--all-columns", help="Keep unused columns that look personal.")] = False,
    formats: FormatOption = None,
    force: Annotated[bool, typer.Option("--force", help="Overwrite a different file of that name.")] = False,
) -> None:
    """Build a study into one zip file for an auditor."""
    if output and (output.is_dir() or output.suffix.lower() != ".zip"):
        raise InputError(Fault(f"--output names the archive itself, such as {study.stem}.zip. It cannot be {output}."))
    from rocreport.cli.workers import figure_worker

    chosen = expand_formats(formats) if formats else None
    with figure_worker(chosen) as executor:
        from rocreport.audit.archive.personal_columns import refuse_personal_columns
        from rocreport.audit.archive.write import write_archive
        from rocreport.build.inputs import read_inputs
        from rocreport.build.pipeline import analyse_inputs
        from rocreport.build.render import render
        from rocreport.cli.terminal import progress_bar

        with progress_bar() as progress:
            analysed = analyse_inputs(read_inputs(study), progress)
            if not (without_data or all_columns):
                refuse_personal_columns(analysed.inputs, "--all-columns")
            wanted = expand_formats([*(chosen or analysed.results.study.report.formats), "json", "audit"])
            rendered = render(analysed, wanted, progress, executor)
            if rendered.failure:
                raise rendered.failure
            report_id = analysed.provenance.report_id
            ending = "-without-data.zip" if without_data else ".zip"
            path = output or Path("output", f"{study.stem}-{report_id}{ending}")
            progress("Writing the archive", 0, 0)
            write_archive(analysed, rendered, path, with_data=not without_data, force=force)
    _announce(study, path, report_id, without_data)


def _announce(study: Path, path: Path, report_id: str, without_data: bool) -> None:
    from rocreport.build.ownership import manifest_of
    from rocreport.cli.terminal import say

    say(f"Archived report {report_id} in {path}", "bold")
    if without_data:
        say("It holds no participant data, and may be published.")
    else:
        say("It holds participant data. Share it only as you would the data file.", "yellow")
    folder = Path("output", study.stem)
    if (built := manifest_of(folder)) and built.report_id != report_id:
        advice = "The archive is of the study and data as they are now."
        say(f"The report in {folder} is another one, {built.report_id}. {advice}", "yellow")


def verify(
    path: Annotated[Path, typer.Argument(metavar="PATH", help="An archive, an output folder or a report's PDF.")],
    study: Annotated[Path | None, typer.Option("--study", metavar="STUDY", help=_STUDY_HELP)] = None,
    show_all: Annotated[bool, typer.Option("--all", help=_ALL_HELP)] = False,
) -> None:
    """Check that a report follows from its data and study file.

    Exit status: 0 if everything was checked and agrees, 1 if something is false, 3 if something could not be checked.
    """
    from rocreport.audit import verify as audit
    from rocreport.cli.terminal import aligned, progress_bar, say, section

    with progress_bar() as progress:
        findings = audit.verify(path, study, progress)
    verdict = findings.verdict
    most = None if show_all else _MOST_LINES
    section(f"Checked, in report {findings.report_id}", dict.fromkeys(findings.checked))
    if verdict.status == 3:
        section("Stored results, as the report gave them", aligned(findings.stored_headlines, widest=sys.maxsize))
        if show_all:
            section("Everything that its results.json stores", findings.stored_results)
        elif findings.stored_results:
            say(f"Add --all to see all {len(findings.stored_results):,} stored values.\n")
    if findings.moved_headlines:
        rows = aligned([("", "Reported", "Recomputed"), *findings.moved_headlines], gap=3, widest=sys.maxsize)
        section("Headline figures that this release gives differently", rows)
    for heading, lines, style in (
        ("Results that this release gives differently", findings.moved_results, "bold"),
        ("Ignored", findings.ignored, "bold"),
        ("Toolchain", findings.toolchain, "bold"),
        ("Changed by the study's templates", findings.template_changes, "bold yellow"),
        ("Altered", findings.broken + findings.altered, "bold red"),
        ("Differing results", findings.false_results, "bold red"),
        ("Not checked", findings.unchecked, "bold yellow"),
        ("For the full check", findings.steps if verdict.status == 3 else [], "bold"),
    ):
        section(heading, dict.fromkeys(lines), style, most=most)
    say(f"Verdict: {verdict.text}", {0: "bold green", 1: "bold red", 3: "bold yellow"}[verdict.status])
    raise typer.Exit(verdict.status)


def diff(
    old: Annotated[Path, typer.Argument(metavar="OLD", help="An output folder, an archive or a report's PDF.")],
    new: Annotated[Path, typer.Argument(metavar="NEW", help="Another, of any of those kinds.")],
    show_all: Annotated[bool, typer.Option("--all", help="List every result that changed, too.")] = False,
) -> None:
    """Say what changed between two reports."""
    from rocreport.audit import diff as audit
    from rocreport.cli.terminal import aligned, say, section

    difference = audit.diff(old, new)
    before, after = difference.report_ids
    if not difference.found:
        say(f"Nothing changed: both are report {before}.", "bold green")
        if difference.one_sided:
            say(f"Only one side has these, so they were not compared: {', '.join(difference.one_sided)}")
        return
    say(f"Both are report {before}.\n" if before == after else f"From report {before} to report {after}.\n")
    moved = aligned([("", "Before", "Now"), *difference.headlines], gap=3, widest=sys.maxsize)
    section("Headline figures that moved", moved if difference.headlines else ["None, as the report rounds them."])
    unknown = ["Not known: only an archive with data, or a build with --format audit, holds them."]
    count = [f"{len(difference.numbers):,} changed in results.json. Add --all to see them."]
    for heading, lines in (
        ("Data", difference.data),
        ("Settings", unknown if difference.settings is None else difference.settings),
        ("Versions", difference.versions),
        ("Results", count if difference.numbers and not show_all else difference.numbers),
    ):
        section(heading, lines or ["The same."], most=None if show_all else _MOST_LINES)
    section("Files", difference.files)
    raise typer.Exit(1)
