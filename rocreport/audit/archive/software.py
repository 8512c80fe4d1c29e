"""The software that an archive carries: rocreport's own source, and the version of every package that it runs on."""

import hashlib
import io
from base64 import urlsafe_b64encode
from functools import cache
from importlib.metadata import PackageNotFoundError, distribution
from pathlib import Path
from zipfile import ZipFile, ZipInfo

from packaging.requirements import Requirement
from packaging.utils import canonicalize_name

from rocreport import studies, templates
from rocreport.errors import Fault, InputError
from rocreport.version import VERSION

_SOURCE_SUFFIXES = (".py", ".typed", ".R", ".txt", ".xml", ".toml", ".html", ".css", ".js")


def wheel_name(version: str) -> str:
    return f"rocreport-{version}-py3-none-any.whl"


@cache
def wheel() -> bytes:
    """The running rocreport as a wheel, without its example studies. pip installs that with no build tools.

    The bytes are the same from a checkout and from any installation, so that `verify` can compare them.
    """
    info = f"rocreport-{VERSION}.dist-info"
    texts = _source() | {f"{info}/{name}": text for name, text in _metadata().items()}
    files = {name: texts[name].encode() for name in sorted(texts, key=lambda name: (name.startswith(info), name))}
    record = [f"{name},sha256={_digest(content)},{len(content)}\n" for name, content in files.items()]
    files[f"{info}/RECORD"] = "".join([*record, f"{info}/RECORD,,\n"]).encode()
    with ZipFile(packed := io.BytesIO(), "w") as archive:  # not compressed, since that depends on zlib
        for name, content in files.items():
            member = ZipInfo(name)
            member.create_system, member.external_attr = 3, 0o100644 << 16
            archive.writestr(member, content)
    return packed.getvalue()


def _source() -> dict[str, str]:
    """Read as text, which undoes the line ends of a checkout on Windows."""
    folders = {"rocreport": Path(__file__).parents[2], "rocreport/templates": templates.DIRECTORY}
    paths = {
        f"{name}/{path.relative_to(folder).as_posix()}": path
        for name, folder in folders.items()
        for path in folder.rglob("*")
        if path.suffix in _SOURCE_SUFFIXES and not path.is_relative_to(studies.DIRECTORY)
    }
    paths["rocreport/studies/__init__.py"] = studies.DIRECTORY / "__init__.py"
    stand_ins = ("rocreport/templates.py", "rocreport/studies.py")  # only a checkout has these
    shipped = (name for name in paths if name not in stand_ins and "/." not in name)
    return {name: paths[name].read_text(encoding="utf-8") for name in shipped}


def _metadata() -> dict[str, str]:
    try:
        installed = distribution("rocreport")
    except PackageNotFoundError as error:
        message = "An archive needs rocreport to be installed. In its folder, run: pip install ."
        raise InputError(Fault(message)) from error
    needed = sorted(str(Requirement(line)) for line in installed.requires or () if "extra ==" not in line)
    fields = ["Metadata-Version: 2.1", "Name: rocreport", f"Version: {VERSION}"]
    fields += [f"Requires-Python: {installed.metadata['Requires-Python']}", *(f"Requires-Dist: {n}" for n in needed)]
    scripts = [f"{script.name} = {script.value}\n" for script in installed.entry_points.select(group="console_scripts")]
    return {
        "METADATA": "\n".join(fields) + "\n",
        "WHEEL": "Wheel-Version: 1.0\nGenerator: rocreport\nRoot-Is-Purelib: true\nTag: py3-none-any\n",
        "entry_points.txt": "".join(["[console_scripts]\n", *scripts]),
        "licenses/LICENSE": installed.read_text("licenses/LICENSE") or "",
    }


def _digest(content: bytes) -> str:
    return urlsafe_b64encode(hashlib.sha256(content).digest()).rstrip(b"=").decode()


def requirements() -> bytes:
    """Only what rocreport needs: the rest of an environment may name private projects and their paths."""
    versions: dict[str, str] = {}
    seen: set[tuple[str, str]] = set()
    waiting = [("rocreport", "")]
    while waiting:
        name, extra = wanted = waiting.pop()
        if wanted in seen:
            continue
        seen.add(wanted)
        try:
            installed = distribution(name)
        except PackageNotFoundError:  # conda may leave out a package that pip would install
            continue
        versions[name] = installed.version
        for needed in map(Requirement, installed.requires or ()):
            if needed.marker is None or needed.marker.evaluate({"extra": extra}):
                waiting += [(canonicalize_name(needed.name), option) for option in ("", *needed.extras)]
    versions["rocreport"] = VERSION  # a checkout's metadata may lag behind it
    return "".join(f"{name}=={versions[name]}\n" for name in sorted(versions)).encode()
