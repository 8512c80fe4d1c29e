"""Short ways for a test to get from the text of a study to its results."""

from functools import cache

from rocreport.data.read import read_table
from rocreport.run import analyse, load
from rocreport.studies import DIRECTORY as STUDIES
from rocreport.study.load import parse_study


def loaded_from(study, data, joined=()):
    return load(study, read_table(study, data.encode() if isinstance(data, str) else data, joined))


def loaded_of(study_text, data):
    return loaded_from(parse_study(study_text.encode(), "study.yaml").study, data)


def read_cohort(study, data, joined=()):
    return loaded_from(study, data, joined).cohort


def results_of(study_text, data):
    return analyse(loaded_of(study_text, data))


@cache
def example_results(stem):
    path = STUDIES / f"{stem}.yaml"
    study = parse_study(path.read_bytes(), path.name).study
    content, *joined = ((STUDIES / file.path).read_bytes() for file in (study.dataset, *study.dataset.join))
    return analyse(loaded_from(study, content, joined))
