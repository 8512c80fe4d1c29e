"""What can be said of a report from another release, whose methods and wording this one does not know.

Its results are shown, and so is each that this release gives differently, but none is called false. Anyone can claim
another release, so that claim alone rules out a pass.
"""

import json
from collections.abc import Sequence
from contextlib import suppress

from packaging.version import InvalidVersion, Version

from rocreport.audit.archive import bag
from rocreport.audit.archive.software import wheel_name
from rocreport.audit.bundle import Bundle
from rocreport.audit.compare.files import printed_text
from rocreport.audit.compare.records import ABSENT, Change, Record, entries
from rocreport.audit.compare.texts import unexplained_decimals
from rocreport.audit.findings import Findings
from rocreport.audit.headlines import UnreadableResultsError, headlines, moved_headlines
from rocreport.build.formats import DOCX, HTML, PDF, PLACES, RESULTS
from rocreport.version import VERSION

_FIRST_RELEASE = Version("0.1.0")
_MOST_DECIMALS = 20


def check_report(bundle: Bundle, findings: Findings) -> None:
    """All that needs no inputs: the release that it claims, its stored results, and the decimals that it prints."""
    if not _could_exist(bundle.release):
        findings.altered.append(f"It claims to be from rocreport {bundle.release[:40]}, and there was no such release.")
        return
    findings.cannot_check(
        f"The pages, tables, figures and scripts, which only rocreport {bundle.release} can rebuild.",
        _full_check(bundle),
    )
    findings.stored_results = [f"{place}: {text}" for place, text in entries(bundle.results)]
    try:
        findings.stored_headlines = headlines(bundle.results)
    except UnreadableResultsError:
        findings.unchecked.append(f"The headline figures in {RESULTS}, which this release cannot read.")
    _check_decimals(bundle, findings)


def _could_exist(release: str) -> bool:
    try:
        return Version(release) >= _FIRST_RELEASE and Version(release) != Version(VERSION)
    except InvalidVersion:
        return False


def _full_check(bundle: Bundle) -> str:
    release, wheel = f"rocreport {bundle.release}", bag.PAYLOAD + wheel_name(bundle.release)
    if wheel in bundle.files:
        source = wheel
        where = (
            f"The archive carries the source of {release}, which gives the full check. That copy is code from the "
            "archive's authors: to check them, install the same release from the project's repository in its place."
        )
    else:
        source, where = "SOURCE", f"The source of {release} gives the full check. Get it from the project's repository."
    install = f"In an empty environment with Python {bundle.versions.get('Python', '3')}, run: python -m pip install"
    if bundle.kind == "archive":
        install = f"Unpack the archive and go into its folder. {install} --constraint {bag.REQUIREMENTS}"
    then = 'Then verify with that rocreport. Only the verdict "identical" is a full check in every release.'
    return f"{where}\n{install} {source}\n{then}"


def _check_decimals(bundle: Bundle, findings: Findings) -> None:
    """Names each decimal in a document or table that is no stored result. It may be a setting, so it is not false."""
    results: set[float] = set()
    json.loads(bundle.results_json, parse_float=lambda text: results.add(float(text)))
    for name in bundle.outputs:
        if name in (PDF, HTML, DOCX) or name.startswith(PLACES["tables"]):
            with findings.noting_damage():
                text = printed_text(name, bundle.read(bundle.prefix + name))
                if decimals := unexplained_decimals(text, results):
                    listed = ", ".join(decimals[:_MOST_DECIMALS])
                    findings.unchecked.append(f"Numbers in {name} that {RESULTS} lacks, and may be settings: {listed}")


def list_differences(bundle: Bundle, recomputed: Record, differences: Sequence[Change], findings: Findings) -> None:
    """What the report lacks comes last, since most of that is newer than the report."""
    with suppress(UnreadableResultsError):  # noted with the stored results
        findings.moved_headlines = moved_headlines(bundle.results, recomputed)
    for change in sorted(differences, key=lambda change: change.old is ABSENT):
        if change.path[-1] == "message":
            findings.moved_results.append(f"{change.place} is worded anew")
        elif change.old is not ABSENT or change.new not in (None, [], {}):  # a new key that is empty says nothing
            findings.moved_results.append(change.as_recomputed())
    if findings.moved_results:
        findings.unchecked.append(
            "Why those results differ. The changelog says which ones each release moved, but an edit looks the same."
        )
