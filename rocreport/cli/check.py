"""`rocreport check`."""

from pathlib import Path
from typing import Annotated

import typer

from rocreport.errors import InputError


def check(
    study: Annotated[Path, typer.Argument(metavar="[STUDY]", help="The study file.")] = Path("study.yaml"),
) -> None:
    """Read a study and its data, and show what was understood. Writes nothing."""
    from rocreport.build.inputs import read_file
    from rocreport.study.load import parse_study

    content = read_file(study, "study file")
    parse_study(content, str(study))  # before the slow imports, so that a fault in the study shows at once

    from rocreport.build.check import Checked, check_study
    from rocreport.cli.check_output import show_check
    from rocreport.cli.terminal import progress_bar

    with progress_bar() as progress:
        outcome = check_study(content, study, progress=progress)
    if not isinstance(outcome, Checked):
        raise InputError(*outcome)
    show_check(outcome)
