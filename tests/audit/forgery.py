"""Edits an unpacked archive as a careful forger would, with every checksum rewritten to match."""

import hashlib
import json
import re
import zipfile
from contextlib import contextmanager

from rocreport.audit.archive.write import readme
from rocreport.build.manifest import Manifest
from tests.project import contents, rocreport

RESULTS, MANIFEST = "data/output/results.json", "data/output/audit/manifest.json"
FIGURE_FILES = "report: {figures: {formats: [pdf, png, svg], dpi: 100}}\n"


def verified(path, status, verdict, *options):
    done = rocreport(path.parent, "verify", path, *options)
    assert (done.status, f"Verdict: {verdict}" in done.said) == (status, True), done.said
    return done.said


def failure(path, verdict, *options):
    return verified(path, 1, verdict, *options)


def claim_version(bag, library, version):
    with editing(bag / MANIFEST) as manifest:
        manifest["versions"][library] = version
    with editing(bag / RESULTS) as results:
        if library in results["versions"]:
            results["versions"][library] = version
    (bag / "README.txt").write_bytes(readme(Manifest(**manifest)))
    pins = bag / "data/requirements.txt"
    pins.write_bytes(re.sub(f"(?im)^{library}==.*", f"{library}=={version}", pins.read_text("utf-8")).encode())


def unpack(archive, folder):
    with zipfile.ZipFile(archive) as packed:
        packed.extractall(folder)
    (bag,) = folder.glob("report-*")
    return bag


def pack(bag):
    with zipfile.ZipFile(bag.with_suffix(".zip"), "w") as archive:
        for name, content in contents(bag).items():
            archive.writestr(f"{bag.name}/{name}", content)
    return bag.with_suffix(".zip")


def substitute(path, old, new):
    assert old.encode() in path.read_bytes()
    path.write_bytes(path.read_bytes().replace(old.encode(), new.encode()))


@contextmanager
def editing(path):
    record = json.loads(path.read_bytes())
    yield record
    path.write_bytes(json.dumps(record, indent=2, ensure_ascii=False).encode() + b"\n")


def reseal(bag):
    def sums(folder):
        return {name: hashlib.sha256(content).hexdigest() for name, content in contents(folder).items()}

    with editing(bag / "data/output/audit/manifest.json") as manifest:
        manifest["outputs"] = sums(bag / "data/output")
        del manifest["outputs"]["audit/manifest.json"]
        manifest["inputs"]["study"] = manifest["outputs"]["audit/study.yaml"]
    for listing, is_payload in (("manifest-sha256.txt", True), ("tagmanifest-sha256.txt", False)):
        listed = {name: digest for name, digest in sums(bag).items() if name.startswith("data/") == is_payload}
        (bag / listing).write_bytes("".join(f"{listed[n]}  {n}\n" for n in listed if n != listing).encode())
    return bag
