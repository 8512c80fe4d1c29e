"""What is refused until the study says what it is. Expected counts and areas are worked out by hand."""

import pytest

from rocreport.errors import InputError
from rocreport.study.load import parse_study
from tests.data.formats.test_formats import workbook
from tests.support import read_cohort

NINES = "d,x,z\n" + "".join(f"{at % 2},{x},{at}\n" for at, x in enumerate([1.1, 2.3, 3.2, 5.4, 4.1, 6.6, 999, 999]))
CODES = "d,x,z\n" + "".join(f"{at % 2},{at},{at % 3 + 1}\n" for at in range(30))


def study_of(dataset="", test="column: x, direction: higher", more=""):
    text = f"dataset: {{path: a.csv, {dataset}}}\nstate: {{column: d, positive: 1}}\ntests: [{{{test}}}]\n{more}"
    return parse_study(text.encode(), "study.yaml").study


def cohort_of(data, **keys):
    return read_cohort(study_of(**keys), data.encode())


@pytest.mark.parametrize(
    ("test", "more"),
    [
        ("column: x, direction: higher", ""),
        ("name: m, model: [x]", ""),
        ("column: z, direction: higher, adjust_for: x", ""),
        ("column: v, direction: higher", "variables: {v: {formula: x / 2}}"),
        ("column: z, direction: higher", "characteristics: [x]"),
        ("column: z, direction: higher", "subgroups: [{column: x, breaks: [3]}]"),
    ],
)
def test_a_code_needs_a_word_wherever_it_is_analysed(test, more):
    with pytest.raises(InputError, match=r"real_values: \[999\]"):
        cohort_of(NINES, test=test, more=more)
    for word in ("real_values", "missing"):
        assert cohort_of(NINES, dataset=f"{word}: [999]", test=test, more=more).count.sum() == 8


def test_a_skewed_marker_may_reach_999():
    data = "d,x\n" + "".join(f"{at % 2},{x}\n" for at, x in enumerate([2, 5, 9, 30, 80, 200, 600, 999]))
    assert cohort_of(data).readings["x"].value.max() == 999


def test_people_who_repeat_need_a_word_and_sites_do_not():
    rows = ",d,x\n" + "".join(f"{at // 2},{at % 2},{at}\n" for at in range(40))
    with pytest.raises(InputError, match="20 different values in 40 rows"):
        cohort_of("PatientID" + rows)
    assert cohort_of("PatientID" + rows, dataset="repeats: people").count.sum() == 40
    assert cohort_of("site_id" + rows).count.sum() == 40


def test_codes_in_a_model_are_categories_or_a_line():
    with pytest.raises(InputError, match=r"categories: .* linear: "):
        cohort_of(CODES, test="name: m, model: [x, z]")
    for form, labels in (("categories", ("1", "2", "3")), ("linear", ())):
        assert cohort_of(CODES, test=f"name: m, model: [x, z], {form}: z").readings["m"].predictors[1].labels == labels


def test_a_risk_may_be_a_rounding_error_out():
    risk = "column: x, probability: true"
    assert cohort_of("d,x\n0,-1e-17\n1,1.0000000000000002\n", test=risk).readings["x"].value.tolist() == [0, 1]
    with pytest.raises(InputError, match="no probability"):
        cohort_of("d,x\n0,0.1\n1,1.001\n", test=risk)


def test_a_risks_cutoff_may_be_a_percentage():
    keys = "column: x, probability: true, cutoffs: [{}, '> {}', {{by: g, values: {{a: {}, b: {}}}}}], intervals: [{}]"
    keys += ", zones: {{rule_out: {}, rule_in: {}}}"
    typed = keys.format("50%", "7.5 %", "10%", "100%", "20%", "5%", "60%")
    assert study_of(test=typed) == study_of(test=keys.format(0.5, 0.075, 0.1, 1, 0.2, 0.05, 0.6))


def test_hidden_rows_are_read_and_counted():
    def hide(sheet):
        for number in (3, 4, 9):  # the last is empty
            sheet.row_dimensions[number].hidden = True

    cohort = read_cohort(study_of(), workbook(hide, Data=[["d", "x"], [0, 1], [1, 2], [0, 3], [1, 4]]))
    assert (cohort.count.sum(), cohort.source.hidden_rows) == (4, 2)


def test_saturations_run_on_to_99():
    def data(values):
        return "d,x\n" + "".join(f"{at % 2},{x}\n" for at, x in enumerate(values))

    assert cohort_of(data([*range(92, 100), 99, 99])).readings["x"].value.max() == 99
    with pytest.raises(InputError, match=r"real_values: \[999\]"):
        cohort_of(data([*range(92, 100), 999, 999]))


def test_an_identifier_of_samples_does_not_explain_a_patient_who_repeats():
    rows = ",sample_id,d,x\n" + "".join(f"{at // 2},S{at},{at % 2},{at}\n" for at in range(40))
    with pytest.raises(InputError, match="20 different values in 40 rows"):
        cohort_of("patient_id" + rows, dataset="id: sample_id")
    for word in ("cluster: patient_id", "repeats: people"):
        assert cohort_of("patient_id" + rows, dataset=f"id: sample_id, {word}").count.sum() == 40
    assert cohort_of("study_id" + rows, dataset="id: sample_id").count.sum() == 40


SAMPLES = [(f"P{at // 2}", f"S{at}", at % 2, at) for at in range(40)]


def columns_of(header, row):
    return (header + "\n" + "".join(row.format(*sample) + "\n" for sample in SAMPLES)).encode()


@pytest.mark.parametrize(
    ("dataset", "main", "joined"),
    [
        ("join: [{path: b.csv}]", ("patient_id,sample_id,d", "{0},{1},{2}"), [("sample_id,x", "{1},{3}")]),
        ("join: [{path: b.csv}]", ("sample_id,d", "{1},{2}"), [("patient_id,sample_id,x", "{0},{1},{3}")]),
        ("layout: long", ("patient_id,sample_id,d,x", "{0},{1},{2},\n{0},{1},,{3}"), []),
    ],
)
def test_a_patient_who_repeats_is_found_once_rows_are_matched(dataset, main, joined):
    def read(word=""):
        study = study_of(f"id: sample_id, {dataset}, {word}")
        return read_cohort(study, columns_of(*main), [columns_of(*table) for table in joined])

    with pytest.raises(InputError, match="20 different values in 40 rows"):
        read()
    assert [read(word).count.sum() for word in ("cluster: patient_id", "repeats: people")] == [40, 40]


def test_a_patient_who_repeats_is_found_in_any_sites_file():
    header = "patient_id,sample_id,d,x"
    first, second = columns_of(header, "A{3},A{1},{2},{3}"), columns_of(header, "B{0},B{1},{2},{3}")
    with pytest.raises(InputError, match="60 different values in 80 rows"):
        read_cohort(study_of("id: sample_id, join: [{path: b.csv}]"), first, [second])


def test_the_rows_of_one_record_are_no_repeat():
    data = columns_of("patient_id,sample_id,d,x", "P{3},{1},{2},\nP{3},{1},,{3}")
    assert read_cohort(study_of("id: sample_id, layout: long"), data).count.sum() == 40


def test_sites_are_stacked_although_one_has_an_unused_identifier():
    first, second = columns_of("mrn,id,d,x", "{3},A{1},{2},{3}"), columns_of("id,d,x", "B{1},{2},{3}")
    assert read_cohort(study_of("id: id, join: [{path: b.csv}]"), first, [second]).count.sum() == 80


def test_different_people_may_share_the_named_identifier():
    data = "id,d,x\n" + "".join(f"{at % 20},{at % 2},{at}\n" for at in range(40))
    with pytest.raises(InputError, match="is repeated"):
        cohort_of(data, dataset="id: id")
    assert cohort_of(data, dataset="id: id, repeats: people").count.sum() == 40


def test_dashes_are_no_person_who_repeats():
    data = "patient_id,d,x\n" + "".join(f"{at if at > 3 else '-'},{at % 2},{at}\n" for at in range(40))
    assert cohort_of(data).count.sum() == 40
