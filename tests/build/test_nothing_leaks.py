"""Secrets planted in the data, the study file and the path reach no publishable file, however deep one looks."""

import base64
import hashlib
import io
import random
import re
import shutil
import zipfile
import zlib
from contextlib import suppress

import pytest
from PIL import Image

from rocreport.report.fonts import builtin_fonts
from tests.built import pdf_text
from tests.project import contents, simulated_rows, succeed, write_study

pytestmark = pytest.mark.slow

STUDY = """\
# Checked by Zq7vKx2comment
title: A simulated marker
dataset: {path: Zq7vKx2datafolder/Zq7vKx2datafile.csv, id: id, where: {note: Zq7vKx2note}}
exclude: [{column: id, values: [Zq7vKx2person3, Zq7vKx2person4], reason: Withdrew consent}]
state: {column: disease, positive: yes}
tests: [{column: marker, direction: higher}]
analysis: {resamples: 200}
report: {templates: Zq7vKx2templates, fonts: Zq7vKx2font.ttf, figures: {formats: [pdf, svg, eps, png, tiff], dpi: 72}}
"""
SMALLEST, LARGEST = "0.1357913", "24.681357"
DATA = "id,disease,marker,other,note\n" + "".join(
    row.replace("P", "Zq7vKx2person").replace("\n", ",Zq7vKx2note\n")
    for row in [*simulated_rows(), f"P98,no,{SMALLEST},0\n", f"P99,yes,{LARGEST},0\n"]
)


def layers(content):
    """The bytes, and everything that is packed or encoded within them."""
    yield content
    if content.startswith(b"PK"):
        with zipfile.ZipFile(io.BytesIO(content)) as archive:
            for name in archive.namelist():
                yield from layers(archive.read(name))
    elif content.startswith(b"%PDF"):
        for stream in re.finditer(rb"stream\r?\n", content):
            with suppress(zlib.error):
                yield from layers(zlib.decompressobj().decompress(content[stream.end() :]))
    elif content.startswith(b"\x89PNG"):
        yield repr(Image.open(io.BytesIO(content)).text).encode()
    else:
        yield from map(base64.b64decode, re.findall(rb"base64,([\w+/=]+)", content))


def holds(content, secret):
    spellings = [secret.encode(), secret.encode("utf-16-be"), secret.encode("utf-16-be").hex().encode()]
    return any(spelling in layer for layer in layers(content) for spelling in spellings)


@pytest.fixture(scope="module")
def folder(tmp_path_factory):
    folder = write_study(
        tmp_path_factory.mktemp("Zq7vKx2home") / "Zq7vKx2project", STUDY, name="Zq7vKx2study.yaml"
    ).parent
    for name, content in {
        "Zq7vKx2datafolder/Zq7vKx2datafile.csv": DATA,
        "Zq7vKx2templates/unused.html": "{# Zq7vKx2draft #}",
    }.items():
        (folder / name).parent.mkdir()
        (folder / name).write_bytes(content.encode())
    shutil.copy(builtin_fonts().faces[0].source, folder / "Zq7vKx2font.ttf")
    with pytest.MonkeyPatch.context() as patch:
        for variable in ("USER", "USERNAME", "LOGNAME"):
            patch.setenv(variable, "Zq7vKx2user")
        succeed(folder, "build", folder / "Zq7vKx2study.yaml", "--format", "all,audit")
        succeed(folder, "archive", folder / "Zq7vKx2study.yaml", "-f", "tables", "--without-data", "-o", "public.zip")
    return folder


@pytest.mark.parametrize("secret", ["Zq7vKx2", SMALLEST, LARGEST, hashlib.sha256(STUDY.encode()).hexdigest()])
def test_only_the_audit_folder_holds_a_secret(folder, secret):
    files = contents(folder / "output/Zq7vKx2study") | {"public.zip": (folder / "public.zip").read_bytes()}
    holders = {
        name.partition("/")[0]
        for name, content in files.items()
        if holds(name.encode() + content, secret) or holds(content, secret)
    }
    assert holders == {"audit"}


def test_the_search_sees_into_attachments_and_packages(folder):
    assert holds((folder / "output/Zq7vKx2study/report.pdf").read_bytes(), '"data_sha256"')
    assert holds((folder / "output/Zq7vKx2study/report.docx").read_bytes(), "A simulated marker")
    assert holds((folder / "public.zip").read_bytes(), "Withdrew consent")


RARE_STUDY = """\
dataset: {path: data.csv, DESIGN}
state: {column: y, positive: 1}
tests: [{column: x, direction: higher, cutoffs: 0.5}]
subgroups: [site]
characteristics: [site, job]
stard: {adverse_events: {column: note}, severity: {column: job}, other_diagnoses: {column: site}}
analysis: {resamples: 200}
report: {figures: {formats: [svg]}}
"""


def rare_labels(rng, rows_each):
    """Simulated data in which each label that starts with Zq7vKx2 belongs to at most four people."""
    columns = []
    for common in (["Northfield", "Southfield"], ["Welder"], [""]):
        labels = [f"Zq7vKx2{rng.random()}" for _ in range(rng.randint(1, 4))]
        cells = [label for label in labels for _ in range(rng.randint(1, 4))]
        columns.append(rng.sample(cells + (common * 60)[len(cells) : 60], 60))
    rows = (
        f"{person},{person % 2},{rng.gauss(person % 2, 1):.2f},1,{','.join(cells)}\n"
        for person, cells in enumerate(zip(*columns, strict=True))
        for _ in range(rows_each)
    )
    return "person,y,x,n,site,job,note\n" + "".join(rows)


@pytest.mark.parametrize(("design", "rows_each"), [("id: person", 1), ("count: n", 1), ("cluster: person", 6)])
def test_no_rare_label_reaches_any_publishable_file(tmp_path, design, rows_each):
    write_study(tmp_path, RARE_STUDY.replace("DESIGN", design), rare_labels(random.Random(design), rows_each))
    succeed(tmp_path, "build", "--format", "all")
    files = {name: content for name, content in contents(tmp_path / "output/study").items() if "audit/" not in name}
    files["the text of report.pdf"] = pdf_text(tmp_path / "output/study/report.pdf").encode()
    assert [name for name, content in files.items() if holds(content, "Zq7vKx2")] == []
    common = {name.partition("/")[0] for name, content in files.items() if holds(content, "Northfield")}
    assert common == {name.partition("/")[0] for name in files} - {"manifest.json"}
