"""An archive opens in every later release, and the claim to be from another release never earns a pass.

Releases 0.1.0 and 0.2.0 wrote the kept archives from simulated data. Never rewrite one.
"""

import json
import re
import zipfile
from pathlib import Path

import pytest

from rocreport.audit.compare.texts import unexplained_decimals
from rocreport.build.identity import identify
from rocreport.errors import Fault, InputError
from rocreport.version import VERSION
from tests.audit.forgery import (
    MANIFEST,
    RESULTS,
    claim_version,
    editing,
    failure,
    reseal,
    substitute,
    unpack,
    verified,
)
from tests.project import rocreport

pytestmark = pytest.mark.slow

HERE = Path(__file__).parent
FIRST, SECOND = HERE / "format-1.zip", HERE / "release-0.2.0.zip"
STAMP = {"format", "report_id", "data_sha256", "versions"}
DIFFERING = "Results that this release gives differently"
# A result that has moved since each was written.
RECOMPUTED = {
    "format-1.zip": "tests[marker].cutoffs[youden].interval.same_table: reported 0.225",
    "release-0.2.0.zip": "comparisons[troponin, rise].p: reported 0.0009636",
    "0.1.0/bootstrap.zip": "sample_size.total: reported 173",
    "0.1.0/clustered.zip": "omnibus.p: reported 0.3365",
    "0.1.0/small.zip": "comparisons[a, strip].sensitivity_p: reported 0.1797",
    "0.1.0/stages.zip": "tests[x].subgroups[stage].auc_p: reported none",
    "0.2.0/hidden-cut-off.zip": "formula: reported ifelse(age == …, 11.25, 12.5)",
    "0.2.0/moved.zip": "omnibus.p: reported 0.6317, recomputed none",
    "0.2.0/reread.zip": "omnibus.n: reported 26, recomputed 38",
}
# The key that this release now asks for.
REFUSED = {
    "0.1.0/chosen-among-verified.zip": "verified_by",
    "0.1.0/partly-verified.zip": "verified_by",
    "0.1.0/unmet-exclusions.zip": "none: true",
    "0.1.0/windows-1252.zip": "encoding",
    "0.2.0/unexplained.zip": "verified_by",
}


@pytest.fixture
def kept(tmp_path):
    return unpack(FIRST, tmp_path)


def claim_release(bag, release):
    """With the report ID that follows from the claim."""
    claim_version(bag, "rocreport", release)
    with editing(bag / MANIFEST) as manifest, editing(bag / RESULTS) as results:
        report_id, _ = identify((bag / "data/inputs/data.csv").read_bytes(), manifest["study"], release)
        manifest["report_id"] = results["report_id"] = report_id
    for wheel in bag.glob("data/*.whl"):
        wheel.unlink()
    return reseal(bag)


def count_values(value):
    """A list of numbers or names, or an empty one, is shown on one line."""
    if isinstance(value, dict):
        return sum(map(count_values, value.values()))
    is_table = isinstance(value, list) and value and isinstance(value[0], dict)
    return sum(map(count_values, value)) if is_table else 1


def opened(name, verdict):
    """What verify says of a kept archive, which must show its ID and everything that it stores."""
    with zipfile.ZipFile(HERE / name) as archive:
        results = json.loads(archive.read(f"{archive.namelist()[0].partition('/')[0]}/{RESULTS}"))
    said = verified(HERE / name, 3, verdict, "--all")
    assert f"Checked, in report {results['report_id']} Every file matches its checksum. The report ID follows" in said
    assert f"Participants with the condition {results['participants']['positive']}" in said
    assert f"participants.total: {results['participants']['total']} " in said
    assert "Numbers in" not in said
    return said


def test_every_kept_archive_is_tested():
    assert {path.relative_to(HERE).as_posix() for path in HERE.rglob("*.zip")} == {*RECOMPUTED, *REFUSED}


@pytest.mark.parametrize("name", RECOMPUTED)
def test_a_result_that_has_moved_is_listed_and_not_called_false(name):
    assert RECOMPUTED[name] in opened(name, "partly checked").partition(DIFFERING)[2]


@pytest.mark.parametrize("name", REFUSED)
def test_an_archive_that_is_now_refused_opens_with_the_reason(name):
    said = opened(name, "not recomputed")
    assert REFUSED[name] in said.partition("since it refuses the inputs:")[2].partition("For the full check")[0]


def test_every_stored_value_is_counted_and_can_be_shown(kept):
    results = json.loads((kept / RESULTS).read_bytes())
    stored = count_values({key: results[key] for key in results.keys() - STAMP})
    assert f"Add --all to see all {stored} stored values." in verified(kept, 3, "partly checked")
    said = verified(kept, 3, "partly checked", "--all")
    assert f"tests[marker].auc.low: {results['tests'][0]['auc']['low']:.8g} " in said


def test_the_full_check_is_by_the_source_that_the_archive_carries_if_any():
    said = verified(SECOND, 3, "partly checked")
    assert "minus Rise in one hour: AUC −0.043 (−0.072 to −0.020) −0.043 (" in said.partition("Reported Recomputed")[2]
    assert "The archive carries the source of rocreport 0.2.0, which gives the full check." in said
    assert "--constraint data/requirements.txt data/rocreport-0.2.0-py3-none-any.whl" in said
    assert "rocreport 0.1.0 gives the full check. Get it from the project's" in verified(FIRST, 3, "partly checked")


def test_an_edited_removed_or_invented_result_is_listed(kept):
    with editing(kept / RESULTS) as results:
        test = results["tests"][0]
        test["cutoffs"][0]["tp"] = 16
        test["auc"]["value"] = test["true_auc"] = 0.99
        del test["gini"], test["cutoffs"][1]
    assert f"{RESULTS} does not match its checksum" in failure(kept, "files altered")
    said = verified(reseal(kept), 3, "partly checked", "--all")
    assert re.search(r"Reported Recomputed marker: AUC 0\.99 \(.*?\) 0\.77 ", said)
    places = (".tp: reported 16", ".auc: reported 0.99", ".true_auc:", ".gini: reported absent", "[youden]: reported")
    assert [place for place in places if place not in said.partition(DIFFERING)[2]] == []
    assert "Every number" not in said


@pytest.mark.parametrize(
    ("name", "old", "new", "words"),
    [
        ("data/inputs/data.csv", "P0,", "Q0,", "The data file is not the one"),
        ("data/inputs/study.yaml", "A simulated", "A real", "The setting title was"),
        (MANIFEST, '"title": "A simulated', '"title": "A real', "These inputs give the report ID"),
        (MANIFEST, '"seed": 1,\n  "versions', '"seed": 2,\n  "versions', "gives seed as 2"),
        (MANIFEST, '"rocreport": "0.1.0', '"rocreport": "0.2.0', "disagree on the versions"),
        ("data/requirements.txt", "numpy==", "--pre\nnumpy==", "no package's version: --pre"),
    ],
)
def test_an_old_archive_that_disagrees_with_itself_is_false(kept, name, old, new, words):
    substitute(kept / name, old, new)
    assert words in failure(reseal(kept), "files altered")


def test_a_decimal_replaced_in_an_old_table_is_named(kept):
    with editing(kept / RESULTS) as results:
        auc = f"{results['tests'][0]['auc']['value']:.2f}"
    substitute(kept / "data/output/tables/table-01.csv", auc, "0.9971")
    said = verified(reseal(kept), 3, "partly checked")
    assert "Numbers in tables/table-01.csv that results.json lacks, and may be settings: 0.9971" in said


@pytest.mark.parametrize(
    ("printed", "unexplained"),
    [
        ("AUC was 0.731, in 63.4% of them", []),
        ("AUC was >0.5 (P < 0.001), by Python 3.11.7", []),
        ("AUC was 0.74, in 93.4% of them", ["0.74", "93.4%"]),
    ],
)
def test_a_rounding_a_bound_or_a_version_is_no_strange_decimal(printed, unexplained):
    assert unexplained_decimals(printed, [0.7312, 0.634]) == unexplained


@pytest.mark.parametrize("release", ["0.1.0", "0.1.5", "0.2.0.dev0", "9.0"])
def test_true_results_that_claim_another_release_do_not_pass(small, release):
    assert f"rocreport {release}" in verified(claim_release(small, release), 3, "partly checked")


@pytest.mark.parametrize("release", ["0.0.9", "0.1.0rc1", "soon"])
def test_a_release_that_never_was_is_a_false_claim(small, release):
    assert "there was no such release" in failure(claim_release(small, release), "files altered")


@pytest.mark.parametrize("release", ["0.2.0", "9.0"])
def test_a_forgery_that_is_relabelled_as_another_release_does_not_pass(small, release):
    with editing(small / RESULTS) as results:
        results["tests"][0]["n_positive"] = 160
    failure(reseal(small), "numbers differ")
    said = verified(claim_release(small, release), 3, "partly checked")
    assert "tests[marker].n_positive: reported 160, recomputed 16" in said.partition(DIFFERING)[2]


def test_another_spelling_of_this_release_is_no_other_release(small):
    assert "there was no such release" in failure(claim_release(small, f"0{VERSION}"), "files altered")


def test_a_later_release_with_another_format_and_a_new_setting_opens_an_archive_of_this_one(small, monkeypatch):
    from rocreport.audit.checks import originals

    monkeypatch.setattr("rocreport.build.manifest.FORMAT", 2)
    for module in ("audit.bundle", "audit.checks.other_release", "build.identity"):
        monkeypatch.setattr(f"rocreport.{module}.VERSION", "9.0")
    real = originals.resolved_study
    monkeypatch.setattr(originals, "resolved_study", lambda given: real(given) | {"new": 1})
    said = verified(small, 3, "partly checked")
    assert "The report ID follows from the data and the study. Every number in results.json follows" in said


def test_a_later_format_asks_for_an_upgrade(tmp_path):
    bag = unpack(FIRST, tmp_path)
    with editing(bag / "data/output/audit/manifest.json") as manifest:
        manifest["format"] = 2
    done = rocreport(tmp_path, "verify", reseal(bag))
    assert (done.status, "Upgrade" in done.said) == (2, True)


@pytest.fixture(params=["parse_study", "analyse_inputs"])
def refusing(request, monkeypatch):
    """A release that refuses what 0.2.0 accepted: the study file, or else its data."""

    def refuse(*_):
        raise InputError(Fault("Say more."))

    monkeypatch.setattr(f"rocreport.audit.verify.{request.param}", refuse)


def test_a_refused_archive_keeps_its_id_and_shows_what_it_stored(refusing):
    said = verified(SECOND, 3, "not recomputed")
    assert "Every file matches its checksum. The report ID follows from the data and the study." in said
    assert "will not recompute them, since it refuses the inputs: Say more." in said
    assert "Participants with the condition" in said.partition("Stored results")[2]


def test_other_data_in_a_refused_archive_are_found_out(refusing, tmp_path):
    bag = unpack(SECOND, tmp_path)
    for path in sorted((bag / "data/inputs").glob("*.csv")):
        content = path.read_bytes()
        path.write_bytes(content + b"\n")
        assert "Stored results" not in failure(reseal(bag), "files altered")
        path.write_bytes(content)
    verified(reseal(bag), 3, "not recomputed")


def test_a_refusal_is_no_excuse_for_an_archive_of_this_release(small, refusing):
    assert "The archived inputs are refused" in failure(small, "files altered")


@pytest.fixture
def unexplained(tmp_path):
    """It does not say what decided verification."""
    return unpack(HERE / "0.2.0/unexplained.zip", tmp_path)


def test_a_folder_that_lacks_verified_by_opens(unexplained):
    said = verified(unexplained / "data/output", 3, "not recomputed", "--study", unexplained / "data/inputs/study.yaml")
    assert "The report ID follows" in said
    assert "Stored results" in said
    assert "verified_by" in said.partition("Not checked")[2]


def test_a_forged_result_gets_no_pass_from_a_refusal(unexplained):
    with editing(unexplained / RESULTS) as results:
        results["tests"][0]["cutoffs"][0]["sensitivity"]["value"] = 0.99
    assert "Every number" not in verified(reseal(unexplained), 3, "not recomputed")


def test_a_setting_that_the_reports_release_lacked_is_named_as_a_change(unexplained):
    substitute(unexplained / "data/inputs/study.yaml", "state:\n", "state:\n  unverified: chance\n")
    done = rocreport(unexplained, "verify", reseal(unexplained))
    assert (done.status, "The setting state.unverified was absent" in done.said) == (1, True)
