"""`rocreport check`."""

from pathlib import Path
from typing import Annotated

import typer


def check(
    study: Annotated[Path, typer.Argument(metavar="[STUDY]", help="The study file.")] = Path("study.yaml"),
) -> None:
    """Read a study and its data, and show what was understood. Writes nothing."""
    from rocreport.build.inputs import read_inputs

    inputs = read_inputs(study)  # before the slow imports, so that a fault in the study shows at once

    from rocreport.cli.check_output import show_check
    from rocreport.data.assembly import assemble
    from rocreport.data.read import read_table
    from rocreport.run import check_design

    settings = inputs.study_file.study
    with inputs.study_file.locating():
        table = read_table(
            settings, inputs.data, inputs.joined, identifiers=not (settings.dataset.id or settings.dataset.cluster)
        )
        cohort = assemble(settings, table)
        check_design(settings, cohort)
    show_check(settings, table, cohort)
