"""Runs templates, which may be a stranger's, where they can read only what a report may publish."""

import sys
import traceback
from collections.abc import Iterator, Mapping
from contextlib import contextmanager, suppress
from dataclasses import replace
from functools import cache
from hashlib import sha256
from importlib.metadata import version
from pathlib import Path
from typing import Any

from jinja2 import FunctionLoader, StrictUndefined, TemplateNotFound, TemplateSyntaxError, select_autoescape
from jinja2.bccache import Bucket, BytecodeCache
from jinja2.sandbox import ImmutableSandboxedEnvironment
from markupsafe import Markup, escape
from platformdirs import user_cache_path
from pydantic import BaseModel

from rocreport.errors import Fault, InputError
from rocreport.report import formatting
from rocreport.report.letter_case import lowered, mid_sentence, raised
from rocreport.results.evaluation import Evaluation
from rocreport.results.study import Results
from rocreport.study.private import without_private
from rocreport.templates import DIRECTORY
from rocreport.version import VERSION

BUILTIN = "builtin/"
_OWN = "<template>"
# An array can write itself to a file, so attributes are open only on the types of these packages.
_OPEN_PACKAGES = frozenset({"builtins", "decimal", "jinja2", "markupsafe", "rocreport", "types"})
_FORMATS = (
    "agree", "capital", "count", "counted", "exact", "fixed", "fraction", "limits", "lower_limit", "measurement",
    "p_value", "percent", "plain", "point", "quoted", "rate", "ratio", "share", "significant", "span", "stated_percent",
    "with_limits", "with_unit",
)  # fmt: skip


class Sandbox(ImmutableSandboxedEnvironment):
    def is_safe_attribute(self, obj: Any, attr: str, value: Any) -> bool:
        kind = type(obj)
        if isinstance(obj, BaseModel) and hasattr(BaseModel, attr):  # pydantic's own methods can read files
            return False
        return kind.__module__.partition(".")[0] in _OPEN_PACKAGES and super().is_safe_attribute(obj, attr, value)


class _CompiledTemplates(BytecodeCache):
    """Compiling takes most of a report's time to compose, so built-in templates are kept in the user's cache folder,
    if it may be written to. A user's own are never kept.

    Each file starts with a digest of the rest, since Python may run damaged bytecode without noticing.
    """

    def __init__(self) -> None:
        of_release = user_cache_path("rocreport", appauthor=False, version=VERSION)
        self._folder = of_release / str(sys.implementation.cache_tag)
        self._compiler = f"{version('jinja2')} {Path(__file__).read_text('utf-8')}"

    def get_source_checksum(self, source: str) -> str:
        return super().get_source_checksum(self._compiler + source)

    def load_bytecode(self, bucket: Bucket) -> None:
        with suppress(OSError):
            digest, _, compiled = (self._folder / bucket.key).read_bytes().partition(b"\n")
            if digest == sha256(compiled).hexdigest().encode():
                bucket.bytecode_from_string(compiled)

    def dump_bytecode(self, bucket: Bucket) -> None:
        if bucket.code and bucket.code.co_filename.startswith(BUILTIN):
            compiled = bucket.bytecode_to_string()
            with suppress(OSError):
                self._folder.mkdir(parents=True, exist_ok=True)
                (self._folder / bucket.key).write_bytes(sha256(compiled).hexdigest().encode() + b"\n" + compiled)


def environment(templates: Mapping[str, str]) -> Sandbox:
    """The user's templates go ahead of the built-in ones, which stay reachable as `builtin/…`."""
    return _environment(tuple(templates.items()))


@cache
def builtin_templates() -> Mapping[str, str]:
    files = (path for pattern in ("*.html", "*.css", "*.toml") for path in DIRECTORY.rglob(pattern))
    return {path.relative_to(DIRECTORY).as_posix(): path.read_text(encoding="utf-8") for path in files}


def publishable(results: Results) -> Results:
    """The results without observed values, file names, or the values that select and exclude rows."""
    # A secondary analysis keeps no curve.
    return replace(results, study=without_private(results.study), tests=tuple(map(_without_curve, results.tests)))


def _without_curve(test: Evaluation) -> Evaluation:
    validation = test.validation and _without_curve(test.validation)
    sets = tuple(map(_without_curve, test.validation_sets))
    return replace(test, observed_curve=None, validation=validation, validation_sets=sets)


@contextmanager
def reporting_errors(templates: Mapping[str, str], folder: str) -> Iterator[None]:
    """Where the user has templates, turns a failure to render into an InputError at the line that caused it."""
    try:
        yield
    except InputError:
        raise
    except Exception as error:
        if not templates:
            raise
        frames = traceback.extract_tb(error.__traceback__)
        lines = [frame for frame in frames if frame.filename.startswith((_OWN, BUILTIN))]
        own = [_line(frame, f"{folder.rstrip('/')}/") for frame in lines if frame.filename.startswith(_OWN)]
        within = f" (in {_line(lines[-1])})" if lines and lines[-1].filename.startswith(BUILTIN) else ""
        message = f"This template cannot be used: {_explain(error)}{within}."
        raise InputError(Fault(message, place=own[-1] if own else folder)) from error


def _line(frame: traceback.FrameSummary, folder: str = "") -> str:
    return f"{folder}{frame.filename.removeprefix(_OWN)}, line {frame.lineno}"


def _explain(error: Exception) -> str:
    if isinstance(error, RecursionError):
        return f'it includes or extends itself. Name the built-in template as "{BUILTIN}…"'
    if isinstance(error, TemplateNotFound):
        return f'there is no template named "{error.name}"'
    return str(error.message if isinstance(error, TemplateSyntaxError) else error).rstrip(".")


def _listed(items: Any, conjunction: str = "and") -> Markup:
    return Markup(formatting.listed(map(escape, items), conjunction))


def _css_string(text: str) -> str:
    return "".join(c if c.isalnum() or c in " -" else f"\\{ord(c):06x} " for c in text)


@cache
def _environment(templates: tuple[tuple[str, str], ...]) -> Sandbox:
    own = dict(templates)

    def load(name: str) -> tuple[str, str, None] | None:
        if name in own:
            return own[name], _OWN + name, None
        text = builtin_templates().get(name.removeprefix(BUILTIN))
        return None if text is None else (text, BUILTIN + name.removeprefix(BUILTIN), None)

    sandbox = Sandbox(
        loader=FunctionLoader(load),
        bytecode_cache=_CompiledTemplates(),
        autoescape=select_autoescape((), ("css",), default=True),
        undefined=StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
        optimized=False,  # folding constants takes longer than it saves in one rendering
    )
    sandbox.filters.update({name: getattr(formatting, name) for name in _FORMATS})
    sandbox.filters.update(listed=_listed, css_string=_css_string)
    sandbox.filters.update(lowered=lowered, raised=raised, mid_sentence=mid_sentence)
    del sandbox.globals["lipsum"]  # random, and a report must rebuild to the same bytes
    del sandbox.filters["random"]
    return sandbox
