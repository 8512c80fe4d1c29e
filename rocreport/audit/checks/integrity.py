"""The checks that need no inputs: every hash, whether the files agree with each other, and an archive's own files."""

import re
from collections.abc import Mapping

from packaging.utils import canonicalize_name

from rocreport.audit.archive import bag
from rocreport.audit.archive.software import wheel, wheel_name
from rocreport.audit.archive.write import readme
from rocreport.audit.bundle import Bundle
from rocreport.audit.compare.pdf_contents import attached_results
from rocreport.audit.findings import Findings
from rocreport.build.formats import AUDIT, DOCUMENTS, PDF, RESULTS, STUDY_COPY
from rocreport.build.manifest import Manifest

_PIN = re.compile(r"([\w.-]+)==([\w.+!-]+)")
_PAYLOAD_SIZE = re.compile(rb"Payload-Oxum: \d+\.\d+")
# The report and the README print the versions that are claimed, so a claim must have no room for a sentence.
_VERSION = re.compile(r"\d+(\.\d+){0,3}(\.?(a|b|rc|dev|post)\d+)*(\+| without its subsetter)?")
_ANY_VERSION = re.compile(r"[\w.+!-]{1,40}( [\w-]{1,20}| without its subsetter)?")


def check_files(bundle: Bundle, findings: Findings) -> None:
    if bundle.kind == "archive":
        with findings.noting_damage():
            _check_bag(bundle, findings)
    if manifest := bundle.manifest:
        _check_listed(bundle, {bundle.prefix + name: digest for name, digest in manifest.outputs.items()}, findings)
        _check_unlisted(bundle, manifest, findings)
        if not findings.broken:
            findings.checked.append("Every file matches its checksum.")
        _check_agreement(bundle, manifest, findings)
    findings.report_id = bundle.stamp.report_id
    findings.ignored += [f"{name}, which macOS or Windows left." for name in bundle.system_files]
    _check_versions(bundle, findings)


def _check_versions(bundle: Bundle, findings: Findings) -> None:
    for name, version in bundle.versions.items():
        if not _ANY_VERSION.fullmatch(version) or not re.fullmatch(r"[\w-]{1,40}", name):
            findings.altered.append(f"This is no version of a program: {name[:40]} {version[:100]}")
        elif name in (*bundle.stamp.versions, "Pango") and not _VERSION.fullmatch(version):
            findings.cannot_check(f"The unusual version {version} of {name}.", "Ask the authors for that version.")


def _check_bag(bundle: Bundle, findings: Findings) -> None:
    listed = bag.read_checksum_list(bundle.read(bag.PAYLOAD_LIST)) | bag.read_checksum_list(bundle.read(bag.TAG_LIST))
    _check_listed(bundle, listed, findings)
    unlisted = bundle.files.keys() - listed.keys() - {bag.TAG_LIST}
    findings.broken += [f"{name} was added." for name in sorted(unlisted)]


def _check_listed(bundle: Bundle, listed: Mapping[str, str], findings: Findings) -> None:
    for name, digest in listed.items():
        with findings.noting_damage():
            if bundle.checksum(name) != digest:
                findings.broken.append(f"{name} does not match its checksum.")


def _check_unlisted(bundle: Bundle, manifest: Manifest, findings: Findings) -> None:
    """An output folder may hold the user's own files, but not under a report's name. An archive may hold none."""
    known = {bundle.prefix + name for name in manifest.outputs}
    if bundle.kind == "folder":
        unlisted = sorted(bundle.files.keys() - known - {bundle.manifest_name})
        added = [name for name in unlisted if name in DOCUMENTS]
        for name in sorted(set(unlisted) - set(added)):
            findings.cannot_check(f"{name}, which is no part of the report.", "Move your own files out of the folder.")
    else:
        known |= {bag.DECLARATION, bag.INFO, bag.README, bag.PAYLOAD_LIST, bag.TAG_LIST, bag.REQUIREMENTS}
        known |= {bundle.manifest_name, bag.PAYLOAD + wheel_name(bundle.release)}
        if bundle.holds_data:
            known |= {bag.R_SCRIPT, *(name for name in bundle.files if name.startswith(bag.INPUTS))}
        added = sorted(bundle.files.keys() - known)
    findings.broken += [f"{name} was added." for name in added]


def _check_agreement(bundle: Bundle, manifest: Manifest, findings: Findings) -> None:
    stamp = bundle.stamp
    agreements = {
        "report ID": manifest.report_id == stamp.report_id,
        "data's hash": (manifest.inputs.data, manifest.inputs.joined) == (stamp.data_sha256, stamp.joined_sha256),
        "versions": stamp.versions.items() <= manifest.versions.items(),
    }
    for subject, agrees in agreements.items():
        if not agrees:
            findings.altered.append(f"The manifest and {RESULTS} disagree on the {subject}.")
    if manifest.inputs.study != manifest.outputs.get(STUDY_COPY):
        findings.altered.append(f"{STUDY_COPY} is not the study file that the manifest names.")
    results_checksums = {manifest.outputs[name] for name in (RESULTS, AUDIT + RESULTS) if name in manifest.outputs}
    if len(results_checksums) > 1:
        findings.altered.append(f"{RESULTS} and {AUDIT}{RESULTS} differ.")
    records_study = manifest.study is not None
    if records_study != bundle.has_audit:
        findings.altered.append("The manifest's record of the study was added or removed.")
    with findings.noting_damage():
        if PDF in manifest.outputs and attached_results(bundle.read(bundle.prefix + PDF)) != bundle.results_json:
            findings.altered.append(f"The results attached to {PDF} are not those of {RESULTS}.")


def check_archive_files(bundle: Bundle, manifest: Manifest, findings: Findings) -> None:
    """An auditor follows the README, and installs the source and the packages that it names."""
    if bundle.is_this_release:
        tags = bag.tag_files(manifest.report_id, {}, 0)
        expected = {bag.README: readme(manifest), bag.DECLARATION: tags[bag.DECLARATION], bag.INFO: tags[bag.INFO]}
        for name, content in expected.items():
            if _PAYLOAD_SIZE.sub(b"", bundle.read(name)) != _PAYLOAD_SIZE.sub(b"", content):
                findings.differs(name)
    _check_requirements(bundle, manifest, findings)


def check_source(bundle: Bundle, findings: Findings) -> None:
    """Source that differs may be honest, since not every change to the code raises the version."""
    name = bag.PAYLOAD + wheel_name(bundle.release)
    if bundle.read(name) == wheel():
        findings.checked.append(f"{name} is the source of this rocreport.")
    else:
        findings.cannot_check(
            f"{name}, which is not the source of this rocreport, although it has the same version.",
            f"Unzip {name} and compare it with the project's own source. Do not install it before that.",
        )


def _check_requirements(bundle: Bundle, manifest: Manifest, findings: Findings) -> None:
    """The README gives them to pip as constraints, so a line for any other package installs nothing."""
    versions = {canonicalize_name(name): version for name, version in manifest.versions.items()}
    for line in bundle.read(bag.REQUIREMENTS).decode(errors="replace").splitlines():
        if not (pin := _PIN.fullmatch(line)):  # pip would obey an option or fetch an address
            findings.altered.append(f"{bag.REQUIREMENTS} holds a line that is no package's version: {line[:100]}")
        elif versions.get(canonicalize_name(pin[1]), pin[2]) != pin[2]:
            findings.altered.append(f"{bag.REQUIREMENTS} and the manifest disagree on the version of {pin[1]}.")
