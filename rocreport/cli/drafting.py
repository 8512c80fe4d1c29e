"""The work of `rocreport init`: from the flags and the answers to new files."""

import os
import sys
from collections.abc import Mapping
from pathlib import Path

from rocreport import studies
from rocreport.build.check import Checked, check_study
from rocreport.build.inputs import read_file
from rocreport.cli.flags import Flags, draft_from
from rocreport.cli.prompts import ask_cure, ask_sheet, ask_the_rest
from rocreport.cli.terminal import command_for, say, section
from rocreport.data.layout.header import Header
from rocreport.data.survey import Survey, survey_file
from rocreport.drafting.draft import Draft
from rocreport.drafting.interview import reopen_verification, skipped_cures
from rocreport.drafting.text import draft_text
from rocreport.errors import Edit, Fault, InputError, Origin, OutputError
from rocreport.study.editor import edited
from rocreport.study.load import parse_study, validated
from rocreport.study.model import Dataset
from rocreport.study.schema import EDITOR_HEADER, SCHEMA_FILE, schema_text
from rocreport.study.spelling import quoted, suggestion

_VERIFIED_BY = ("state", "verified_by")


def examples() -> list[str]:
    return sorted(path.stem for path in studies.DIRECTORY.glob("*.yaml"))


def write_example(typed: str, output: Path) -> None:
    name = typed.lower().removesuffix(".yaml").replace("-", "_")
    if name not in examples():
        choices = f"The examples are: {', '.join(examples())}."
        raise InputError(Fault(f"There is no example {quoted(typed)}.{suggestion(typed, examples())} {choices}"))
    _refuse_existing(output)
    content = (studies.DIRECTORY / f"{name}.yaml").read_bytes()
    dataset = parse_study(content, name).study.dataset
    paths = dataset.path, *(table.path for table in dataset.join if table.path)
    copies = {output.parent / path: (studies.DIRECTORY / path).read_bytes() for path in paths}
    for copy, data in copies.items():
        if copy.exists() and read_file(copy, "data file") != data:
            raise InputError(Fault(f"{copy} exists, and is not the example's data. Try the example in another folder."))
    _write(copies, output, EDITOR_HEADER.encode() + content)
    say(f"Wrote {output} and {' and '.join(map(str, copies))}.", "bold")
    _say_next_step(output)


def write_draft(data_path: Path, output: Path, flags: Flags) -> None:
    _refuse_existing(output)
    dataset = validated(Dataset, {"path": str(data_path), "sheet": flags["sheet"], "encoding": flags["encoding"]})
    data = read_file(data_path, "data file")
    surveys = survey_file(data, dataset)
    names = [name for survey in surveys for name in survey.names]
    draft = draft_from(flags, _relative(data_path, output.parent), names)
    surveys = _holding_the_columns(surveys, draft, dataset.path)
    in_terminal = sys.stdin.isatty() and sys.stdout.isatty()
    if in_terminal and len(surveys) > 1:
        surveys = [ask_sheet(surveys)]
    notes = [line for survey in surveys for line in _column_list(survey, data_path.name)]
    for line in notes:
        say(line, "" if line.startswith(" ") else "bold")
    if len(surveys) == 1:
        _adopt_spellings(draft, surveys[0], dataset.path)
    draft.is_brief = draft.is_settled
    while True:
        draft = ask_the_rest(draft, surveys[0]) if in_terminal else draft
        content = draft_text(draft, notes).encode()
        outcome = check_study(content, output, data)
        faults = () if isinstance(outcome, Checked) else outcome
        of_verification = [fault for fault in faults if fault.key[:2] == _VERIFIED_BY]
        if not (in_terminal and of_verification) or draft.reader:
            break
        for fault in of_verification if draft.verified_by else ():
            say(fault.message, "red")
        draft = reopen_verification(draft)
    # The chosen cure, or all those of a skipped fault. A fault that offers one of them is not asked about again.
    settled = [cure.edits for cure in skipped_cures(draft, surveys[0])]
    while in_terminal and (curable := [fault for fault in faults if _has_only_new_cures(fault, settled)]):
        cure = ask_cure(curable[0])
        settled += [cure.edits] if cure else [each.edits for each in curable[0].cures]
        if cure:
            content = edited(content, cure.edits)
            outcome = check_study(content, output, data)
            faults = () if isinstance(outcome, Checked) else outcome
    wrong = [Fault(fault.message) for fault in faults if fault.key == ("state", "positive")]
    if flags["positive"] and wrong:
        raise InputError(*wrong)  # a file with the wrong value would stand in the way of a second try
    _write({}, output, content)
    say()
    say(f"Wrote {output}. Open it in a text editor, and settle these:" if faults else f"Wrote {output}.", "bold")
    for fault in faults:
        say(str(fault), "yellow", indent=2)
    if isinstance(outcome, Checked):
        section("Check these against your records", outcome.points_to_check, "bold yellow")
    _say_next_step(output)


def _has_only_new_cures(fault: Fault, settled: list[tuple[Edit, ...]]) -> bool:
    return bool(fault.cures) and not any(cure.edits in settled for cure in fault.cures)


def _named(draft: Draft) -> dict[str, tuple[()]]:
    deciding = (name for name in draft.verified_by if name not in draft.picked_tests)
    return dict.fromkeys([*draft.columns, *deciding, *filter(None, draft.matched_on)], ())


def _holding_the_columns(surveys: list[Survey], draft: Draft, name: str) -> list[Survey]:
    """The sheets that the flags leave possible, or else the one that comes nearest."""
    absences = [len(Header(survey.names, Origin(name)).absent(_named(draft))) for survey in surveys]
    fewest = min(absences)
    nearest = [survey for survey, absent in zip(surveys, absences, strict=True) if absent == fewest]
    return nearest[:1] if fewest else nearest


def _adopt_spellings(draft: Draft, survey: Survey, name: str) -> None:
    """Refuses a column that the file lacks, before a file is written that would stand in the way of a second try."""
    positions = Header(survey.names, Origin(name)).positions(_named(draft))
    draft.sheet = survey.sheet
    spelt = {"": ""} | {typed: survey.names[position] for typed, position in positions.items()}
    draft.state, draft.id, draft.reader, draft.where = (
        spelt[typed] for typed in (draft.state, draft.id, draft.reader, draft.where)
    )
    draft.characteristics = [spelt[typed] for typed in draft.characteristics if typed]
    draft.matched_on = [spelt[typed] for typed in draft.matched_on if typed]
    picked = draft.picked_tests
    for test in draft.tests:
        test.column = spelt[test.column]
    draft.tests = [test for test in draft.tests if test.column]
    draft.verified_by = {
        picked[typed].name if typed in picked else spelt[typed]: breaks for typed, breaks in draft.verified_by.items()
    }


def _column_list(survey: Survey, file_name: str) -> list[str]:
    width = min(max(map(len, survey.names)), 30)
    sheet = f", sheet {quoted(survey.sheet)}," if survey.sheet else ""
    rows = [f" {at:>3}  {column.name:<{width}}  {column.summary}" for at, column in enumerate(survey.columns, 1)]
    return [f"{file_name}{sheet} has {survey.rows:,} rows and these columns:", *rows]


def _relative(path: Path, folder: Path) -> str:
    try:
        return Path(os.path.relpath(path.parent.resolve() / path.name, folder.resolve())).as_posix()
    except ValueError:  # on another Windows drive
        return path.resolve().as_posix()


def _refuse_existing(output: Path) -> None:
    if os.path.lexists(output):
        raise InputError(Fault(f"{output} exists, and init never overwrites. Name a new file with --output."))


def _write(companions: Mapping[Path, bytes], output: Path, content: bytes) -> None:
    """The schema goes beside the study, so that an editor's help needs no network."""
    wanted = {**companions, output.parent / SCHEMA_FILE: schema_text().encode()}
    files = {path: held for path, held in wanted.items() if not os.path.lexists(path)} | {output: content}
    for path, held in files.items():
        try:
            path.parent.mkdir(parents=True, exist_ok=True)
            with path.open("xb") as file:
                file.write(held)
        except OSError as error:
            problem = f"{path} cannot be written ({error.strerror})."
            raise OutputError(f"{problem} Name another place with --output.") from None


def _say_next_step(output: Path) -> None:
    say(f"To see how it is understood: {command_for('check', output)}")
    say(f"To make the report:          {command_for('build', output)} --open")
