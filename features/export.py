"""Feature matrices in files that other languages read: svmlight and NumPy's `.npz`."""

from collections.abc import Iterable, Sequence
from itertools import pairwise
from pathlib import Path
from typing import IO

import numpy as np
from scipy.sparse import csr_matrix

from tsg.errors import InputError
from tsg.files import StrPath, read_lines, replacing, writing_text


def write_svmlight(stream: IO[str], blocks: Iterable[csr_matrix], labels: Iterable[str]) -> None:
    """Write one line a row, with columns numbered from 1."""
    remaining = iter(labels)
    for block in blocks:
        block.sort_indices()
        cells = list(map("{}:{:.9g}".format, (block.indices + 1).tolist(), block.data.tolist()))
        for start, end in pairwise(block.indptr.tolist()):
            stream.write(" ".join([next(remaining), *cells[start:end]]) + "\n")


def write_npz(path: StrPath, matrix: csr_matrix, labels: Sequence[str] | None = None) -> None:
    """Write what `scipy.sparse.load_npz` reads, with an array `labels` if there are any."""
    arrays = {name: getattr(matrix, name) for name in ("data", "indices", "indptr", "shape")}
    if labels is not None:
        arrays["labels"] = np.array(labels, float)
    with replacing(path) as temporary, temporary.open("wb") as stream:
        np.savez_compressed(stream, format=b"csr", **arrays)


def names_path(matrix_path: StrPath) -> Path:
    """Where a matrix's column names go."""
    return Path(f"{matrix_path}.names")


def write_names(path: StrPath, names: Iterable[str]) -> None:
    with writing_text(path) as stream:
        stream.writelines(f"{name}\n" for name in names)


def read_names(path: StrPath, prefixes: tuple[str, ...]) -> list[str]:
    """Read column names, which must all belong to the sets with these prefixes."""
    names: dict[str, None] = {}
    for number, name in enumerate(read_lines(path), 1):
        if name in names or not name.startswith(prefixes):
            fault = "comes twice" if name in names else "is not a column of the sets in --features"
            raise InputError(f"{path}, line {number}: {name!r:.60} {fault}")
        names[name] = None
    if not names:
        raise InputError(f"{path} holds no column names")
    return list(names)
