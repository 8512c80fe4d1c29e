"""Work that is cancelled from its progress callback stops as at Ctrl+C, and changes nothing."""

import multiprocessing
from contextlib import nullcontext
from itertools import count
from unittest import mock

import pytest

from rocreport.cli.workers import worker_pool
from rocreport.progress import Cancelled
from tests.project import STUDY, contents, rocreport, succeed, write_study


def cancelled(folder, arguments, is_due):
    """Runs a command until `is_due(description)`, and gives its exit status."""

    def progress(description, done, total):
        if is_due(description):
            raise Cancelled

    with mock.patch("rocreport.cli.terminal.progress_bar", lambda: nullcontext(progress)):
        return rocreport(folder, *arguments).status


@pytest.mark.slow
@pytest.mark.parametrize(
    ("command", "stages"),
    [
        ("check", {"Reading the data", "Checking the study"}),
        (
            "build --format pdf,html",
            {"Reading the data", "Resampling", "Drawing the figures", "Laying out the PDF", "Saving the files"},
        ),
        ("archive study.yaml --format json --output output/a.zip --force", {"Writing the archive"}),
    ],
)
def test_cancelling_at_every_report_leaves_the_earlier_output_whole(tmp_path, monkeypatch, command, stages):
    # Neither reports from within, and they would take most of the time.
    monkeypatch.setattr("rocreport.build.render._svg", lambda *_: "<svg></svg>")
    monkeypatch.setattr("rocreport.report.formats.pdf.to_pdf", lambda *_: b"%PDF")
    study = STUDY.replace("[10]", "[youden]")
    write_study(tmp_path, study)
    succeed(tmp_path, *command.split())
    write_study(tmp_path, study.replace("A simulated", "Another"))
    before, reported = contents(tmp_path), set()
    for allowed in count():
        reports = []

        def is_due(description, reports=reports, allowed=allowed):
            reports.append(description)
            return len(reports) > allowed

        status = cancelled(tmp_path, command.split(), is_due)
        if len(reports) == allowed:
            break
        assert (status, len(reports), contents(tmp_path)) == (130, allowed + 1, before)
        reported.add(reports[-1])
    assert status == 0
    assert reported >= stages


@pytest.mark.parametrize(("studies", "stage"), [("a.yaml", "Drawing the figures"), (".", "Building b.yaml")])
def test_cancelling_stops_the_workers(tmp_path, studies, stage):
    write_study(tmp_path, "tests: 3" if studies == "." else STUDY, name="a.yaml")
    write_study(tmp_path, name="b.yaml")
    others, working = set(multiprocessing.active_children()), set()

    def is_due(description):
        working.update(set(multiprocessing.active_children()) - others)
        return description == stage

    # `rocreport` would run on one core, and so with no worker for the figures.
    with mock.patch("rocreport.cli.batch.figure_worker", lambda _: worker_pool(1)):
        assert cancelled(tmp_path, ["build", studies, "--format", "html"], is_due) == 130
    assert working
    assert not any(worker.is_alive() for worker in working)
