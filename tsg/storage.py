"""The container of every stored model: a zip of NumPy arrays with a JSON header. No pickle.

Kernels check no bounds, so they must get just the arrays that were saved. The zip has a CRC of each
array, and the header's `checksum` covers those CRCs, the arrays' names and the rest of the header.
"""

import hashlib
import json
import math
import sys
import zipfile
from collections.abc import Iterable, Mapping
from pathlib import Path
from typing import Any

import numpy as np

from tsg.errors import InputError, naming_damage
from tsg.files import StrPath, replacing

Arrays = dict[str, np.ndarray]

_HEADER = "header"
_COMPRESSION_LEVEL = 5  # the usual 6 takes twice as long, for a grammar 2% smaller


def save(
    path: StrPath,
    kind: str,
    version: int,
    header: Mapping[str, Any],
    arrays: Mapping[str, np.ndarray],
    *,
    compress: bool = True,
) -> None:
    """Write a model of some `kind`, such as "grammar"; `header` holds its settings."""
    described = {"kind": kind, "version": version, **header}
    method = zipfile.ZIP_DEFLATED if compress else zipfile.ZIP_STORED
    with (
        replacing(path) as temporary,
        temporary.open("wb") as stream,
        zipfile.ZipFile(stream, "w", method, compresslevel=_COMPRESSION_LEVEL) as archive,
    ):
        for name, array in arrays.items():
            _write_array(archive, name, array)
        described["checksum"] = _checksum(archive, described)
        _write_array(archive, _HEADER, np.frombuffer(json.dumps(described).encode(), np.uint8))


def is_stored(path: StrPath) -> bool:
    """Whether a file begins as our containers do, whole or not."""
    if Path(path).is_fifo():  # a look would use up its first bytes
        return False
    with Path(path).open("rb") as stream:
        return stream.read(2) == b"PK"


def load(
    path: StrPath, kind: str, version: int, skip: tuple[str, ...] = ()
) -> tuple[dict[str, Any], Arrays]:
    """Read a model's header and arrays, but for those whose names begin with one of `skip`."""
    foreign = InputError(f"{path} is not a tsgkit {kind} file")
    if not is_stored(path):
        raise foreign
    with naming_damage(str(path)), zipfile.ZipFile(path) as archive:
        names = [name.removesuffix(".npy") for name in archive.namelist()]
        if _HEADER not in names:
            raise foreign
        header = json.loads(_read_array(archive, _HEADER).tobytes())
        if header["kind"] != kind:
            raise InputError(f"{path} is a {header['kind']} file, not a {kind} file")
        if header["version"] > version:
            raise InputError(
                f"{path} was written by a newer tsgkit ({kind} format {header['version']}; "
                f"this one reads up to {version}): upgrade tsgkit"
            )
        if header.pop("checksum", None) != _checksum(archive, header):
            raise ValueError("its contents are not those that were saved")
        wanted = (name for name in names if not name.startswith((_HEADER, *skip)))
        return header, {name: _read_array(archive, name) for name in wanted}


def _checksum(archive: zipfile.ZipFile, header: Mapping[str, Any]) -> str:
    members = [(each.filename, each.CRC, each.file_size) for each in archive.infolist()]
    arrays = sorted(member for member in members if member[0] != f"{_HEADER}.npy")
    return hashlib.sha256(json.dumps([header, arrays]).encode()).hexdigest()[:16]


def _write_array(archive: zipfile.ZipFile, name: str, array: np.ndarray) -> None:
    with archive.open(f"{name}.npy", "w", force_zip64=True) as member:
        np.save(member, array, allow_pickle=False)


def _read_array(archive: zipfile.ZipFile, name: str) -> np.ndarray:
    with archive.open(f"{name}.npy") as member:
        # NumPy believes the shape, and zipfile checks a CRC only on reaching the member's end.
        np.lib.format.read_magic(member)
        shape, _, dtype = np.lib.format.read_array_header_1_0(member)
        size = member.tell() + math.prod(shape) * dtype.itemsize
        if size != archive.getinfo(member.name).file_size:
            raise ValueError(f"{name} is not of the size that it claims")
        member.seek(0)
        return np.lib.format.read_array(member, allow_pickle=False)


def check_output(path: StrPath, kind: str) -> None:
    """Fail before the work and not after it, and write over nothing but a model of this kind."""
    target = Path(path)
    if target.is_dir():
        raise InputError(f"{path} is a folder; -o takes the name of a file")
    if target.is_file() and target.stat().st_size:
        try:
            load(path, kind, sys.maxsize, skip=("",))
        except InputError:
            raise InputError(f"{path} exists and is not a {kind}; name another with -o") from None
    target.parent.mkdir(parents=True, exist_ok=True)


def nest(prefix: str, arrays: Mapping[str, np.ndarray]) -> Arrays:
    """Name one part's arrays so that several parts can share a file."""
    return {f"{prefix}.{name}": array for name, array in arrays.items()}


def part(prefix: str, arrays: Mapping[str, np.ndarray]) -> Arrays:
    """Undo `nest`."""
    start = f"{prefix}."
    return {name[len(start) :]: array for name, array in arrays.items() if name.startswith(start)}


def pack_strings(strings: Iterable[str]) -> np.ndarray:
    """Any strings as one byte array."""
    return np.frombuffer(json.dumps(list(strings)).encode(), np.uint8)


def unpack_strings(packed: np.ndarray) -> list[str]:
    return json.loads(packed.tobytes())
