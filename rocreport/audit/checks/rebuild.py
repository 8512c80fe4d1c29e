"""Renders the report again and compares each file: by its bytes, or under another toolchain by what it shows.

What a file claims about its toolchain can turn a fault into "not checked", and never into a pass.
"""

import json
import re
from collections.abc import Mapping
from contextlib import suppress
from dataclasses import replace

from rocreport.audit.archive import bag
from rocreport.audit.bundle import Bundle
from rocreport.audit.checks.templates import check_templates
from rocreport.audit.compare.files import mismatch, table_difference
from rocreport.audit.compare.pdf_contents import pdf_creator
from rocreport.audit.findings import Findings
from rocreport.audit.r_script import r_script
from rocreport.build.formats import AUDIT, HTML, PDF, PLACES, RESULTS, STUDY_COPY, checksum, formats_among, whole
from rocreport.build.identity import other_versions, printed_versions, signature
from rocreport.build.pipeline import Analysed, json_bytes
from rocreport.build.render import Rendered, render
from rocreport.errors import OutputError
from rocreport.progress import Progress
from rocreport.report.formats import pdf
from rocreport.version import FORMAT

# A change in one of these may alter a file's bytes, but not its layout or its drawings.
_DRAW_NOTHING = frozenset({"zlib", "pydantic", "pyreadstat", "python-calamine", "pyyaml"})
_UNNAMED, _PROCESSOR = "an unnamed library", "the processor"
_LAYOUT_LIBRARIES = ("Pango", "HarfBuzz")


def toolchain_changes(bundle: Bundle) -> dict[str, str]:
    """A sentence for each part of the recorded toolchain that is another one here, by that part's name."""
    current = _versions_here(bundle)
    found = {
        name: f"{name} was {version}, and is {current.get(name, 'absent')} here."
        for name, version in bundle.versions.items()
        if version != current.get(name)
    }
    if bundle.kind == "pdf":
        creator = pdf_creator(bundle.read(PDF))
        is_signed = re.fullmatch(r"rocreport \S+ \(toolchain \w+\)", creator)
        if bundle.is_this_release and is_signed and creator != signature(current | bundle.versions):
            found[_UNNAMED] = "The system, Pango or a minor library differs. A PDF does not say which."
    return found


def _versions_here(bundle: Bundle) -> dict[str, str]:
    versions = printed_versions() | other_versions()
    if PDF in bundle.outputs or "Pango" in bundle.versions:
        with suppress(OutputError):
            versions |= pdf.toolchain()
    return versions


def _same_toolchain_step(bundle: Bundle) -> str:
    if bundle.kind == "archive":
        return 'Unpack the archive, and follow "Rebuild the report" in its README.txt, which names the versions.'
    place = bundle.manifest_name if bundle.manifest else "its last section (the authors' archive has them all)"
    return f"Install the versions that the report names in {place}, and verify again."


def check_rebuilt(bundle: Bundle, analysed: Analysed, findings: Findings, progress: Progress) -> None:
    """For a report of this release whose numbers were found to follow from the inputs."""
    if bundle.holds_data and bundle.read(bag.R_SCRIPT) != r_script(analysed):
        findings.differs(bag.R_SCRIPT)
    # With the recorded provenance, the pages should read the same word for word.
    printed = {name: bundle.stamp.versions.get(name, version) for name, version in analysed.provenance.versions.items()}
    provenance = replace(analysed.provenance, report_id=bundle.stamp.report_id, versions=printed)
    analysed = replace(analysed, provenance=provenance)
    formats = {*formats_among(bundle.outputs), "json"}
    if analysed.inputs.templates and formats != {"json"}:
        analysed = _check_templates(analysed, findings, progress)
    rendered = render(analysed, formats | {"audit"} if bundle.has_audit else formats, progress)
    results_json = whole(rendered.files.pop(RESULTS))
    if rendered.failure:
        findings.cannot_check(f"The pages of {PDF}, since no PDF can be made here.", str(rendered.failure))
    progress("Comparing the files", 0, 0)
    changed = set(toolchain_changes(bundle))
    if json.loads(results_json) != json.loads(bundle.results_json):
        changed.add(_PROCESSOR)
        findings.toolchain.append("Some numbers differ in their last digits, as they may on another computer.")
    has_panel = any(test.model for test in analysed.results.study.tests)
    _check_records(bundle, rendered.versions, findings)
    _compare_files(bundle, rendered, changed, has_panel, findings)
    findings.compared = True


def _check_templates(analysed: Analysed, findings: Findings, progress: Progress) -> Analysed:
    """Lists what the templates change, and gives what to rebuild from."""
    without = replace(analysed, inputs=replace(analysed.inputs, templates={}))
    own, builtin = (whole(render(variant, {"html"}, progress).files[HTML]) for variant in (analysed, without))
    check_templates(own, builtin, findings)
    # Templates that leave no trace in the HTML must leave none in any other format.
    return without if own == builtin else analysed


def _check_records(bundle: Bundle, current: Mapping[str, str], findings: Findings) -> None:
    """The numbers in them were compared already. This is about what else results.json and the manifest hold."""
    record = json.loads(bundle.results_json)
    if bundle.results_json != json_bytes(record) or record["format"] != FORMAT:
        findings.altered.append(f"{RESULTS} is not as rocreport writes it.")
    if bundle.stamp.versions.keys() != printed_versions().keys():
        findings.altered.append(f"{RESULTS} does not name the programs that rocreport does.")
    if bundle.manifest:
        lacking = current.keys() - bundle.versions.keys()
        unknown = bundle.versions.keys() - {*current, *_LAYOUT_LIBRARIES}
        findings.altered += [f"The manifest lacks the version of {name}." for name in sorted(lacking)]
        findings.altered += [f"The manifest names {name}, which rocreport does not record." for name in sorted(unknown)]


def _compare_files(bundle: Bundle, rendered: Rendered, changed: set[str], has_panel: bool, findings: Findings) -> None:
    """`changed` names the parts of the toolchain that are said to differ. A panel's scores vary with the processor."""
    passed_over = (STUDY_COPY, RESULTS, AUDIT + RESULTS, *([PDF] if rendered.failure else []))
    names, rebuilt = [name for name in bundle.outputs if name not in passed_over], rendered.files
    findings.altered += [f"{bundle.prefix}{name} was removed." for name in rebuilt if name not in bundle.outputs]
    unchecked_before = len(findings.unchecked)
    for name in names:
        place = bundle.prefix + name
        with findings.noting_damage():
            if name not in rebuilt:
                findings.differs(place)
            elif bundle.checksum(place) == checksum(rebuilt[name]):
                continue
            elif name.startswith(AUDIT):
                with bundle.open(place) as file:
                    difference = table_difference(file, rebuilt[name])
                if difference or not (changed or has_panel):
                    findings.differs(place, difference)
                if has_panel and not changed:
                    findings.toolchain.append("A panel's scores may differ in their last digits between processors.")
            else:
                _compare_document(bundle, name, whole(rebuilt[name]), changed, findings)
    if not (findings.broken or findings.altered or findings.unchecked[unchecked_before:]):
        compared = ", ".join(PLACES[name] for name in formats_among([*names, RESULTS]))
        how = "in their text, styles, fonts and drawings" if changed else "byte for byte"
        findings.checked.append(f"The rebuilt files match {how}: {compared}")


def _compare_document(bundle: Bundle, name: str, rebuilt: bytes, changed: set[str], findings: Findings) -> None:
    place = bundle.prefix + name
    found = mismatch(name, bundle.read(place), rebuilt)
    if found is None:
        if not changed:
            findings.differs(place)
    elif found.text or (found.labels and "Matplotlib" not in changed):
        findings.differs(place, found.text or found.labels)
    elif changed <= _DRAW_NOTHING:
        findings.differs(place, "Its layout, fonts or drawings differ.")
    else:
        labels = f" In a figure: {found.labels}" if found.labels else " No difference was found in its text."
        what = f"The layout, fonts or drawings of {place}, which differ from this toolchain's.{labels}"
        findings.cannot_check(what, _same_toolchain_step(bundle))
