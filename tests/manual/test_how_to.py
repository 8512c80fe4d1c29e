"""Each answer under "How do I…" is analysed, and does what its text says."""

import re

import numpy as np
import pandas as pd
import pytest
import yaml
from sklearn.metrics import roc_auc_score

from rocreport.results.serialise import to_json
from rocreport.run import analyse
from rocreport.studies import DIRECTORY
from rocreport.study.load import study_from_mapping
from tests.manual.test_manual import HOW_TO
from tests.support import loaded_from

PCR = b"condition,Ct\npresent,21.5\npresent,35\npresent,Undetermined\nabsent,38\nabsent,Undetermined\nabsent,Invalid\n"
ANSWERS = {
    heading: [yaml.load(text, yaml.BaseLoader) for text in re.findall(r"(?s)```yaml\n(.*?)```", section)]
    for heading, section in re.findall(r"(?ms)^#+ ([^\n]*)(.*?)(?=^#|\Z)", HOW_TO.read_text(encoding="utf-8"))
}
(START,) = ANSWERS.pop("How do I…")
PEOPLE = pd.read_csv(DIRECTORY / "data" / "comparison.csv")
IS_CASE = PEOPLE.condition == "present"
CASES = PEOPLE[IS_CASE]
RISK = 1 / (1 + np.exp(14 - 3.2 * np.log(PEOPLE.marker_a) - 0.04 * PEOPLE.age))


def column(example, name):
    return pd.read_csv(DIRECTORY / "data" / f"{example}.csv")[name].dropna()


def at(results, place):
    for key in place.split("."):
        results = results[int(key) if isinstance(results, list) else key]
    return results


# By heading, for each piece of YAML: places in results.json, and what pandas or R finds in the same file.
EXPECTED = {
    "Rule a condition out": [{"tests.0.cutoffs.0.value": CASES.marker_a.quantile(0.05, "lower")}],
    "Leave a grey zone": [{"tests.0.zones.grey.n_positive": CASES.marker_a.between(15, 50, "left").sum()}],
    "Use a sex-specific cut-off": [
        {
            "tests.0.cutoffs.0.tp": (CASES.marker_a >= CASES.sex.map({"Female": 25, "Male": 35})).sum(),
            "tests.0.cutoffs.1.tp": (CASES.marker_a >= (CASES.age / 2).clip(25)).sum(),
        }
    ],
    "Test a ratio": [{"tests.0.auc.value": roc_auc_score(IS_CASE, PEOPLE.marker_a / PEOPLE.marker_c)}],
    "Combine markers": [
        {"tests.0.model.intercept": -16.7855777, "comparisons.0.n": len(PEOPLE)},  # R's glm
        {"tests.0.cutoffs.0.tp": len(CASES.query("marker_a >= 30 or marker_b >= 200"))},
    ],
    "Check a risk score's calibration": [{"tests.0.calibration.brier.value": ((RISK - IS_CASE) ** 2).mean()}],
    "Validate in an external cohort": [{"tests.0.validation.n_positive": (CASES.cohort == "validation").sum()}],
    "Analyse two eyes, or several lesions": [
        {"secondary.0.participants.total": column("clustered", "patient").nunique()}
    ],
    "Analyse several readers": [{"tests.0.readers.-1.name": column("reader_study", "reader").max()}],
    "Read a REDCap export": [{"participants.positive": column("chest_pain", "diagnosis").str.endswith("MI").sum()}],
    "Analyse Ct values": [{f"tests.0.cutoffs.0.{cell}": n for cell, n in {"tp": 2, "fn": 1, "fp": 0, "tn": 2}.items()}],
    "Add a sensitivity analysis": [{"secondary.0.tests.0.n_positive": (CASES.age <= 75).sum()}],
    "Match pROC or MedCalc": [{"tests.0.auc.low": 0.842422773, "tests.0.auc.high": 0.902891141}],  # pROC's ci.auc
    "Answer a reviewer": [{"comparisons.0.n": len(PEOPLE), "tests.0.subgroups.1.column": "age"}],
}


@pytest.mark.parametrize("heading", ANSWERS)
def test_an_answer_gives_what_it_promises(heading):
    for lines, expected in zip(ANSWERS[heading], EXPECTED[heading], strict=True):
        settings = START | lines
        study = study_from_mapping(settings | {"analysis": settings.get("analysis", {}) | {"resamples": 200}})
        paths = study.dataset.path, *(table.path for table in study.dataset.join)
        data, *joined = (PCR if path == "pcr.csv" else (DIRECTORY / path).read_bytes() for path in paths)
        results = to_json(analyse(loaded_from(study, data, joined)))
        assert {place: at(results, place) for place in expected} == pytest.approx(expected)
