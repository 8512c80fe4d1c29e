"""A study with its data."""

import csv
import io
from collections.abc import Mapping, Sequence
from contextlib import nullcontext
from dataclasses import dataclass
from functools import partial
from itertools import islice
from os import PathLike
from pathlib import Path
from typing import Any, Self

import pandas as pd

from rocreport.api.analysis import Analysis
from rocreport.audit.archive.personal_columns import refuse_personal_columns
from rocreport.audit.compare.records import changes
from rocreport.build.identity import joined_at, study_text
from rocreport.build.inputs import Inputs, gather_inputs, read_file, read_inputs
from rocreport.build.pipeline import Analysed, analyse_inputs, identified
from rocreport.build.publish import explaining_failure
from rocreport.data.read import read_table, table_from_frame
from rocreport.errors import Fault, InputError
from rocreport.results.serialise import to_json
from rocreport.results.study import Results
from rocreport.run import LoadedStudy, analyse, load
from rocreport.study import model
from rocreport.study.load import parse_study, study_from_mapping

_DATA_NAME, _STUDY_NAME = "data.csv", "study.yaml"


def settings_for_frame(keys: Mapping[str, Any]) -> model.StudySettings:
    dataset = keys.get("dataset", {})
    if not isinstance(dataset, Mapping) or "path" in dataset:
        raise InputError(Fault("The data are given already, so `dataset` takes no path: only keys such as `id`."))
    if for_files := sorted({"sheet", "encoding"} & dataset.keys()):
        raise InputError(Fault(f"A DataFrame has no {for_files[0]}. Leave `dataset.{for_files[0]}` out."))
    return study_from_mapping({**keys, "dataset": {"path": _DATA_NAME, **dataset}})


def _joined_files(keys: Mapping[str, Any]) -> tuple[Mapping[str, Any], dict[int, bytes]]:
    """The keys with a file's name for each DataFrame under `dataset.join`, and its CSV by its place there."""
    dataset = keys.get("dataset")
    if not isinstance(dataset, Mapping) or (join := dataset.get("join")) is None:
        return keys, {}
    entries = join if isinstance(join, list | tuple) else [join]
    tables, files = [dict(entry) if isinstance(entry, Mapping) else {"path": entry} for entry in entries], {}
    for index, table in enumerate(tables):
        if isinstance(frame := table.get("path"), pd.DataFrame):
            if extra := sorted(table.keys() & {"sheet", "encoding", "skip_rows"}):
                raise InputError(Fault(f"A joined DataFrame takes only `id`. Leave `{extra[0]}` out."))
            table["path"], files[index] = _joined_name(index, ".csv"), _as_csv(frame, dataset.get("decimal"))
    return {**keys, "dataset": {**dataset, "join": tables}}, files


def _joined_name(index: int, path: str) -> str:
    return f"table-{index + 2}{Path('x' + path).suffix}"


def _as_csv(frame: pd.DataFrame, decimal: object) -> bytes:
    blank = "NA" if frame.isna().all(axis="columns").any() else ""  # a file's blank line is not a row
    return frame.to_csv(index=False, lineterminator="\n", na_rep=blank, decimal="," if decimal == "," else ".").encode()


def _lines_of(positions: Sequence[int], data: bytes) -> list[int]:
    """The line of the CSV file on which each of these rows of a DataFrame starts. A cell may hold line breaks."""
    reader = csv.reader(io.TextIOWrapper(io.BytesIO(data), encoding="utf-8", newline=""))
    ends = [reader.line_num for _ in islice(reader, max(positions, default=0))]
    return [ends[position - 1] + 1 for position in positions]


@dataclass(frozen=True, repr=False, eq=False)
class Study:
    """A study whose data have been read and checked, ready to `analyse`.

    Make one with `load`, from a study file, or with `from_frame`, from a DataFrame. Do not call the class itself.

    See Also
    --------
    rocreport.roc : The same for one numeric test, from two arrays.

    Examples
    --------
    >>> frame = pd.DataFrame({"crp": [3, 9, 12, 40], "sepsis": ["no", "yes", "no", "yes"]})
    >>> state, test = {"column": "sepsis", "positive": "yes"}, {"column": "crp", "direction": "higher"}
    >>> Study.from_frame(frame, state=state, tests=[test]).analyse().test().auc.value
    0.75
    """

    _settings: model.StudySettings
    _loaded: LoadedStudy
    _source: Inputs | pd.DataFrame
    _joined: tuple[bytes, ...] = ()

    @classmethod
    def load(cls, path: str | PathLike[str]) -> Self:
        """Read a study file and the data that it names.

        Parameters
        ----------
        path : str or path-like
            The YAML study file. Paths in it start from its folder.

        Returns
        -------
        Study

        Raises
        ------
        InputError
            If the study or the data are wrong or ambiguous. It lists every fault that was found.
        """
        inputs = read_inputs(Path(path).expanduser())
        settings = inputs.study_file.study
        with inputs.study_file.locating():
            return cls(settings, load(settings, read_table(settings, inputs.data, inputs.joined)), inputs)

    @classmethod
    def from_frame(cls, frame: pd.DataFrame, /, **keys: Any) -> Self:
        """Make a study from a DataFrame.

        Parameters
        ----------
        frame : pandas.DataFrame
            The data. It is copied, so later changes to it do not reach the study.
        **keys
            The keys of a study file, such as `state` and `tests`. `dataset` has no `path`, and its `skip_rows` counts
            the frame's rows from 1. Under `dataset.join`, a DataFrame may stand in place of any path.

        Returns
        -------
        Study

        Raises
        ------
        InputError
            If the keys or the data are wrong or ambiguous.
        """
        if not isinstance(frame, pd.DataFrame):
            raise InputError(Fault(f"The data must be a pandas DataFrame, and this is a {type(frame).__name__}."))
        named, frames = _joined_files(keys)
        settings, snapshot = settings_for_frame(named), frame.copy()
        joined = tuple(
            frames.get(index) or read_file(Path(table.path or "").expanduser(), "joined file")
            for index, table in enumerate(settings.dataset.join)
        )
        return cls(settings, load(settings, table_from_frame(settings, snapshot, joined)), snapshot, joined)

    def analyse(self) -> Analysis:
        """Estimate everything that the study asks for.

        Returns
        -------
        Analysis
            The results, from which tables, figures and the report are made.
        """
        source = self._source
        with source.study_file.locating() if isinstance(source, Inputs) else nullcontext():
            results = analyse(self._loaded)
        return Analysis(results, self._loaded.cohort, partial(self._for_report, results))

    def save(self, folder: str | PathLike[str], *, all_columns: bool = False) -> Path:
        """Write a study that was made from a DataFrame as files, for `rocreport archive`.

        Parameters
        ----------
        folder : str or path-like
            A folder that does not exist yet. It gets `study.yaml`, and `data.csv` with every column of the frame.
            Joined tables are saved beside them.
        all_columns : bool, default False
            Whether to save unused columns that look personal, such as a surname. Otherwise they are refused.

        Returns
        -------
        pathlib.Path
            The study file.
        """
        target = Path(folder).expanduser()
        if isinstance(self._source, Inputs):
            raise InputError(Fault(f"This study is saved already, as {self._source.study_path}."))
        if target.exists():
            raise InputError(Fault(f"{target} exists already. Name a new folder."))
        inputs = self._inputs(self._source)
        if not all_columns:
            refuse_personal_columns(inputs, "all_columns=True")
        with explaining_failure(target):
            target.mkdir(parents=True)
            (target / _DATA_NAME).write_bytes(inputs.data)
            for table, content in zip(inputs.study_file.study.dataset.join, inputs.joined, strict=True):
                (target / str(table.path)).write_bytes(content)
            (target / _STUDY_NAME).write_bytes(inputs.study_file.content)
        return target / _STUDY_NAME

    def _for_report(self, results: Results) -> Analysed:
        """A report names its data by their hash, so a DataFrame's is made from the very bytes that `save` writes."""
        if isinstance(self._source, Inputs):
            return identified(self._source, self._loaded, results)
        analysed = analyse_inputs(self._inputs(self._source))
        if moved := changes(to_json(results), to_json(analysed.results)):
            problem = f"Written as a CSV file, this DataFrame gives another {moved[0].place}."
            raise InputError(Fault(f"{problem} Save the study, look at its data.csv, and load it from there."))
        return analysed

    def _inputs(self, frame: pd.DataFrame) -> Inputs:
        """A DataFrame becomes bytes only when a report needs its hash, since that takes longer than the analysis."""
        dataset = self._settings.dataset
        data = _as_csv(frame, dataset.decimal)
        names = {index: _joined_name(index, table.path or "") for index, table in enumerate(dataset.join)}
        as_saved = {"skip_rows": _lines_of(dataset.skip_rows, data) or None, "join": joined_at(self._settings, names)}
        study_file = parse_study(study_text(self._settings, {"dataset": as_saved}), _STUDY_NAME)
        return gather_inputs(study_file, Path(), data=data, joined=self._joined)

    def __repr__(self) -> str:
        return f"<Study of {', '.join(test.name for test in self._settings.tests)}>"
