"""A data file is handed on whole, so this looks for columns that the study does not use and that name a person."""

import re
import unicodedata
from collections.abc import Iterator

from rocreport.build.inputs import Inputs
from rocreport.data.layout.header import Request
from rocreport.data.read import read_tables
from rocreport.data.table import DataTable
from rocreport.errors import Fault, InputError
from rocreport.study.columns import file_columns
from rocreport.study.model import Dataset, StudySettings
from rocreport.study.spelling import listed, name_key

# After the direct identifiers of HIPAA's Safe Harbor rule, 45 CFR 164.514(b)(2).
_PERSONAL = re.compile(
    r"^(names?|nombre|nome|contact)$|\b("
    r"(sur|fore|first|last|given|family|middle|maiden|full|nick|f|l)( s)? ?names?"
    r"|(patient|participant|subject|pt|client|child|baby|mother|father|parent|guardian|owner)( ?s)? ?names?"
    r"|name (first|last|given|family)|(nombre|nome)( del?| do)? pa[cz]iente"
    r"|name of (the )?(patient|participant|subject)|initials|next of kin"
    r"|(nach|vor|familien)name|(pre)?nom|apellidos?|cognome|(achter|voor)naam"
    r"|dob|d o b|date ?(of ?)?birth|birth ?(date|day|dt)|brthdtc?|geburtsdatum|naissance|nacimiento"
    r"|address|adresse|street|post(al)? ?code|zip( ?code)?|e ?mail(address)?|(tele)?phone(no|number)?|mobile|tel|fax"
    r"|mrn|ssn|passport|social security|national id"
    r"|(nhs|chi|hosp(ital)?|medical record|insurance|contact) ?(number|num|no|nr)"
    r")\b"
)


def looks_personal(name: str) -> bool:
    unaccented = "".join(letter for letter in unicodedata.normalize("NFKD", name) if not unicodedata.combining(letter))
    words = re.sub(r"(?<=[a-z])(?=[A-Z])|(?<=[A-Z])(?=[A-Z][a-z])|[\W\d_]+", " ", unaccented)
    return _PERSONAL.search(" ".join(words.casefold().split())) is not None


def refuse_personal_columns(inputs: Inputs, option: str) -> None:
    """`option` is what the user writes to let them in."""
    study = inputs.study_file.study
    datasets = [study.dataset, *map(study.dataset.of_joined, study.dataset.join)]
    used = {name_key(name) for name in (*file_columns(study), *(dataset.id or "" for dataset in datasets))}
    found: dict[str, list[str]] = {}
    try:
        for dataset, content in zip(datasets, (inputs.data, *inputs.joined), strict=True):
            for table in _tables(study, dataset, content):
                if names := [name for name in table.headings if name_key(name) not in used and looks_personal(name)]:
                    found.setdefault(table.origin.name, names)
    except InputError:  # its message may quote a cell
        problem = f"A sheet of {dataset.path} cannot be checked for personal columns, and it would be handed on."
        raise InputError(Fault(f"{problem} Remove the unused sheets, or add {option} to keep them.")) from None
    if found:
        problem = "The study does not use these columns, and they look personal"
        faults = [Fault(f"{problem}: {listed(names, len(names))}.", place) for place, names in found.items()]
        advice = f"Nothing was written. Remove them from a copy of the data and use that, or add {option} to keep them."
        raise InputError(*faults, Fault(advice))


def _tables(study: StudySettings, dataset: Dataset, content: bytes) -> Iterator[DataTable]:
    """The table that the study reads, whose columns tell which row is the header, and then every sheet."""
    columns = {name: key for name, key in file_columns(study).items() if name != study.dataset.id}
    columns |= {dataset.id: ("dataset", "id")} if dataset.id else {}
    table = read_tables(content, Request(dataset, columns, is_part=bool(study.dataset.join)))[0]
    yield table
    if table.source.sheet is not None:
        yield from read_tables(content, Request(Dataset(path=dataset.path)))
