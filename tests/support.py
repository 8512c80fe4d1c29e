"""Short ways for a test to get from the text of a study to its results."""

from functools import cache

from rocreport.data.read import read_cohort
from rocreport.run import analyse
from rocreport.studies import DIRECTORY as STUDIES
from rocreport.study.load import parse_study


def load(study_text, data):
    study = parse_study(study_text.encode(), "study.yaml").study
    return study, read_cohort(study, data.encode() if isinstance(data, str) else data)


def results_of(study_text, data):
    return analyse(*load(study_text, data))


@cache
def example_results(stem):
    path = STUDIES / f"{stem}.yaml"
    study = parse_study(path.read_bytes(), path.name).study
    content, *joined = ((STUDIES / file.path).read_bytes() for file in (study.dataset, *study.dataset.join))
    return analyse(study, read_cohort(study, content, joined))
