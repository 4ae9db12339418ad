"""Reading users' text, and writing files so that a failure leaves the earlier one whole."""

import lzma
import os
import sys
import zlib
from collections.abc import Iterator
from contextlib import contextmanager, nullcontext
from importlib import resources
from pathlib import Path
from typing import IO

from tsg.errors import InputError

StrPath = str | os.PathLike[str]

MAX_LINE_CHARACTERS = 50_000_000


def bundled(name: str) -> Path:
    """The path of a file that ships with the package."""
    return Path(str(resources.files("tsg.data") / name))


def source_name(path: StrPath | None) -> str:
    """What to call an input in a message."""
    return "standard input" if path in (None, "-") else str(path)


def read_lines(
    path: StrPath | None,
    encoding: str = "utf-8",
    *,
    keep_ends: bool = False,
    verbatim: bool = False,
    content: bytes | None = None,
) -> Iterator[str]:
    """Stream the lines of a plain or compressed file, or of stdin for None or "-".

    `verbatim` lines keep their ends, and the first its byte order mark.
    """
    import io

    from xopen import xopen

    name = source_name(path)
    source = nullcontext(sys.stdin.buffer) if path is None or path == "-" else None
    if content is not None:  # a member of an archive, which `path` only names
        source = nullcontext(io.BytesIO(content))
    number = 0
    try:
        with source or xopen(path or "", "rb", threads=0) as raw:
            # Bad bytes become lone surrogates, so that the error can name their line.
            text = io.TextIOWrapper(raw, encoding, errors="surrogateescape", newline="")
            while line := text.readline(MAX_LINE_CHARACTERS + 1):
                number += 1
                if len(line) > MAX_LINE_CHARACTERS:
                    raise InputError(
                        f"{name}, line {number}: longer than {MAX_LINE_CHARACTERS:,} characters"
                    )
                line.encode()
                if "\0" in line:
                    raise UnicodeError
                if number == 1 and not verbatim:
                    line = line.removeprefix("\ufeff")
                yield line if keep_ends or verbatim else line.rstrip("\r\n")
    except UnicodeError:
        raise InputError(
            f"{name}, line {max(number, 1)}: not {encoding} text; "
            "name its encoding with --encoding, such as cp1252 or utf-16"
        ) from None
    except (EOFError, lzma.LZMAError, zlib.error) as error:
        raise InputError(f"{name}: the compressed file is cut short or damaged ({error})") from None


@contextmanager
def replacing(path: StrPath) -> Iterator[Path]:
    """Give a temporary path to write to, which takes the place of `path` on success."""
    target = Path(path)
    if target.exists() and not target.is_file():  # /dev/stdout or a pipe cannot be renamed over
        yield target
        return
    target = target.resolve()
    target.parent.mkdir(parents=True, exist_ok=True)
    temporary = target.with_name(f".{os.getpid()}.{target.name}")
    try:
        yield temporary
        with temporary.open("rb+") as written:
            os.fsync(written.fileno())
        temporary.replace(target)
    finally:
        temporary.unlink(missing_ok=True)


@contextmanager
def writing_text(path: StrPath) -> Iterator[IO[str]]:
    """Open a UTF-8 file for safe replacement, compressed if its name says so."""
    from xopen import xopen

    with replacing(path) as temporary, xopen(temporary, "wt", threads=0, newline="\n") as stream:
        yield stream
