"""`rocreport verify` reaches the right verdict, whatever was edited and however well it was hidden."""

import shutil
import unicodedata
import zipfile
from contextlib import suppress
from pathlib import Path

import pytest
from pypdf import PdfWriter

from rocreport.audit import safe_zip
from rocreport.errors import OutputError
from tests.audit.forgery import (
    MANIFEST,
    RESULTS,
    claim_version,
    editing,
    failure,
    pack,
    reseal,
    substitute,
    unpack,
    verified,
)
from tests.project import DATA, STUDY, contents, rocreport, succeed, write_study

APPLE_DOUBLE = b"\x00\x05\x16\x07\x00\x02\x00\x00Mac OS X        " + bytes(60) + b"com.apple.quarantine"


def test_an_untouched_archive_is_identical_and_nothing_is_written(full):
    archive = pack(full)
    before = contents(full.parent)
    assert "Verdict: identical" in succeed(full.parent, "verify", archive)
    assert contents(full.parent) == before


def test_resealing_alone_alters_nothing(small):
    (small / "data/.DS_Store").touch()
    assert "Verdict: identical" in succeed(small.parent, "verify", pack(small))
    (small / "data/.DS_Store").unlink()
    assert "Verdict: identical" in succeed(small.parent, "verify", reseal(small))


def test_any_file_edited_or_removed_is_named(small):
    for name, content in contents(small).items():
        (small / name).write_bytes(content + b"0  x\n")
        assert (name if name != "tagmanifest-sha256.txt" else "x is missing") in failure(small, "files altered")
        (small / name).unlink()
        assert name in failure(small, "files altered")
        (small / name).write_bytes(content)


@pytest.mark.parametrize(
    "name", ["extra.txt", "data/run.sh", "data/output/erratum.pdf", "data/inputs/more.csv", "data/__MACOSX/report.pdf"]
)
def test_an_added_file_is_named_even_when_it_is_listed(small, name):
    (small / name).parent.mkdir(exist_ok=True)
    (small / name).write_bytes(b"new")
    assert name in failure(small, "files altered")
    assert name in failure(reseal(small), "files altered")


def test_edited_data_are_caught_behind_rewritten_checksums(small):
    substitute(small / "data/inputs/data.csv", "P0,yes", "P0,no")
    said = failure(pack(reseal(small)), "numbers differ")
    assert "participants.positive: reported 16, recomputed 15" in said
    assert "The data file is not the one" in said
    assert "tests[marker].cutoffs[prespecified].sensitivity" in failure(small, "numbers differ", "--all")


def test_edited_results_are_caught_behind_rewritten_checksums(small):
    with editing(small / RESULTS) as results:
        results["tests"][0]["auc"]["low"] += 1e-6
        del results["tests"][0]["gini"]
    said = failure(reseal(small), "numbers differ")
    assert "tests[marker].auc: reported" in said
    assert "tests[marker].gini: reported absent" in said


@pytest.mark.parametrize(
    ("name", "old", "new", "words"),
    [
        ("data/inputs/data.csv", "P0,", "Q0,", "The data file is not the one"),
        ("data/inputs/data.csv", "marker", "mk", "The archived inputs are refused"),
        ("data/inputs/study.yaml", "A simulated", "A real", "The setting title was"),
        ("data/output/audit/study.yaml", "[10]", "[9]", "The setting tests[marker].cutoffs in"),
        (MANIFEST, '"title": "A simulated', '"title": "A real', "These inputs give the report ID"),
        (MANIFEST, '"seed": 1,\n  "versions', '"seed": 2,\n  "versions', "gives seed as 2"),
        (MANIFEST, '"fonts": []\n  },\n  "outputs', '"fonts": ["a"]\n  },\n  "outputs', "gives inputs.fonts as a"),
        (MANIFEST, '"format": 1,', '"format": 1, "approved": true,', "gives approved as true"),
        (MANIFEST, '"zlib"', '"zlip"', "lacks the version of zlib"),
        ("bag-info.txt", "Payload", "Source-Organization: Elsewhere\nPayload", "bag-info.txt is not what"),
        ("data/requirements.txt", "numpy==", "numpy==0", "disagree on the version of numpy"),
        ("data/requirements.txt", "numpy==", "--pre\nnumpy==", "no package's version: --pre"),
        (RESULTS, '"format": 1,', '"format":  1,', "not as rocreport writes it"),
        (MANIFEST, '"rocreport": "', '"rocreport": "0.', "disagree on the versions"),
        (RESULTS, '"format": 1,', '"format": 1, "participants": 0,', "gives a key twice"),
        ("data/check.R", "recomputed - reported", "0", "check.R is not what"),
        ("README.txt", "HOLDS", "HOLDS NO", "README.txt is not what"),
        ("data/inputs/study.yaml", "title:", "# The AUC is 0.99.\ntitle:", "has comments that rocreport did not"),
        (MANIFEST, '"zlib"', '"AUC": "0.99", "zlib"', "names AUC, which rocreport does not record"),
        (RESULTS, '"format": 1,', '"format": 0,', "not as rocreport writes it"),
    ],
)
def test_edits_that_move_no_number_are_caught_too(small, name, old, new, words):
    substitute(small / name, old, new)
    assert words in failure(reseal(small), "files altered")


def test_what_macos_leaves_is_ignored_and_its_spelling_of_accents_is_the_same_name(tmp_path):
    write_study(tmp_path, STUDY.replace("column: marker,", "column: marker, name: protéine,"))
    succeed(tmp_path, "archive", "study.yaml", "--format", "json", "--output", "a.zip")
    bag = unpack(tmp_path / "a.zip", tmp_path)
    table = bag / "data/output/audit/thresholds-protéine.csv"
    content, decomposed = table.read_bytes(), table.with_name(unicodedata.normalize("NFD", table.name))
    table.rename(decomposed)
    (bag / "data/output/._results.json").write_bytes(APPLE_DOUBLE)
    assert "._results.json, which macOS" in verified(bag, 0, "identical")
    verified(bag / "data/output", 0, "identical", "--study", tmp_path / "study.yaml")
    with zipfile.ZipFile(archive := pack(bag), "a") as packed:
        packed.writestr(f"__MACOSX/{bag.name}/._README.txt", APPLE_DOUBLE)
    verified(archive, 0, "identical")
    with zipfile.ZipFile(archive, "a") as packed:
        packed.writestr(f"{bag.name}/data/output/audit/{table.name}", content)
    assert "was added" in failure(archive, "files altered")


def test_the_toolchain_is_listed_whatever_the_verdict(small):
    claim_version(small, "NumPy", "2.0.0")
    assert "NumPy was 2.0.0, and is" in verified(reseal(small), 0, "the same report")
    assert "NumPy was 2.0.0, and is" in verified(small / "data/output", 3, "not recomputed")
    with editing(small / RESULTS) as results:
        results["tests"][0]["auc"]["value"] = 0.99
    assert "NumPy was 2.0.0, and is" in failure(reseal(small), "numbers differ")


def test_a_true_copy_in_the_audit_folder_does_not_cover_for_edited_results(small):
    shutil.copy(small / RESULTS, small / "data/output/audit")
    with editing(small / RESULTS) as results:
        results["tests"][0]["auc"]["value"] = 0.99
    failure(reseal(small), "numbers differ")
    shutil.move(small / RESULTS, small / "edited")
    shutil.move(small / "data/output/audit/results.json", small / RESULTS)
    shutil.move(small / "edited", small / "data/output/audit/results.json")
    failure(reseal(small), "files altered")


def test_a_folders_copy_of_the_study_and_its_manifest_are_checked_too(project, small):
    folder, given = small / "data/output", ("--study", project / "study.yaml")
    assert "Verdict: identical" in succeed(small, "verify", folder, *given)
    substitute(folder / "audit/study.yaml", "[10]", "[9]")
    reseal(small)
    assert "tests[marker].cutoffs" in failure(folder, "files altered", *given)
    substitute(folder / "audit/study.yaml", "[9]", "[10]")
    for study in (None, {}):
        with editing(small / MANIFEST) as manifest:
            manifest["study"] = study
        reseal(small)
        failure(folder, "files altered", *given)


def test_a_pdf_that_cannot_be_rebuilt_here_is_never_called_identical(project, full_zip, tmp_path, monkeypatch):
    def no_pango():
        raise OutputError("Pango is missing.")

    pdf = unpack(full_zip, tmp_path) / "data/output/report.pdf"
    edited = PdfWriter(clone_from=pdf)
    edited.add_metadata({"/Creator": "An editor"})
    edited.write(pdf)
    monkeypatch.setattr("rocreport.report.formats.pdf.toolchain", no_pango)
    said = verified(pdf, 3, "partly checked", "--study", project / "study.yaml")
    assert "For the full check Pango is missing." in said
    assert "The pages of report.pdf" in said.partition("Not checked")[2]


def test_last_digits_may_differ_as_on_another_processor(small):
    with editing(small / RESULTS) as results:
        results["tests"][0]["auc"]["low"] *= 1 + 1e-14
    assert "Verdict: the same report" in succeed(small.parent, "verify", reseal(small))


@pytest.mark.slow
def test_a_lone_pdf_is_checked_against_a_study(project, full, tmp_path, monkeypatch):
    pdf = Path(shutil.copy(full / "data/output/report.pdf", tmp_path / "Supplement 1.pdf"))
    assert "Verdict: identical" in succeed(tmp_path, "verify", pdf, "--study", project / "study.yaml")
    assert "--study STUDY.yaml" in verified(pdf, 3, "not recomputed")
    failure(pdf, "numbers differ", "--study", write_study(tmp_path, data=DATA.replace("P0,yes", "P0,no")))
    with monkeypatch.context() as elsewhere:
        elsewhere.setattr("rocreport.audit.checks.rebuild.signature", lambda _: "another")
        assert "Verdict: the same report" in succeed(tmp_path, "verify", pdf, "--study", project / "study.yaml")
    pdf.write_bytes(pdf.read_bytes() + b"% a change that no text shows\n")
    failure(pdf, "files altered", "--study", project / "study.yaml")
    pdf.write_bytes(pdf.read_bytes()[:5000])
    failure(pdf, "files altered", "--study", project / "study.yaml")


def test_a_folder_says_that_it_was_not_recomputed_until_it_is_given_a_study(tmp_path):
    write_study(tmp_path)
    succeed(tmp_path, "build", "--format", "tables")
    folder = tmp_path / "output/study"
    assert f'rocreport verify "{folder}" --study' in verified(folder, 3, "not recomputed")
    assert "Verdict: identical" in succeed(tmp_path, "verify", folder, "--study", "study.yaml")
    (folder / "tables/table-99.csv").touch()
    assert "table-99.csv, which is no part" in verified(folder, 3, "partly checked", "--study", tmp_path / "study.yaml")
    substitute(folder / "tables/table-01.csv", "0.", "1.")
    assert "table-01.csv does not match" in failure(folder, "files altered")


def test_no_path_in_an_archived_study_is_followed(small, tmp_path):
    outside = write_study(tmp_path / "outside").with_name("data.csv")
    substitute(small / "data/inputs/study.yaml", "path: data.csv", f"path: '{outside}'")
    assert "names files other than the archived ones" in failure(reseal(small), "files altered")
    (small / "data/inputs/data.csv").unlink()
    assert "should hold one data file" in failure(reseal(small), "files altered")


def test_a_link_out_of_an_unpacked_archive_is_not_followed(small, tmp_path):
    outside = shutil.move(small / "data/inputs/data.csv", tmp_path / "outside.csv")
    with suppress(OSError):
        (small / "data/inputs/data.csv").symlink_to(outside)
    if not (small / "data/inputs/data.csv").is_symlink():
        pytest.skip("this system makes no links")
    assert "links are not followed" in failure(small, "files altered")


def test_an_archives_templates_run_in_the_sandbox(full):
    (full / "data/inputs/templates").mkdir()
    (full / "data/inputs/templates/report.html").write_bytes(b"{{ ''.__class__.__mro__ }}")
    assert "The archived inputs are refused" in failure(reseal(full), "files altered")


@pytest.mark.filterwarnings("ignore:Duplicate name")
@pytest.mark.parametrize("name", ["../escaped", "/escaped", "{bag}/../escaped", "{bag}/README.txt"])
def test_a_name_that_escapes_or_repeats_is_refused(small, name):
    with zipfile.ZipFile(archive := pack(small), "a") as packed:
        packed.writestr(name.format(bag=small.name), b"x")
    assert name.format(bag=small.name) in failure(archive, "files altered")


@pytest.mark.parametrize(
    ("method", "words"), [(zipfile.ZIP_DEFLATED, "would unpack to"), (zipfile.ZIP_BZIP2, "unusual")]
)
def test_the_unpacked_size_is_limited(small, monkeypatch, method, words):
    monkeypatch.setattr(safe_zip, "ALLOWANCE_BYTES", 0)
    next(small.glob("data/*.whl")).unlink()  # so that the zip is small
    with zipfile.ZipFile(archive := pack(small), "a", method) as packed:
        packed.writestr(f"{small.name}/data/zeros", bytes(2 * 10**7 if method == zipfile.ZIP_DEFLATED else 10))
    done = rocreport(small, "verify", archive)
    assert (done.status, words in done.said) == (2, True)


def test_a_cut_off_download_is_damaged_and_other_files_are_no_archive(project, tmp_path):
    (tmp_path / "cut.zip").write_bytes((project / "small.zip").read_bytes()[:3000])
    assert "cannot be read" in failure(tmp_path / "cut.zip", "files altered")
    for path in (write_study(tmp_path, STUDY), tmp_path, tmp_path / "absent.zip"):
        assert rocreport(tmp_path, "verify", path).status == 2
