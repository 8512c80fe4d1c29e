"""What `rocreport check` points out, and what it leaves alone."""

import pytest

from rocreport.data.assembly import assemble
from rocreport.data.read import read_table
from rocreport.data.review import points_to_check
from rocreport.errors import InputError
from rocreport.study.load import parse_study
from tests.data.formats.test_formats import workbook
from tests.data.reading import study_text


def points(data, **keys):
    study = parse_study(study_text(**keys).encode(), "study.yaml").study
    table = read_table(study, data.encode() if isinstance(data, str) else data, identifiers=True)
    return "\n".join(points_to_check(study, table, assemble(study, table)))


def results(*cells):
    return "y,x\n" + "".join(f"{row % 2},{cell}\n" for row, cell in enumerate(cells))


def test_error_cells_are_counted():
    assert 'Column "x" has error cells, which count as missing: 2 #NAME?.' in points(results(1, 2, "#NAME?", "#NAME?"))
    assert "1 #DIV/0!" in points(workbook(Data=[["x", "y"], [1, 0], [2, 1], ["#DIV/0!", 1]]))


@pytest.mark.parametrize("code", [-99, 999, 99, -1, 888, 999.9, -9])
def test_a_likely_missing_code(code):
    data = results(*range(20), code, code)
    with pytest.raises(InputError, match=f"has {code} in 2 rows, and other values from 0 to 19"):
        points(data)
    assert points(data, dataset=f"real_values: [{code}]") == ""
    assert points(data, dataset=f"missing: [{code}]") == ""
    assert points(data, test=f"direction: higher, indeterminate: [{code}]") == ""


@pytest.mark.parametrize("cells", [range(10), range(40, 100), range(-1, 2), (5, 80, 400, 950, 999), (-9, -7, 2, 8)])
def test_a_value_among_the_others_is_no_code(cells):
    assert points(results(*cells)) == ""


def test_merged_spellings_are_listed():
    data = "x,y,z\n" + "1,0,Leeds\n2,1,LEEDS\n3,1,York\n" * 2
    assert points(data, more="subgroups: z") == 'In column "z", "LEEDS", "Leeds" count as one value.'


@pytest.mark.parametrize(("name", "prefix"), [("Lab ID", ""), ("Kennung", "P ")])
def test_a_repeated_identifier(name, prefix):
    data = f"{name},x,y\n" + "".join(f"{prefix}{row % 15},{row},{row % 2}\n" for row in range(20))
    assert f'"{name}" looks like an identifier, and has 15 different values in 20 rows' in points(data)
    assert points(data, dataset=f"cluster: {name}") == ""


def test_other_columns_may_repeat():
    assert points("age,site_id,x,y\n" + "".join(f"{row % 15},{row % 3},{row},{row % 2}\n" for row in range(20))) == ""
