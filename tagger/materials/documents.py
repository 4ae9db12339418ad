"""Reading a file of any kind that we know as plain texts with titles."""

import codecs
import re
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from functools import cache
from pathlib import Path
from typing import NamedTuple

from tsg import sample_corpus
from tsg.errors import InputError
from tsg.files import bundled, json_object, read_lines

MAX_CHARACTERS = 16_000_000  # of text in one file: five times War and Peace
MAX_TITLE_CHARACTERS = 120
TEXT_FIELDS = ("text", "sentence", "content", "body", "pages", "paragraphs", "sentences")

_COMPRESSED = (".gz", ".xz", ".bz2")
_HTML_HEAD_BYTES = 4096
_AS_BROWSERS_READ = {"iso8859-1": "cp1252", "ascii": "cp1252", "gb2312": "gb18030"}
_AS_BROWSERS_READ["utf-16"] = "utf-8"  # a page that was saved again, and kept its old declaration
_NOT_TEXT = re.compile("[\0\ud800-\udfff]")  # which JSON and PDF can spell


class Text(NamedTuple):
    title: str
    text: str
    line: int | None = None  # in a file of several documents


def is_readable(path: Path) -> bool:
    return _suffix(path) in _READERS


def read_texts(path: Path, encoding: str = "utf-8") -> list[Text]:
    """A file's documents. One that has no title of its own takes the file's name."""
    reader = _sample if path in sample_files() else _READERS[_suffix(path)]
    texts, size = [], 0
    for title, text, line in reader(path, encoding):
        _check_size(path, size := size + len(text))
        title = " ".join(title.split()) or _uncompressed(path).stem + f", line {line}" * bool(line)
        title, text = (_NOT_TEXT.sub("\ufffd", each) for each in (title, text))
        texts.append(Text(title[:MAX_TITLE_CHARACTERS], text, line))
    return texts


@cache
def sample_files() -> list[Path]:
    return [bundled(f"sample/{level}.txt").resolve() for level in sample_corpus.LEVELS]


def _uncompressed(path: Path) -> Path:
    return Path(path.stem) if path.suffix in _COMPRESSED else path


def _suffix(path: Path) -> str:
    return _uncompressed(path).suffix.lower()


def _check_size(path: Path, characters: int) -> None:
    if characters > MAX_CHARACTERS:
        raise InputError(f"{path}: over {MAX_CHARACTERS:,} characters; split it")


def _decoded(path: Path, encoding: str) -> str:
    lines, size = [], 0
    for line in read_lines(path, encoding):
        _check_size(path, size := size + len(line) + 1)
        lines.append(line)
    return "\n".join(lines)


def _sample(path: Path, encoding: str) -> Iterator[Text]:
    for title, level, sentences in sample_corpus.passages():
        if level == path.stem:
            yield Text(title, "\n".join(sentences))


def _plain(path: Path, encoding: str) -> Iterator[Text]:
    yield Text("", _decoded(path, encoding))


def _json_lines(path: Path, encoding: str) -> Iterator[Text]:
    for number, line in enumerate(read_lines(path, encoding), 1):
        if not line.strip():
            continue
        place = f"{path}, line {number}"
        fields = {key.lower(): value for key, value in json_object(line.strip(), place).items()}
        text = next((fields[name] for name in TEXT_FIELDS if name in fields), 0)
        if isinstance(text, list) and all(isinstance(part, str) for part in text):
            text = "\n\n".join(text)
        if not isinstance(text, str | None):
            raise InputError(f'{place}: expected an object such as {{"text": "..."}}')
        yield Text(str(fields.get("title") or ""), text or "", number)


def _markdown(path: Path, encoding: str) -> Iterator[Text]:
    from tagger.materials.markup import markdown_prose

    with _parsing(path):
        yield Text(*markdown_prose(_decoded(path, encoding)))


def _html(path: Path, encoding: str) -> Iterator[Text]:
    from bs4.dammit import EncodingDetector

    from tagger.materials.markup import html_prose

    with path.open("rb") as stream:
        start = stream.read(_HTML_HEAD_BYTES)
    _, marked = EncodingDetector.strip_byte_order_mark(start)
    declared = EncodingDetector.find_declared_encoding(start, is_html=True)
    with suppress(LookupError):
        encoding = codecs.lookup(marked or declared or encoding).name
    with _parsing(path):
        yield Text(*html_prose(_decoded(path, _AS_BROWSERS_READ.get(encoding, encoding))))


def _word(path: Path, encoding: str) -> Iterator[Text]:
    from tagger.materials.markup import word_prose

    with _parsing(path):
        yield Text(*word_prose(path))


def _pdf(path: Path, encoding: str) -> Iterator[Text]:
    from tagger.materials.pdf import pdf_prose

    yield Text("", pdf_prose(path))


@contextmanager
def _parsing(path: Path) -> Iterator[None]:
    """These libraries have no one kind of error for a broken file."""
    try:
        yield
    except (InputError, ImportError):
        raise
    except Exception as error:
        raise InputError(f"{path}: cannot be read ({error!s:.200})") from None


_READERS: dict[str, Callable[[Path, str], Iterator[Text]]] = {
    ".txt": _plain,
    ".md": _markdown,
    ".markdown": _markdown,
    ".jsonl": _json_lines,
    ".ndjson": _json_lines,
    ".html": _html,
    ".htm": _html,
    ".docx": _word,
    ".pdf": _pdf,
}
SUFFIXES = tuple(_READERS)
