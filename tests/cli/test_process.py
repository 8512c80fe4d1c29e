"""What the command does to its process and leaves behind: temporary files, and Ctrl+C at any moment."""

import subprocess
import sys

import pytest

from tests.project import finish, spawn, write_study

pytestmark = pytest.mark.slow

INTERRUPT_AN_IMPORT = """
import signal, sys
signal.signal(signal.SIGINT, signal.default_int_handler)  # a background job starts with it ignored
sys.addaudithook(lambda event, given: event == "import" and given[0] == {!r} and signal.raise_signal(signal.SIGINT))
"""
# A spawned worker runs the top level of the main script before it can ignore anything.
INTERRUPT_A_NEW_WORKER = """
import os, signal
from rocreport.cli.entry import main

if __name__ == "__main__":
    main()
else:
    os.kill(os.getpid(), signal.SIGINT)
"""


def test_a_temporary_folder_with_an_accent_serves_and_is_left_empty(tmp_path):
    write_study(tmp_path)
    (temporary := tmp_path / "tmpé").mkdir()
    done = finish(spawn(tmp_path, "build", "--format", "pdf", environment={"TMPDIR": str(temporary)}))
    assert done.status == 0, done.said
    assert list(temporary.iterdir()) == []


@pytest.mark.parametrize("module", ["dataclasses", "typer", "pydantic", "numpy"])
def test_ctrl_c_while_loading_gives_no_traceback(tmp_path, module):
    write_study(tmp_path)
    done = finish(spawn(tmp_path, "build", "--format", "json", before=INTERRUPT_AN_IMPORT.format(module)))
    assert (done.status, done.said) == (130, "")


@pytest.mark.skipif(sys.platform == "win32", reason="Windows cannot block a signal")
def test_ctrl_c_does_not_reach_a_worker_that_is_starting(tmp_path):
    for name in ("a.yaml", "b.yaml"):
        write_study(tmp_path, name=name)
    (tmp_path / "command.py").write_bytes(INTERRUPT_A_NEW_WORKER.encode())
    command = [sys.executable, "command.py", "build", ".", "--format", "json"]
    done = finish(subprocess.Popen(command, cwd=tmp_path, stdout=subprocess.PIPE, stderr=subprocess.STDOUT))
    assert (done.status, "Traceback" in done.said) == (0, False), done.said


STOP_IN_THE_MIDDLE_OF_A_RESULT = """
import time
from rocreport.cli.workers import worker_pool

if __name__ == "__main__":
    with worker_pool(1) as pool:
        first, *_ = [pool.submit(bytes, 30_000_000) for _ in range(20)]
        first.result()
        time.sleep(0.03)
"""


def test_a_worker_that_is_stopped_while_it_sends_a_result_does_not_hang_the_command(tmp_path):
    (script := tmp_path / "stop.py").write_text(STOP_IN_THE_MIDDLE_OF_A_RESULT, encoding="utf-8")
    done = subprocess.run([sys.executable, script], capture_output=True, text=True, timeout=30, check=False)
    assert (done.returncode, done.stderr) == (0, "")
