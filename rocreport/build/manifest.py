"""The manifest: the hash of every input and output, the resolved study, and the toolchain."""

from collections.abc import Mapping
from typing import Any

from pydantic import BaseModel

from rocreport.build.formats import AUDIT, checksum
from rocreport.build.identity import resolved_study
from rocreport.build.pipeline import Analysed
from rocreport.version import FORMAT


class InputHashes(BaseModel, frozen=True, defer_build=True):
    """Only the data's hashes are published: a study file is short enough to be guessed from its own."""

    data: str
    joined: list[str] = []
    study: str | None = None
    templates: dict[str, str] = {}
    fonts: list[str] = []


class Manifest(BaseModel, frozen=True, defer_build=True):
    """`study` is None where there is no audit folder. Keys that a later release adds are ignored."""

    format: int
    report_id: str
    seed: int
    versions: dict[str, str]
    inputs: InputHashes
    outputs: dict[str, str]
    study: dict[str, Any] | None = None

    def public(self) -> "Manifest":
        """Only what may be published."""
        outputs = {name: digest for name, digest in self.outputs.items() if not name.startswith(AUDIT)}
        inputs = InputHashes(data=self.inputs.data, joined=self.inputs.joined)
        return self.model_copy(update={"study": None, "inputs": inputs, "outputs": outputs})

    def to_bytes(self) -> bytes:
        return self.model_dump_json(indent=2).encode() + b"\n"


def describe(analysed: Analysed, versions: Mapping[str, str], outputs: Mapping[str, str]) -> Manifest:
    settings = resolved_study(analysed.inputs)
    return Manifest(
        format=FORMAT,
        report_id=analysed.provenance.report_id,
        seed=analysed.results.study.analysis.seed,
        versions=dict(sorted(versions.items(), key=lambda item: item[0].lower())),
        inputs=InputHashes(
            data=analysed.provenance.data_sha256,
            joined=list(analysed.provenance.joined_sha256),
            study=checksum(analysed.inputs.study_file.content),
            templates=settings["report"]["templates"],
            fonts=settings["report"]["fonts"],
        ),
        outputs=dict(sorted(outputs.items())),
        study=settings,
    )
