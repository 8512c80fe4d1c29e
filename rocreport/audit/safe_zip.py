"""Opens somebody else's zip: nothing is unpacked to disk, and its unpacked size is limited."""

import zlib
from collections import Counter
from collections.abc import Iterator
from contextlib import contextmanager
from typing import IO
from zipfile import ZIP_DEFLATED, ZIP_STORED, BadZipFile, ZipFile

from rocreport.errors import Fault, InputError, OutputError

MOST_FILES = 20_000
MOST_BYTES = 20 * 10**9
# Beyond this allowance, an archive may unpack to so many times its own size. Long ledgers stay well under that.
ALLOWANCE_BYTES = 200 * 10**6
MOST_EXPANSION = 100


class DamagedError(OutputError):
    """A file is not as rocreport wrote it, to the point that it cannot be read."""


@contextmanager
def unreadable_as_damage(name: str) -> Iterator[None]:
    try:
        yield
    except (BadZipFile, zlib.error, EOFError, NotImplementedError, UnicodeDecodeError, OSError) as error:
        raise DamagedError(f"{name} cannot be read: {error}") from error


def open_zip(file: IO[bytes], name: str) -> ZipFile:
    packed = file.seek(0, 2)
    with unreadable_as_damage(name):
        archive = ZipFile(file)
    members = archive.infolist()
    unpacked = sum(member.file_size for member in members)
    limit = min(MOST_BYTES, ALLOWANCE_BYTES + MOST_EXPANSION * packed)
    if len(members) > MOST_FILES:
        raise InputError(Fault(f"It holds {len(members):,} files, and the limit is {MOST_FILES:,}.", name))
    if unpacked > limit:
        sizes = f"{unpacked // 10**6:,} MB, and the limit for a zip of its size is {limit // 10**6:,} MB"
        raise InputError(Fault(f"It would unpack to {sizes}.", name))
    # Only with these two methods does Python stop unpacking at the size that a member declares.
    is_unusual = any(member.compress_type not in (ZIP_STORED, ZIP_DEFLATED) for member in members)
    is_encrypted = any(member.flag_bits & 1 for member in members)
    if is_unusual or is_encrypted:
        raise InputError(Fault("It is encrypted or packed in an unusual way. Unpack it, and give the folder.", name))
    for member, times in Counter(archive.namelist()).items():
        if times > 1:
            raise DamagedError(f"{name} holds {member} more than once.")
    return archive
