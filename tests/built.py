"""Builds reports with the real command, and reads them back as other programs do."""

import os
import shutil
import subprocess
import sys
import zipfile
from contextlib import suppress
from functools import cache
from xml.etree import ElementTree

import pytest
from filelock import FileLock, Timeout

from rocreport.studies import DIRECTORY

EXAMPLES = sorted(path.stem for path in DIRECTORY.glob("*.yaml"))
W = "{http://schemas.openxmlformats.org/wordprocessingml/2006/main}"


def program(*names):
    return next(filter(None, map(shutil.which, names)), None) or pytest.skip(f"{names[0]} is not on PATH")


def output_of(*command, **options):
    done = subprocess.run(command, capture_output=True, encoding="utf-8", timeout=300, check=False, **options)
    assert done.returncode == 0, done.stdout[-3000:] + done.stderr[-3000:]
    return done.stdout


def build(study, output, formats="all"):
    command = [sys.executable, "-m", "rocreport", "build", study, "--output", output, "--format", formats]
    return subprocess.run(command, capture_output=True, encoding="utf-8", errors="replace", timeout=300, check=False)


def built_once(study, tmp_path_factory, meanwhile=()):
    """The study's output folder, in every format. The first test to ask builds it, for all of pytest's workers.

    A worker that would have to wait for another's build takes on the studies of `meanwhile`.
    """
    base = tmp_path_factory.getbasetemp()
    root = (base.parent if "PYTEST_XDIST_WORKER" in os.environ else base) / "built"
    root.mkdir(exist_ok=True)
    try:
        failure = _failure_of(study, root, timeout=0)
    except Timeout:
        for other in meanwhile:
            with suppress(Timeout):
                _failure_of(other, root, timeout=0)
        failure = _failure_of(study, root, timeout=300)
    if failure:
        pytest.fail(failure)
    return root / study.stem / study.stem


def _failure_of(study, root, timeout):
    """Builds the study unless that has been tried, and gives the command's message if it failed."""
    record = root / f"{study.stem}.txt"
    with FileLock(record.with_suffix(".lock"), timeout):
        if not record.exists():
            done = build(study, root / study.stem)
            record.write_text(f"Exit {done.returncode}: {done.stderr}" if done.returncode else "", "utf-8")
    return record.read_text("utf-8")


def built_example(stem, tmp_path_factory):
    return built_once(DIRECTORY / f"{stem}.yaml", tmp_path_factory, meanwhile=DIRECTORY.glob("*.yaml"))


def verapdf_verdicts(*arguments):
    short_run = os.environ | {"JAVA_TOOL_OPTIONS": "-XX:TieredStopAtLevel=1 -XX:+UseSerialGC"}
    lines = output_of(program("verapdf"), "--format", "text", "--verbose", *arguments, env=short_run).splitlines()
    return [line.split()[0] for line in lines]


def squeezed(text):
    return " ".join(text.split())


@cache
def pdf_pages(path):
    """The text of each page in the order of drawing, which for a table is row by row."""
    return output_of(program("pdftotext"), "-raw", "-enc", "UTF-8", path, "-").split("\f")[:-1]


def pdf_text(path):
    return squeezed(" ".join(pdf_pages(path)))


def word_part(file, name="word/document.xml"):
    with zipfile.ZipFile(file) as package:
        return ElementTree.fromstring(package.read(name))


def word_text(element):
    marks = {f"{W}p": " ", f"{W}br": " ", f"{W}tab": " "}
    return squeezed("".join(node.text if node.tag == f"{W}t" else marks.get(node.tag, "") for node in element.iter()))


def through_libreoffice(path, target, *options):
    """Opens the file and saves it beside itself in another format."""
    profile = f"-env:UserInstallation={(path.parent / 'profile').as_uri()}"
    output_of(
        program("soffice"), profile, "--headless", *options, "--convert-to", target, "--outdir", path.parent, path
    )
    return path.with_suffix(f".{target}")
