"""Which headings name a person."""

import pytest

from rocreport.audit.archive.personal_columns import looks_personal


@pytest.mark.parametrize(
    "heading",
    ["Mother's name", "name_first", "Nombre", "Hosp No", "BRTHDTC", "date_birth", "phoneno", "Contact number"],
)
def test_a_personal_heading(heading):
    assert looks_personal(heading)


@pytest.mark.parametrize("heading", ["drug name", "birth weight", "household contact", "nombre de lésions", "hospital"])
def test_a_clinical_heading(heading):
    assert not looks_personal(heading)
