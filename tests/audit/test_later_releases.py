"""An archive opens in every later release, and the claim to be from another release never earns a pass."""

from pathlib import Path

import pytest

from rocreport.audit import releases
from rocreport.audit.compare.records import changes
from rocreport.build.identity import identify
from rocreport.build.pipeline import results_record
from rocreport.errors import Fault, InputError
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
from tests.project import STUDY, rocreport, succeed, write_study

KEPT = Path(__file__).with_name("format-1.zip")


@pytest.fixture
def kept(tmp_path):
    return unpack(KEPT, tmp_path)


@pytest.fixture
def later_release(monkeypatch):
    """It has a new setting, result, ledger column and first table, and words things anew."""
    from rocreport.audit import verify
    from rocreport.audit.checks import integrity
    from rocreport.build import records
    from rocreport.report.formats import spreadsheets

    def later_record(analysed):
        record = results_record(analysed)
        record["tests"][0]["new_measure"] = 0.5
        record["caveats"][0]["message"] = "Reworded."
        return record

    def later_ledger(study, cohort, real=records.ledger_columns):
        columns = real(study, cohort)
        return [("new", columns[1][1]), *columns]

    def later_tables(document, real=spreadsheets.table_files):
        tables = [b"New,0.123\n", *(table.replace(b"Sensitivity", b"Detection") for table in real(document).values())]
        return {f"table-{number:02}.csv": table for number, table in enumerate(tables, 1)}

    monkeypatch.setattr(records, "ledger_columns", later_ledger)
    monkeypatch.setattr(spreadsheets, "table_files", later_tables)
    monkeypatch.setattr("rocreport.build.manifest.FORMAT", 2)
    monkeypatch.setattr(integrity, "readme", lambda _: b"Reworded.")
    monkeypatch.setattr(verify, "r_script", lambda _: b"# Reworded.")
    for module in ("audit.bundle", "audit.releases", "build.identity"):
        monkeypatch.setattr(f"rocreport.{module}.VERSION", "9.0")
    monkeypatch.setattr(verify, "results_record", later_record)
    monkeypatch.setattr(verify, "resolved_study", lambda inputs, real=verify.resolved_study: real(inputs) | {"new": 1})


def claim_release(bag, release):
    """With the report ID that follows from the claim."""
    claim_version(bag, "rocreport", release)
    with editing(bag / MANIFEST) as manifest, editing(bag / RESULTS) as results:
        report_id, _ = identify((bag / "data/inputs/data.csv").read_bytes(), manifest["study"], release)
        manifest["report_id"] = results["report_id"] = report_id
    for wheel in bag.glob("data/*.whl"):
        wheel.unlink()
    return reseal(bag)


def test_the_kept_format_1_archive_opens_with_each_moved_figure_and_its_reason():
    said = verified(KEPT, 3, "partly checked")
    assert "Every file matches its checksum. The report ID follows from the data and the study." in said
    assert "Every number in results.json follows from the inputs, but for those that moved" in said
    assert "streams that NumPy never changes. tests[marker].cutoffs[youden].interval.same_table: reported 0.225" in said
    assert "Get the source of rocreport 0.1.0" in said.partition("For the full check")[2]


def test_the_kept_archive_of_0_2_0_opens_and_is_not_called_false():
    """It has joined tables, variables, zones and secondary analyses. A later release may only leave parts unchecked."""
    done = rocreport(KEPT.parent, "verify", KEPT.with_name("release-0.2.0.zip"))
    assert done.status in (0, 3), done.said
    assert "Every number in results.json follows from the inputs" in done.said


@pytest.mark.parametrize(
    ("name", "reason"),
    [
        ("bootstrap", "auc_interval: bootstrap now applies"),
        ("small", "A difference in AUC now allows for small groups"),
        ("clustered", "With clusters, P values"),
        ("unmet-exclusions", "McNemar's test is now exact"),
        ("windows-1252", "Optimism is now corrected"),
        ("stages", "A column that divides only the cases"),
    ],
)
def test_archives_of_0_1_0_are_recomputed_and_not_called_false(name, reason):
    """Release 0.1.0 wrote these from simulated data. A failure means that audit/moves.toml lacks an entry."""
    said = verified(KEPT.with_name("0.1.0") / f"{name}.zip", 3, "partly checked")
    assert "Every number in results.json follows from the inputs" in said
    assert f"Moved between releases. {reason}" in said


@pytest.mark.parametrize("name", ["partly-verified", "chosen-among-verified"])
def test_archives_of_0_1_0_that_do_not_say_who_was_verified_open(name):
    said = verified(KEPT.with_name("0.1.0") / f"{name}.zip", 3, "not recomputed")
    assert "The report ID follows" in said
    assert "verified_by" in said.partition("Not checked")[2]


@pytest.mark.parametrize(
    "edit",
    [
        lambda test: test["cutoffs"][0].update(tp=16),
        lambda test: test["auc"].update(low=0.9),
        lambda test: test["cutoffs"][0]["ppv"].update(value=0.99),
        lambda test: test["cutoffs"][0]["sensitivity"].update(low=0.7, method="bootstrap"),
        lambda test: test["cutoffs"][1].pop("corrected"),
        lambda test: test["cutoffs"].pop(),
        lambda test: test.pop("gini"),
        lambda test: test.update(true_auc=0.99),
    ],
)
def test_a_result_that_did_not_move_may_not_be_edited_removed_or_invented(kept, edit):
    with editing(kept / RESULTS) as results:
        edit(results["tests"][0])
    failure(reseal(kept), "numbers differ")


def test_a_condition_is_judged_by_the_recomputed_results_and_not_by_the_claimed_ones():
    def reasons(claimed, recomputed):
        old, new = (
            {"participants": {"unverified": unverified}, "tests": [{"cutoffs": [{"ppv": ppv}]}]}
            for unverified, ppv in ((claimed, 0.9), (recomputed, 0.5))
        )
        return releases.why_moved(changes(old, new)[-1], "0.1.0")

    assert "partial verification" in reasons(5, 5)
    assert reasons(5, 0) == ""


def test_a_decimal_replaced_in_an_old_table_is_named(kept):
    with editing(kept / RESULTS) as results:
        auc = f"{results['tests'][0]['auc']['value']:.2f}"
    substitute(kept / "data/output/tables/table-01.csv", auc, "0.9971")
    done = rocreport(kept, "verify", reseal(kept))
    assert (done.status != 0, "0.9971" in done.said) == (True, True)


@pytest.mark.parametrize("release", ["0.1.0", "0.1.5", "0.2.0.dev0", "9.0"])
def test_true_results_that_claim_another_release_do_not_pass(small, release):
    assert f"rocreport {release}" in verified(claim_release(small, release), 3, "partly checked")


@pytest.mark.parametrize("release", ["0.0.9", "0.1.0rc1", "soon"])
def test_a_release_that_never_was_is_a_false_claim(small, release):
    assert "there was no such release" in failure(claim_release(small, release), "files altered")


def test_a_later_release_may_have_other_methods_but_not_other_counts(small):
    with editing(small / RESULTS) as results:
        results["tests"][0]["auc"]["low"] = 0.6
    assert "tests[marker].auc: reported" in verified(claim_release(small, "9.0"), 3, "partly checked")
    with editing(small / RESULTS) as results:
        results["tests"][0]["n_positive"] = 160
    failure(reseal(small), "numbers differ")


def test_a_later_release_finds_the_same_numbers_and_says_what_it_no_longer_checks(later_release):
    said = verified(KEPT, 3, "partly checked")
    assert "The report ID follows" in said
    assert "is worded anew" in said
    unchecked = said.partition("Not checked")[2]
    assert [part for part in ("README.txt", "check.R", "tables/") if part not in unchecked] == []


def test_a_later_release_compares_the_ledger_columns_that_it_shares_and_names_the_rest(tmp_path, later_release):
    bag = unpack(KEPT, tmp_path)
    substitute(bag / "data/output/audit/ledger.csv", ",count,", ",weight,")
    assert 'The column "weight"' in verified(reseal(bag), 3, "partly checked")
    substitute(bag / "data/output/audit/ledger.csv", "\n2,1,included,positive", "\n2,1,included,negative")
    assert 'state is "negative"' in rocreport(tmp_path, "verify", reseal(bag)).said


def test_templates_that_a_later_release_cannot_run_leave_the_rest_checked(tmp_path, request, monkeypatch):
    from rocreport.report import document

    def later_compose(results, provenance, templates, *rest, real=document.compose):
        if templates:
            raise InputError(Fault("No such block."))
        return real(results, provenance, templates, *rest)

    write_study(tmp_path, STUDY.replace("[10]", "[youden]") + "report: {templates: look}\n")
    (tmp_path / "look").mkdir()
    (tmp_path / "look/unused.html").touch()
    succeed(tmp_path, "archive", "study.yaml", "--format", "tables", "--output", "a.zip")
    request.getfixturevalue("later_release")
    monkeypatch.setattr(document, "compose", later_compose)
    said = verified(tmp_path / "a.zip", 3, "partly checked")
    assert "The study's own templates" in said.partition("Not checked")[2]


def test_a_later_format_asks_for_an_upgrade(tmp_path):
    bag = unpack(KEPT, tmp_path)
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
    said = verified(KEPT.with_name("release-0.2.0.zip"), 3, "not recomputed")
    assert "Every file matches its checksum. The report ID follows from the data and the study." in said
    assert "will not recompute them, since it refuses the inputs: Say more." in said
    assert "Participants with the condition" in said.partition("Stored results")[2]


def test_other_data_in_a_refused_archive_are_found_out(refusing, tmp_path):
    bag = unpack(KEPT.with_name("release-0.2.0.zip"), tmp_path)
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
    """Release 0.2.0 wrote it from simulated data. It does not say what decided verification."""
    return unpack(KEPT.with_name("0.2.0") / "unexplained.zip", tmp_path)


def test_an_archive_and_a_folder_that_lack_verified_by_open(unexplained):
    study = "--study", unexplained / "data/inputs/study.yaml"
    for said in (
        verified(unexplained, 3, "not recomputed"),
        verified(unexplained / "data/output", 3, "not recomputed", *study),
    ):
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


@pytest.fixture
def moved(tmp_path):
    """Release 0.2.0 wrote it from simulated data: nested models, a subgroup with gaps, and unread lesions."""
    return unpack(KEPT.with_name("0.2.0") / "moved.zip", tmp_path)


def test_what_has_moved_since_0_2_0_is_listed_with_its_reason(moved):
    said = verified(moved, 3, "partly checked")
    reasons = ("A cluster now has no result", "Those with no value", "A model's mean risk", "The difference in AUC")
    assert [reason for reason in reasons if f"Moved between releases. {reason}" not in said] == []


def test_the_neighbours_of_what_has_moved_since_0_2_0_may_not_be_edited(moved):
    with editing(moved / RESULTS) as results:
        results["tests"][0]["model"]["apparent_auc"] = 1.0
        results["tests"][2]["cutoffs"][0]["tp"] += 1
        results["comparisons"][0]["n"] += 1
        results["secondary"][0]["participants"]["positive"] += 1
    differing = failure(reseal(moved), "numbers differ").partition("Differing results")[2]
    places = ("model.apparent_auc", ".tp:", "one].n:", "participants.positive")
    assert [place for place in places if place not in differing] == []
