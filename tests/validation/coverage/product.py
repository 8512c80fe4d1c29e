"""The way from simulated arrays into the product, past the reading of files."""

import numpy as np

from rocreport.analyses.panel.fitting import scored
from rocreport.core.context import StudyContext
from rocreport.core.prepared import PreparedTest
from rocreport.core.rows import Rows
from rocreport.data.cohort import INCLUDED, Cohort, Ledger, Readings, Source
from rocreport.designs.clustered.design import Clustered
from rocreport.designs.independent.design import Counted, Independent
from rocreport.designs.verification.design import Verification
from rocreport.designs.weighted.design import Weighted
from rocreport.study.load import study_from_mapping
from rocreport.study.model import AnalysisSettings

_DEFAULTS = AnalysisSettings()


def study_of(tests=1, cutoffs=(0,), clustered=False, comparator=False, **sections):
    return study_from_mapping(
        {
            "dataset": {"path": "data.csv", **({"cluster": "cluster"} if clustered else {})},
            "state": {"column": "state", "positive": 1, "comparator": comparator},
            "tests": [{"column": f"x{i}", "direction": "higher", "cutoffs": list(cutoffs)} for i in range(tests)],
            **sections,
        }
    )


def cohort_of(truth, scores, cluster=None):
    count, usable = np.ones(len(truth), dtype=np.int64), np.zeros(len(truth), dtype=np.int8)
    readings = {f"x{i}": Readings(score, usable) for i, score in enumerate(scores)}
    ledger = Ledger(np.arange(len(truth)), count, np.full(len(truth), INCLUDED, dtype=np.int16))
    return Cohort(truth.astype(np.int8), count, readings, ledger, Source("csv"), cluster)


def prepared_in(study, cohort, sampling=None):
    """Every test, in the design that `design_of` would read from a file."""
    data = scored(study, cohort)
    design = Independent(data) if cohort.cluster is None else Clustered(data, cohort.cluster)
    return subjects_in(Weighted(data, design, sampling) if sampling else Verification(data, design, data))


def subjects_in(design):
    """Without the refusals, since a simulation must see every sample."""
    context = StudyContext.of(design)
    return [PreparedTest.of(test, context) for test in context.study.tests]


def subjects_of(study, truth, scores, cluster=None):
    return prepared_in(study, cohort_of(truth, scores, cluster))


def accuracy_of(subject):
    return subject.estimator.table_at(subject.primary).accuracy(subject.context)


def plain_area(score, is_case):
    """The AUC of one marker, with the default intervals."""
    usable, count = np.zeros(len(score), np.int8), np.ones(len(score), np.int64)
    return Counted(Rows(score, usable, is_case.astype(np.int8), count), _DEFAULTS, 0.0).area()
