"""What an index remembers of paths, folders and files, to tell what has changed since."""

import os
import sqlite3
from collections.abc import Iterable, Mapping
from pathlib import Path
from typing import NamedTuple


class FileRecord(NamedTuple):
    path: str
    stamp: str  # size and times: while these stay, the file is not opened
    digest: str  # of its bytes
    encoding: str
    model: str  # the digest of the tagger


def file_records(database: sqlite3.Connection) -> dict[str, FileRecord]:
    return {row[0]: FileRecord(*row) for row in database.execute("SELECT * FROM files")}


def restamp(database: sqlite3.Connection, stamps: Mapping[str, str]) -> None:
    rows = [(stamp, path) for path, stamp in stamps.items()]
    database.executemany("UPDATE files SET stamp = ? WHERE path = ?", rows)


def has_files_under(database: sqlite3.Connection, path: Path) -> bool:
    name = os.fsencode(path).decode(errors="replace")
    query = "SELECT 1 FROM files WHERE path = ? OR path > ? AND path < ?"
    bounds = (name, name + os.sep, name + chr(ord(os.sep) + 1))
    return database.execute(query, bounds).fetchone() is not None


def named_paths(database: sqlite3.Connection) -> dict[Path, bool]:
    """The paths that the index was given, and whether each is a folder."""
    rows = database.execute("SELECT * FROM named ORDER BY path")
    return {Path(path): bool(is_folder) for path, is_folder in rows}


def name(database: sqlite3.Connection, paths: Mapping[Path, bool]) -> None:
    rows = [(str(path), is_folder) for path, is_folder in paths.items()]
    database.executemany("REPLACE INTO named VALUES (?, ?)", rows)


def unname(database: sqlite3.Connection, paths: Iterable[Path]) -> None:
    database.executemany("DELETE FROM named WHERE path = ?", [(str(path),) for path in paths])


def identities(database: sqlite3.Connection) -> dict[Path, str]:
    return {Path(path): identity for path, identity in database.execute("SELECT * FROM folders")}


def put_identities(database: sqlite3.Connection, folders: Mapping[Path, str]) -> None:
    rows = [(str(path), identity) for path, identity in folders.items()]
    database.executemany("REPLACE INTO folders VALUES (?, ?)", rows)


def drop_unused_identities(database: sqlite3.Connection) -> None:
    """A folder with no indexed file needs none, and its name may be as private as its texts."""
    unused = identities(database).keys() - folders_above(map(Path, file_records(database)))
    database.executemany("DELETE FROM folders WHERE path = ?", [(str(path),) for path in unused])


def folders_above(files: Iterable[Path]) -> set[Path]:
    return {folder for file in files for folder in file.parents}
