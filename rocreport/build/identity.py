"""What identifies a report: its data, its settings, and the versions of everything that can change a byte of it."""

import hashlib
import json
import platform
import sys
import zlib
from collections.abc import Mapping
from functools import cache
from importlib import metadata
from typing import Any

import yaml

from rocreport.build.formats import checksum
from rocreport.build.inputs import Inputs
from rocreport.study.model import StudySettings
from rocreport.study.private import PATHS
from rocreport.version import VERSION

_PRINTED_LIBRARIES = ("NumPy", "SciPy", "pandas", "Matplotlib", "WeasyPrint")
_OTHER_LIBRARIES = (
    "beautifulsoup4",
    "font-source-sans-pro",
    "fonttools",
    "jinja2",
    "lxml",
    "markdown-it-py",
    "pillow",
    "pydantic",
    "pydyf",
    "pypdf",
    "pyphen",
    "pyreadstat",
    "python-calamine",
    "python-docx",
    "pyyaml",
)
_installed_version = cache(metadata.version)  # each look-up parses the package's whole description


def resolved_study(inputs: Inputs) -> dict[str, Any]:
    """Every setting with its default. Further files stand by content; paths and formats are left out."""
    settings = inputs.study_file.study.model_dump(mode="json")
    for section, keys in PATHS.items():
        settings[section] = {key: value for key, value in settings[section].items() if key not in keys}
    del settings["report"]["formats"]
    for table in settings["dataset"]["join"]:
        del table["path"]
    settings["dataset"]["joined_sha256"] = list(map(checksum, inputs.joined))
    settings["report"]["templates"] = {name: checksum(text.encode()) for name, text in inputs.templates.items()}
    settings["report"]["fonts"] = [checksum(font) for font in inputs.fonts.values()]
    return settings


def identify(data: bytes, settings: Mapping[str, Any], version: str) -> tuple[str, str]:
    """The report ID, and the SHA-256 of the data. Archives rely on this recipe, so it must never change.

    The ID hashes the data itself and not its published hash. Otherwise a reader could guess at a private setting,
    such as an excluded identifier, and confirm the guess against the ID.
    """
    digest = hashlib.sha256(data)
    data_sha256 = digest.hexdigest()
    digest.update(json.dumps([settings, version], sort_keys=True, separators=(",", ":")).encode())
    return "-".join(digest.hexdigest()[start : start + 4] for start in (0, 4, 8)), data_sha256


def study_text(study: StudySettings, replacing: Mapping[str, Mapping[str, Any]] | None = None) -> bytes:
    """A study file that resolves to `study`, but for the keys replaced in each section; None removes one.

    The statistical defaults are written out, so that it means the same to a later release.
    """
    settings = study.model_dump(mode="json", exclude_unset=True, exclude_none=True)
    settings["analysis"] = study.analysis.model_dump(mode="json", exclude_none=True)
    for section, keys in (replacing or {}).items():
        merged = settings.get(section, {}) | dict(keys)
        settings[section] = {key: value for key, value in merged.items() if value is not None}
    return yaml.safe_dump(settings, sort_keys=False, allow_unicode=True, width=100).encode()


def joined_at(study: StudySettings, paths: Mapping[int, str]) -> list[dict[str, Any]] | None:
    """`dataset.join` for `study_text`, with these paths by the place of their table."""
    tables = [table.model_dump(mode="json", exclude_unset=True, exclude_none=True) for table in study.dataset.join]
    return [table | ({"path": paths[index]} if index in paths else {}) for index, table in enumerate(tables)] or None


def printed_versions() -> dict[str, str]:
    """Those that the report and results.json name."""
    libraries = {name: _installed_version(name) for name in _PRINTED_LIBRARIES}
    return {"rocreport": VERSION, "Python": platform.python_version(), **libraries}


def other_versions() -> dict[str, str]:
    """Those that only the manifest names. Pango and HarfBuzz join them where a PDF is made."""
    system = {"zlib": zlib.ZLIB_RUNTIME_VERSION, "platform": f"{sys.platform} {platform.machine()}"}
    return {name: _installed_version(name) for name in _OTHER_LIBRARIES} | system


def signature(versions: Mapping[str, str]) -> str:
    """The whole toolchain in a line, so that a PDF with no manifest beside it still tells whether it is this one."""
    return f"rocreport {VERSION} (toolchain {checksum(repr(sorted(versions.items())).encode())[:12]})"
