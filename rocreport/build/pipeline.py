"""From the inputs' bytes to results with their provenance: the step that every command and the API share."""

import json
from dataclasses import dataclass
from typing import Any

from rocreport.build.identity import identify, printed_versions, resolved_study
from rocreport.build.inputs import Inputs
from rocreport.data.read import read_table
from rocreport.progress import Progress, no_progress
from rocreport.report.provenance import Provenance
from rocreport.report.wording import caveat_texts
from rocreport.results.serialise import to_json
from rocreport.results.study import Results
from rocreport.run import LoadedStudy, analyse, load
from rocreport.version import VERSION


@dataclass(frozen=True)
class Analysed:
    inputs: Inputs
    loaded: LoadedStudy
    results: Results
    provenance: Provenance


def analyse_inputs(inputs: Inputs, progress: Progress = no_progress) -> Analysed:
    study = inputs.study_file.study
    with inputs.study_file.locating():
        progress("Reading the data", 0, 0)
        loaded = load(study, read_table(study, inputs.data, inputs.joined), progress)
        results = analyse(loaded, progress)
    return identified(inputs, loaded, results)


def identified(inputs: Inputs, loaded: LoadedStudy, results: Results) -> Analysed:
    settings = resolved_study(inputs)
    report_id, data_sha256 = identify(inputs.data, settings, VERSION)
    joined = tuple(settings["dataset"]["joined_sha256"])
    provenance = Provenance(report_id, data_sha256, printed_versions(), bool(inputs.templates), joined)
    return Analysed(inputs, loaded, results, provenance)


def results_record(analysed: Analysed) -> dict[str, Any]:
    """What results.json holds."""
    record, provenance = to_json(analysed.results), analysed.provenance
    for caveat, message in zip(record["caveats"], caveat_texts(analysed.results), strict=True):
        caveat["message"] = message
    return {
        "format": record["format"],
        "report_id": provenance.report_id,
        "data_sha256": provenance.data_sha256,
        **({"joined_sha256": list(provenance.joined_sha256)} if provenance.joined_sha256 else {}),
        "versions": dict(provenance.versions),
    } | record


def json_bytes(record: Any) -> bytes:
    return (json.dumps(record, indent=2, ensure_ascii=False, allow_nan=False) + "\n").encode()
