"""The layout of an archive: a BagIt bag (RFC 8493) in a zip."""

from collections.abc import Mapping

DECLARATION, INFO, README = "bagit.txt", "bag-info.txt", "README.txt"
PAYLOAD_LIST, TAG_LIST = "manifest-sha256.txt", "tagmanifest-sha256.txt"

PAYLOAD = "data/"
OUTPUT, INPUTS = f"{PAYLOAD}output/", f"{PAYLOAD}inputs/"
STUDY, DATA_STEM, TEMPLATES, FONTS = (INPUTS + name for name in ("study.yaml", "data", "templates/", "fonts/"))
JOINED = f"{INPUTS}joined/"
R_SCRIPT, REQUIREMENTS = f"{PAYLOAD}check.R", f"{PAYLOAD}requirements.txt"
# An archive without data has no audit folder, and its manifest holds only what may be published.
MANIFEST_WITHOUT_DATA = f"{PAYLOAD}manifest.json"


def tag_files(report_id: str, payload: Mapping[str, str], payload_bytes: int) -> dict[str, bytes]:
    """`payload` gives each file's SHA-256. There is no Bagging-Date, so the same inputs give the same archive."""
    return {
        DECLARATION: b"BagIt-Version: 1.0\nTag-File-Character-Encoding: UTF-8\n",
        INFO: f"External-Identifier: {report_id}\nPayload-Oxum: {payload_bytes}.{len(payload)}\n".encode(),
        PAYLOAD_LIST: checksum_list(payload),
    }


def checksum_list(checksums: Mapping[str, str]) -> bytes:
    """In the form that both BagIt and `sha256sum -c` read."""
    return "".join(f"{checksums[name]}  {name}\n" for name in sorted(checksums)).encode()


def read_checksum_list(content: bytes) -> dict[str, str]:
    lines = (line.split(maxsplit=1) for line in content.decode(errors="replace").split("\n"))
    return {line[1].rstrip("\r"): line[0].lower() for line in lines if len(line) == 2}
