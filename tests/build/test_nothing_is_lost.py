"""Whatever stops a build, and whatever lies in its folder, nothing is lost."""

import errno
import json
import multiprocessing
import os
import shutil
import signal
import sys
import threading
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress
from dataclasses import replace
from itertools import count
from pathlib import Path

import pytest

from rocreport.build.inputs import read_inputs
from rocreport.build.pipeline import analyse_inputs
from rocreport.build.publish import publish
from rocreport.build.render import render
from rocreport.errors import OutputError
from tests.project import STUDY, contents, rocreport, succeed, write_study

REVISED = STUDY.replace("[10]", "[9]")
FILE_EVENTS = {"open", "os.rename", "os.mkdir", "os.link", "os.remove", "os.rmdir", "os.chmod", "os.utime"}
needs_fork = pytest.mark.skipif(sys.platform != "linux", reason="stops a forked copy of this process at each step")


@pytest.fixture(scope="module")
def versions(tmp_path_factory):
    """Two builds of one study file, the first with a folder of figures that the second lacks."""
    builds = []
    folder = tmp_path_factory.mktemp("study")
    for text, extra in ((STUDY, {"figures/figure-01.png": b"old"}), (REVISED, {})):
        analysed = analyse_inputs(read_inputs(write_study(folder, text)))
        rendered = render(analysed, ["json", "audit"])
        builds.append((analysed, replace(rendered, files=rendered.files | extra | {"report.pdf": text.encode()})))
    return builds


@pytest.fixture(autouse=True)
def without_waiting_for_the_disk(monkeypatch):
    monkeypatch.setattr(os, "fsync", lambda _: None)


def prepare(versions, folder):
    """Builds the first version, with the user's notes in it. Gives what the folder holds now, and once rebuilt."""
    states = []
    for version in reversed(versions):
        publish(*version, folder)
        (folder / "audit" / "notes.txt").write_bytes(b"mine")
        states.append(contents(folder))
    return states[::-1]


def publish_until(step, strike, version, folder):
    """Publishes in a child process, which calls `strike` at its nth operation on a file. Gives its exit code."""

    def child():
        steps = count()
        sys.addaudithook(lambda event, _: event in FILE_EVENTS and next(steps) == step and strike())
        try:
            publish(*version, folder)
        except OutputError as error:
            os._exit(3 if "What was there before is unchanged" in str(error) else 4)
        os._exit(0 if next(steps) <= step else 5)

    process = multiprocessing.get_context("fork").Process(target=child)
    process.start()
    process.join()
    return process.exitcode


def disk_full():
    raise OSError(errno.ENOSPC, "No space left on device")


@pytest.mark.slow
@needs_fork
@pytest.mark.filterwarnings("ignore:.*fork:DeprecationWarning")
def test_a_kill_at_any_step_leaves_one_output_whole(versions, tmp_path):
    folder = tmp_path / "study"
    old, new = prepare(versions, folder)
    survivors = []
    for step in count():
        if publish_until(step, lambda: os.kill(os.getpid(), signal.SIGKILL), versions[1], folder) == 0:
            break
        between_renames = not folder.exists()
        survivors.append(contents(tmp_path / ".rocreport/study/old" if between_renames else folder))
        assert survivors[-1] in (old, new), step
        publish(*versions[0], folder)
        assert contents(folder) == old, step
    assert survivors.count(old) > 10
    assert new in survivors
    assert contents(tmp_path / ".rocreport").keys() <= {"study/lock", "study/study", "study/manifest.json"}


@pytest.mark.slow
@needs_fork
@pytest.mark.filterwarnings("ignore:.*fork:DeprecationWarning")
def test_a_full_disk_at_any_step_leaves_one_output_whole_and_says_which(versions, tmp_path):
    folder = tmp_path / "study"
    old, new = prepare(versions, folder)
    for step in count():
        if (code := publish_until(step, disk_full, versions[1], folder)) == 0:
            break
        assert (code, contents(folder)) in ((3, old), (5, new)), step
        publish(*versions[0], folder)
    assert step > 10


def test_a_disk_that_fills_within_a_file_leaves_no_part_of_it(versions, tmp_path):
    def half_a_table():
        yield b"row,count\n"
        disk_full()

    old, _ = prepare(versions, tmp_path / "study")
    analysed, rendered = versions[1]
    with pytest.raises(OutputError, match="the disk is full"):
        publish(analysed, replace(rendered, files={"audit/ledger.csv": half_a_table}), tmp_path / "study")
    assert contents(tmp_path / "study") == old
    assert not list((tmp_path / ".rocreport").rglob("*.csv"))


@pytest.mark.parametrize("locked", ["study", "new"])
def test_a_pdf_open_on_windows_gives_a_message_and_loses_nothing(versions, tmp_path, monkeypatch, locked):
    def rename(path, target, real=Path.rename):
        if path.name == locked:  # Windows will not rename a folder while a file in it is open
            raise PermissionError(errno.EACCES, "Access is denied")
        return real(path, target)

    old, _ = prepare(versions, tmp_path / "study")
    monkeypatch.setattr(Path, "rename", rename)
    with pytest.raises(OutputError, match="open in a PDF viewer"):
        publish(*versions[1], tmp_path / "study")
    assert contents(tmp_path / "study") == old


@pytest.mark.parametrize("refusals", [3, 100])
def test_a_virus_scanner_is_waited_for_but_not_for_ever(versions, tmp_path, monkeypatch, refusals):
    def rename(path, target, real=Path.rename):
        if path.name == "new" and len(waits) < refusals:
            error = PermissionError(errno.EACCES, "Access is denied")
            error.winerror = 5
            raise error
        return real(path, target)

    old, new = prepare(versions, tmp_path / "study")
    monkeypatch.setattr(Path, "rename", rename)
    monkeypatch.setattr("time.sleep", (waits := []).append)
    with suppress(OutputError):
        publish(*versions[1], tmp_path / "study")
    assert contents(tmp_path / "study") == (new if refusals == 3 else old)
    assert 0 < sum(waits) < 4


@pytest.mark.parametrize("has_links", [True, False])
def test_its_own_stale_files_go_and_nobody_elses(versions, tmp_path, monkeypatch, has_links):
    folder = tmp_path / "study"
    publish(*versions[0], folder)
    mine = {"letter.docx": b"1", "figures/my photo.png": b"2", "audit/notes.txt": b"3", "drafts/a/report.pdf": b"4"}
    for name, content in mine.items():
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        (folder / name).write_bytes(content)
    (folder / "empty").mkdir()
    if not has_links:
        monkeypatch.setattr(os, "link", lambda *_: disk_full())
    assert publish(*versions[1], folder).removed == ("figures/figure-01.png",)
    assert mine.items() <= contents(folder).items()
    assert "figures/figure-01.png" not in contents(folder)
    assert (folder / "empty").is_dir()


@pytest.fixture
def other_group():
    groups = [os.getegid() + 1] if os.geteuid() == 0 else set(os.getgroups()) - {os.getegid()}
    return min(groups) if groups else pytest.skip("the user is in only one group")


@pytest.mark.skipif(sys.platform == "win32", reason="Windows has no groups of this kind")
@pytest.mark.parametrize("is_member", [True, False])
def test_a_rebuild_keeps_the_group_and_gives_no_other_its_rights(
    versions, tmp_path, monkeypatch, other_group, is_member
):
    def not_permitted(*_):
        raise PermissionError(errno.EPERM, "Operation not permitted")

    prepare(versions, folder := tmp_path / "study")
    modes = {folder: 0o770, folder / "audit": 0o750, folder / "audit/ledger.csv": 0o640}
    for path, mode in modes.items():
        os.chown(path, -1, other_group)
        path.chmod(mode)
    if not is_member:
        monkeypatch.setattr(os, "chown", not_permitted)
    publish(*versions[1], folder)
    for path, mode in modes.items():
        expected = (other_group, mode) if is_member else (os.getegid(), mode & 0o700)
        assert (path.stat().st_gid, path.stat().st_mode & 0o777) == expected


def test_an_earlier_format_stays_only_beside_the_same_report(tmp_path):
    folder = write_study(tmp_path).parent / "output/study"
    succeed(tmp_path, "build", "--format", "tables")
    succeed(tmp_path, "build", "--format", "json")
    assert "tables/table-01.csv" in json.loads((folder / "manifest.json").read_bytes())["outputs"]
    assert "Verdict: identical" in succeed(tmp_path, "verify", folder, "--study", "study.yaml")
    write_study(tmp_path, REVISED)
    assert "Removed as out of date: tables/" in succeed(tmp_path, "build", "--format", "json")
    assert not (folder / "tables").exists()


@pytest.mark.parametrize("name", ["report.pdf", "audit/ledger.csv"])
def test_an_edited_output_is_not_replaced_without_force(versions, tmp_path, name):
    folder = tmp_path / "study"
    _, new = prepare(versions, folder)
    (folder / name).write_bytes(b"an afternoon's work")
    before = contents(folder)
    with pytest.raises(OutputError, match=rf"(?s){Path(name).name} has been edited.*--force"):
        publish(*versions[1], folder)
    assert contents(folder) == before
    publish(*versions[1], folder, force=True)
    assert contents(folder) == new


def test_an_edited_output_that_is_not_asked_for_stays_and_stops_no_build(tmp_path):
    folder = write_study(tmp_path).parent / "output/study"
    succeed(tmp_path, "build", "--format", "tables")
    (folder / "tables/table-01.csv").write_bytes(b"an afternoon's work")
    write_study(tmp_path, REVISED)
    assert "no part of this report: tables/table-01.csv" in succeed(tmp_path, "build", "--format", "json")
    assert contents(folder / "tables") == {"table-01.csv": b"an afternoon's work"}
    assert rocreport(tmp_path, "build", "--format", "tables").status == 1


def test_a_folder_whose_audit_files_were_removed_is_rebuilt_as_ever(versions, tmp_path):
    folder = tmp_path / "study"
    publish(*versions[0], folder)
    shutil.rmtree(folder / "audit")
    assert publish(*versions[1], folder).removed == ("figures/figure-01.png",)
    shutil.rmtree(folder / "audit")
    (folder / "report.pdf").write_bytes(b"signed")
    with pytest.raises(OutputError, match="has been edited"):
        publish(*versions[0], folder)


def test_a_project_that_is_moved_or_copied_is_rebuilt_as_ever(tmp_path):
    succeed(write_study(tmp_path / "a").parent, "build", "--format", "json")
    for place in (shutil.copytree(tmp_path / "a", tmp_path / "b"), (tmp_path / "a").rename(tmp_path / "c")):
        write_study(place, REVISED)
        succeed(place, "build", "--format", "json")


def test_somebody_elses_file_under_our_name_is_not_replaced(tmp_path):
    write_study(tmp_path)
    (tmp_path / "output/study").mkdir(parents=True)
    (tmp_path / "output/study/results.json").write_bytes(b"theirs")
    done = rocreport(tmp_path, "build", "--format", "json")
    assert (done.status, contents(tmp_path / "output/study")) == (1, {"results.json": b"theirs"})
    assert "is not from the last build" in done.said


@pytest.mark.parametrize("obstacle", ["output", "output/study", "output/study/audit", "output/study/results.json/mine"])
def test_not_even_force_replaces_a_file_with_a_folder_or_a_folder_with_a_file(tmp_path, obstacle):
    write_study(tmp_path)
    (tmp_path / obstacle).parent.mkdir(parents=True, exist_ok=True)
    (tmp_path / obstacle).write_bytes(b"mine")
    assert rocreport(tmp_path, "build", "--format", "json,audit", "--force").status == 1
    assert (tmp_path / obstacle).read_bytes() == b"mine"


def test_an_input_is_not_overwritten(tmp_path):
    write_study(tmp_path, STUDY.replace("data.csv", "output/study/audit/ledger.csv"))
    (tmp_path / "output/study/audit").mkdir(parents=True)
    shutil.copy(tmp_path / "data.csv", tmp_path / "output/study/audit/ledger.csv")
    done = rocreport(tmp_path, "build", "--format", "json,audit")
    assert done.status == 2
    assert "ledger.csv is an input" in done.said
    assert contents(tmp_path / "output/study") == {"audit/ledger.csv": (tmp_path / "data.csv").read_bytes()}


def test_a_faulty_study_leaves_the_previous_output(tmp_path):
    write_study(tmp_path)
    succeed(tmp_path, "build", "--format", "json")
    before = contents(tmp_path / "output")
    write_study(tmp_path, STUDY.replace("column: marker", "column: markr"))
    assert rocreport(tmp_path, "build", "--format", "json").status == 2
    assert contents(tmp_path / "output") == before


def test_a_study_does_not_replace_its_namesakes_report(tmp_path):
    write_study(tmp_path / "a")
    write_study(tmp_path / "b", REVISED)
    succeed(tmp_path, "build", "a/study.yaml", "--format", "json")
    before = contents(tmp_path / "output/study")
    done = rocreport(tmp_path, "build", "b/study.yaml", "--format", "json")
    assert (done.status, contents(tmp_path / "output/study")) == (2, before)
    assert "another study file of that name" in done.said
    (tmp_path / "a").rename(tmp_path / "moved")  # a study that has only moved is no namesake
    succeed(tmp_path, "build", "moved/study.yaml", "--format", "json")


def test_builds_at_once_never_mix_their_files(versions, tmp_path):
    folder = tmp_path / "study"
    wholes = prepare(versions, folder)
    start = threading.Barrier(4)

    def build(version):
        start.wait()
        publish(*version, folder)

    with ThreadPoolExecutor(4) as pool:
        for _ in range(3):
            list(pool.map(build, versions * 2))
            assert contents(folder) in wholes
