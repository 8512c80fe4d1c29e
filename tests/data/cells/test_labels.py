"""Which spellings are one label, which value may stand for the negative, and when the letters can be trusted."""

import pytest

from tests.data.reading import pairs, read, refusal
from tests.data.test_cohort import with_column


def states(*cells):
    return "x,y\n" + "".join(f'{row},"{cell}"\n' for row, cell in enumerate(cells))


@pytest.mark.parametrize(
    ("positive", "other"),
    [
        *(("Pos", other) for other in ("pos.", "Positive", "P", "+", "pos (weak)", "unknown", "not done", "?")),
        *(("positive", "postive"), ("Yes", "Y"), ("1", "yes"), ("+", "++"), ("lung cancer", "lung-cancer")),
    ],
)
def test_a_doubtful_value_does_not_become_the_negative(positive, other):
    data = states(positive, other, "", positive, other, "")
    assert f'"{other}" would count as negative' in refusal(data, state=f'positive: "{positive}"')
    assert read(data, state=f'positive: ["{positive}", "{other}"], negative: ""').truth.tolist() == [1, 1, 0] * 2
    assert read(data, state=f'positive: "{positive}", negative: "{other}"').truth.tolist() == [1, 0, 3] * 2
    as_a_test = f"x,y\n{positive},1\n{other},0\n,0\n{positive},1\n{other},0\n"
    assert "would count as negative" in refusal(as_a_test, test=f'positive: "{positive}"')


@pytest.mark.parametrize(
    "pair",
    [
        *("positive/negative", "abnormal/normal", "typical/atypical", "reactive/non-reactive", "cancer/no cancer"),
        *("cancer/cancer-free", "HIV+/HIV-", "+/-", "1/-1", "1/0", "1/10", "Group 1/Group 2", "Class A/Class B"),
        *("female/male", "case/control", "detected/not detected", "≥5/<5", "pain/painless", "M/B", "+ve/-ve"),
        *("hypertensive/hypotensive", "TB/TB-", "有/无", "阳性/阴性", "TRUE/FALSE", "responder/nonresponder", "II/I"),
    ],
)
def test_an_opposite_may_go_unnamed(pair):
    positive, negative = pair.split("/")
    assert read(states(positive, negative, ""), state=f'positive: "{positive}"').truth.tolist() == [1, 0, 3]


def test_turkish_capitals():
    data = states("POZİTİF", "pozitif", "SAĞLIKLI", "sağlıklı")
    assert read(data, state="positive: pozitif").truth.tolist() == [1, 1, 0, 0]


GENOTYPES = "x,y\nAA,1\nAa,0\naa,0\nAA,0\n"


def test_labels_that_the_study_spells_differently_stay_apart():
    assert "List each spelling" in refusal(GENOTYPES, test="positive: AA")
    assert pairs(read(GENOTYPES, test="positive: AA, negative: [Aa, aa]")) == [(1, 1), (0, 0), (0, 0), (1, 0)]
    assert '"aa" is a value that the study does not name' in refusal(GENOTYPES, test="positive: AA, negative: Aa")
    ordinal = read(GENOTYPES, test="levels: [aa, Aa, AA], cutoffs: Aa", more="subgroups: x")
    assert pairs(ordinal) == [(2, 1), (1, 0), (0, 0), (2, 0)]
    assert ordinal.subgroups[0].labels == ("AA", "Aa", "aa")


def test_spellings_under_one_key_still_match_any_case():
    assert read(states("YES", "yes", "no"), state="positive: [Yes, yes]").truth.tolist() == [1, 1, 0]


@pytest.mark.parametrize("key", ["subgroups", "characteristics"])
def test_a_merge_that_leaves_one_level(key):
    assert '"AA", "Aa", which differ in letter case' in refusal(with_column(*["AA", "Aa"] * 3), more=f"{key}: z")
    assert getattr(read(with_column(*["None", "none"] * 3), more=f"{key}: z"), key)[0].labels == ("None",)


def test_strata_of_verification_do_not_merge_into_one():
    assert "letter case" in refusal(with_column(*["AA", "Aa"] * 3), state="positive: 1, verified_by: z")


@pytest.mark.parametrize("key", ["cluster", "id"])
def test_a_merge_that_joins_identifiers(key):
    assert '"Ab3", "aB3" differ only in letter case' in refusal(with_column("aB3", "Ab3", "c"), dataset=f"{key}: z")


def test_a_label_too_long_to_print():
    assert "limit of 500 characters" in refusal(with_column(*["a", "b" * 501] * 5), more="subgroups: z")


@pytest.mark.parametrize(
    ("encoding", "labels"), [("gbk", ("女", "男")), ("cp1251", ("жен", "муж")), ("cp1252", ("a", "é"))]
)
def test_a_code_page_must_be_confirmed_before_its_labels_are_printed(encoding, labels):
    data = with_column(*labels * 3).encode(encoding)
    assert len(read(data).truth) == 6
    assert "dataset.encoding" in refusal(data, more="subgroups: z")
    assert read(data, dataset=f"encoding: {encoding}", more="subgroups: z").subgroups[0].labels == labels


def test_a_label_that_the_study_spells_confirms_itself():
    cohort = read(states(*["bénin", "malin"] * 2).encode("cp1252"), state="positive: bénin", more="subgroups: y")
    assert cohort.subgroups[0].labels == ("bénin", "malin")


def test_a_column_name_in_another_code_page():
    assert "dataset.encoding" in refusal("x,y,пол\n1,0,a\n2,1,a\n".encode("cp1251"), more="subgroups: пол")


@pytest.mark.parametrize("more", ["subgroups: z", "validation: {column: z, values: Zürich}"])
def test_one_stray_byte_does_not_split_a_site(more):
    mended = with_column(*["Zürich", "Zürich", "Bern", "Bern"] * 2).encode()
    data = mended.replace("ü".encode(), b"\xfc", 1)
    for dataset in ("", "encoding: windows-1252"):
        assert "Set dataset.encoding to utf-8" in refusal(data, dataset=dataset, more=more)
    assert "first in line 2" in refusal(data, dataset="encoding: utf-8", more=more)
    assert read(mended, dataset="encoding: utf-8", more="subgroups: z").subgroups[0].labels == ("Bern", "Zürich")
