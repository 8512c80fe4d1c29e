"""What the files of SPSS, Stata and SAS say beside their cells. The stored files are simulated."""

import math
import random
import struct
from fractions import Fraction
from pathlib import Path

import numpy as np
import pandas as pd
import pyreadstat
import pytest

from rocreport.data.formats.spss_stata_sas import _untruncated
from tests.data.reading import pairs, read, refusal

HERE = Path(__file__).parent


def written(tmp_path, writer, columns, **options):
    getattr(pyreadstat, f"write_{writer}")(pd.DataFrame(columns), tmp_path / "file", **options)
    return (tmp_path / "file").read_bytes()


@pytest.mark.parametrize(
    ("state", "test", "truth", "status"),
    [
        ("indeterminate: Inconclusive", "indeterminate: Haemolysed", 2, 2),
        ("indeterminate: 9", "indeterminate: -1", 2, 2),
        ("indeterminate: 9 = Inconclusive", "indeterminate: -1 = Haemolysed", 2, 2),
        ("", "", 3, 1),
        ('negative: [well, ""]', "", 3, 1),
    ],
)
def test_a_declared_missing_code_is_what_the_study_calls_it(state, test, truth, status):
    study = (
        f"dataset: a.sav\nstate: {{column: d, positive: ill, {state}}}\ntests: {{column: x, direction: higher, {test}}}"
    )
    cohort = read((HERE / "labelled_missing.sav").read_bytes(), study + "\ncharacteristics: x")
    assert (cohort.truth[8], cohort.readings["x"].status[9]) == (truth, status)
    assert np.isnan(cohort.characteristics[0].values[9])


def test_missing_ranges_and_missing_text(tmp_path):
    columns = {"x": [1, 2, 991, 995, 3], "y": ["0", "1", "1", "0", "?"], "z": [1, 2, 3, 4, 9]}
    content = written(tmp_path, "sav", columns, missing_ranges={"x": [{"lo": 990, "hi": 999}], "y": ["?"], "z": [9]})
    assert pairs(read(content)) == [(1, 0), (2, 1), (None, 1), (None, 0), (3, 3)]
    assert read(content, test="direction: higher, indeterminate: 995").readings["x"].status.tolist() == [0, 0, 1, 2, 0]
    assert "no cluster" in refusal(content, dataset="cluster: z")


@pytest.mark.parametrize("typed", ["Haemolysed", ".a"])
def test_the_extended_missing_values_of_stata(tmp_path, typed):
    options = {
        "missing_user_values": {"x": ["a", "b"], "y": ["a"]},
        "variable_value_labels": {"x": {"a": "Haemolysed"}},
    }
    content = written(tmp_path, "dta", {"x": [1.5, 2.0, "a", "b", 3.0], "y": [0, 1, 1, 0, "a"]}, **options)
    cohort = read(content, test=f"direction: higher, indeterminate: {typed}")
    assert (cohort.readings["x"].status.tolist(), cohort.truth.tolist()) == ([0, 0, 2, 1, 0], [0, 1, 1, 0, 3])


def test_weight_by_must_be_explained():
    content = (HERE / "weighted.sav").read_bytes()
    study = "dataset: {path: a.sav, %s}\nstate: {column: s, positive: 1}\ntests: {column: x, direction: higher}"
    assert 'write count: "w"' in refusal(content, study % "")
    assert 'sampling weights, write weight: "w"' in refusal(content, study % "")
    assert read(content, study % 'weight: "w"').count.tolist() == [1] * 6
    assert read(content, study % 'count: "w"').count.tolist() == [5, 15, 80, 700, 150, 50]


@pytest.mark.parametrize("width", [3, 9, 255, 256, 600])
def test_the_weight_is_found_behind_long_text(tmp_path, width):
    content = written(tmp_path, "sav", {"note": ["a" * width] * 2, "x": [1, 2], "w": [3, 4], "y": [0, 1]})
    slots = struct.unpack("<i", content[68:72])[0]  # the header's own count of 8-byte slots in a row
    assert 'WEIGHT BY "w"' in refusal(content[:76] + struct.pack("<i", slots - 1) + content[80:])


def with_record(portable, record, before):
    """Puts a record ahead of that of a variable, in a portable file's lines of 80 characters."""
    text = portable.replace(b"\r\n", b"").replace(b"70/1/" + before, record + b"70/1/" + before)
    return b"".join(text[at : at + 80].ljust(80, b"Z") + b"\r\n" for at in range(0, len(text), 80))


def test_a_portable_file_hides_its_missing_codes(tmp_path):
    content = with_record(written(tmp_path, "por", {"x": [1, 2, 9], "y": [0, 1, 1]}), b"89/", before=b"Y")
    assert pairs(read(content, name="a.por")) == [(1, 0), (2, 1), (None, 1)]
    assert "Save the data as sav" in refusal(content, name="a.por", test="direction: higher, indeterminate: 9")


def test_the_weight_of_a_portable_file(tmp_path):
    content = with_record(written(tmp_path, "por", {"x": [1, 2], "y": [0, 1], "w": [3, 4]}), b"61/W", before=b"X")
    assert 'WEIGHT BY "W"' in refusal(content, name="a.por")
    assert read(content, name="a.por", dataset="count: w").count.tolist() == [3, 4]


def test_old_stata_names_no_encoding(tmp_path):
    columns = {"x": [1, 2, 3, 4], "y": [0, 1, 0, 1], "z": ["QQ", "QQ", "b", "b"]}
    content = written(tmp_path, "dta", columns, version=12).replace(b"QQ", "да".encode("cp1251"))
    assert "dataset.encoding" in refusal(content, more="subgroups: z")
    assert read(content, dataset="encoding: windows-1251", more="subgroups: z").subgroups[0].labels == ("b", "да")


def test_numbers_of_length_three_in_a_transport_file():
    study = "dataset: a.xpt\nstate: {column: s, positive: 1}\ntests: {column: x, direction: higher}"
    found = read((HERE / "short_numbers.xpt").read_bytes(), study).readings["x"].value
    assert found.tolist() == [12.5, 13.5, 37.5, 38.25, 102.5, 7.25, 11.9, 12.4]


def cut_as_ieee(value, width):
    return struct.unpack(">d", struct.pack(">d", value)[:width].ljust(8, b"\0"))[0]


def cut_as_ibm(value, width):
    """A fraction of `width` − 1 bytes, times a power of 16."""
    power = next(Fraction(16) ** exponent for exponent in range(-20, 20) if Fraction(16) ** exponent > abs(value))
    step = power / 256 ** (width - 1)
    return float(math.trunc(Fraction(value) / step) * step)


@pytest.mark.parametrize(("width", "digits"), [(3, 3), (4, 6), (5, 8), (6, 10), (7, 13)])
@pytest.mark.parametrize(("cut", "hexadecimal"), [(cut_as_ieee, False), (cut_as_ieee, True), (cut_as_ibm, True)])
def test_a_short_sas_number_is_what_was_typed(width, digits, cut, hexadecimal):
    rng = random.Random(width)
    typed = [float(f"{rng.randint(-(10**digits), 10**digits)}e-{rng.randint(0, digits + 2)}") for _ in range(300)]
    stored = np.array([cut(value, width) for value in typed])
    assert stored.tolist() != typed
    assert _untruncated(stored, width, hexadecimal=hexadecimal).tolist() == typed


@pytest.mark.parametrize("version", [5, 8])
def test_a_transport_file_that_is_cut_short_or_holds_two_data_sets(tmp_path, version):
    columns = {"x": range(40), "y": [0, 1] * 20, "z": [1] * 40}
    content = written(tmp_path, "xport", columns, file_format_version=version)
    assert len(read(content).truth) == 40
    for lost in (7, 24, 80, 160):
        assert "truncated" in refusal(content[:-lost])
    assert "holds 2 data sets" in refusal(content + content[240:])
