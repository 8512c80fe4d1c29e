"""Labels in a sentence. The expected strings are as a journal would print them."""

import pytest

from rocreport.report.letter_case import lowered, mid_sentence, raised

NAMES = (
    "PDAC", "HbA1c", "eGFR", "p53", "hs-cTnT", "C-reactive protein", "D-Dimer", "Crohn’s disease", "Lyme disease",
    "Cushing syndrome", "Down syndrome", "Gram stain", "Doppler ultrasound", "Geriatric Depression Scale",
    "Mini-Mental State", "A/G", "Xpert MTB/RIF", "ndka", "β-hCG", "",
)  # fmt: skip


@pytest.mark.parametrize("name", NAMES)
def test_a_name_or_an_abbreviation_keeps_its_case(name):
    assert lowered(name) == raised(name) == name


@pytest.mark.parametrize(
    ("label", "text"),
    [
        ("Pancreatic cancer", "pancreatic cancer"),
        ("Plasma CA 19-9", "plasma CA 19-9"),
        ("Marker A", "marker A"),
        ("Osteoporosis", "osteoporosis"),
        ("Rapid antigen test", "the rapid antigen test"),
        ("The rapid test", "the rapid test"),
        ("Wells score", "the Wells score"),
        ("Light’s rule", "Light’s rule"),
    ],
)
def test_a_label_within_a_sentence(label, text):
    assert mid_sentence(label) == text
    assert raised(lowered(label)) == label
