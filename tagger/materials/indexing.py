"""Bringing an index up to date with files and folders."""

import hashlib
import os
import sqlite3
from collections import Counter
from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass, field
from itertools import tee
from pathlib import Path

from tagger.languages import LANGUAGES
from tagger.materials import ledger, schema, store
from tagger.materials.documents import SUFFIXES, Text, read_texts
from tagger.materials.folders import Survey, is_covered, is_under
from tagger.materials.ledger import FileRecord
from tagger.materials.store import Tagged
from tagger.profile import Profile
from tagger.tagging import Tagger
from tagger.text import Sentence, sentences
from tsg.cli import note, progress
from tsg.errors import InputError
from tsg.files import StrPath

_SENTENCES_IN_A_COMMIT = 1000  # or more, because a file is never half in the index

_Split = tuple[FileRecord, list[tuple[Text, list[Sentence]]]]
_Done = tuple[FileRecord, list[Tagged]]


@dataclass
class Report:
    files: Counter[str] = field(default_factory=Counter)  # by what became of them
    other_files: list[Path] = field(default_factory=list)  # of kinds that are not read
    failed: list[Path] = field(default_factory=list)  # named paths that could not be read at all


def update(
    index: StrPath,
    paths: Sequence[StrPath] = (),
    tagger: Tagger | None = None,
    encoding: str = "utf-8",
    warn: Callable[[str], None] = note,
) -> Report:
    """Add what is new or changed under `paths`, and drop what was deleted there.

    With no paths, look at all that the index has been given.
    """
    survey = _survey(Path(index), _resolved(paths))
    tagger = tagger or Tagger.load()
    with schema.writing(Path(index)) as database:
        return _Update(database, survey, tagger, encoding, warn).run()


def forget(index: StrPath, paths: Sequence[StrPath]) -> int:
    """Take the files under `paths` out of the index, and count them."""
    with schema.reading(Path(index)) as database:
        named, files = ledger.named_paths(database), list(map(Path, ledger.file_records(database)))
    roots = _resolved(paths)
    for root in roots:
        if not any(each.is_relative_to(root) for each in (*named, *files)):
            raise InputError(f"{index} has nothing from {root}")
    gone = [file for file in files if is_under(file, roots)]
    with schema.writing(Path(index)) as database, schema.transaction(database):
        ledger.unname(database, (path for path in named if is_under(path, roots)))
        for file in gone:
            store.drop_file(database, str(file))
        store.erase_traces(database)
    return len(gone)


def _resolved(paths: Sequence[StrPath]) -> list[Path]:
    if isinstance(paths, str | os.PathLike):
        raise InputError(f"expected a list of paths, not {paths!r:.60} alone")
    if "" in paths:
        raise InputError("a path is empty")
    return [Path(os.path.realpath(path)) for path in paths]


def _survey(index: Path, paths: list[Path]) -> Survey:
    """Look before anything is written, so that a mistyped path changes nothing."""
    named, files, identities = {}, set(), {}
    if schema.exists(index):
        with schema.reading(index) as database:
            named, identities = ledger.named_paths(database), ledger.identities(database)
            files = set(map(Path, ledger.file_records(database)))
    in_use = ledger.folders_above(files)
    roots = {path: named.get(path, path not in files) for path in paths} or named
    survey = Survey(roots, {path: each for path, each in identities.items() if path in in_use})
    unknown = [path for path in paths if not (path in named or path in files or path in in_use)]
    for path in unknown:
        if path in survey.out_of_reach:
            raise InputError(f"{path}: {survey.out_of_reach[path]}")
    if paths and unknown == paths and not survey.files:
        raise InputError(f"nothing to index at {paths[0]}: no name ends in {', '.join(SUFFIXES)}")
    return survey


class _Update:
    def __init__(
        self,
        database: sqlite3.Connection,
        survey: Survey,
        tagger: Tagger,
        encoding: str,
        warn: Callable[[str], None],
    ) -> None:
        self.database, self.survey, self.tagger = database, survey, tagger
        self.model, self.encoding, self.warn = tagger.digest, encoding, warn
        self.known = ledger.file_records(database)
        self.touched: dict[str, str] = {}  # the new stamps of files whose bytes are the same
        self.report = Report(other_files=survey.other_files)

    def run(self) -> Report:
        self._note_paths()
        self._drop_deleted()
        if any(record.model != self.model for record in self.known.values()):
            self.warn("The index was made with another model; tagging its texts again.")
        self._write(self._tagged(self._to_tag()))
        with schema.transaction(self.database):
            ledger.restamp(self.database, self.touched)
            if self.report.files["changed"] or self.report.files["deleted"]:
                store.erase_traces(self.database)
        return self.report

    def _note_paths(self) -> None:
        with schema.transaction(self.database):
            ledger.put_identities(self.database, self.survey.identities)
            named = ledger.named_paths(self.database) | self.survey.roots
            ledger.name(self.database, named)
            inside = [path for path in named if is_covered(path, named, strictly=True)]
            deleted = [path for path in named if not named[path] and self.survey.is_deleted(path)]
            ledger.unname(self.database, inside + deleted)
        for path, reason in self.survey.out_of_reach.items():
            self._pass_over(path, f"{path}: {reason}")
        for path in sorted(named.keys() - inside):
            if not is_under(path, self.survey.roots) and not os.path.exists(path):  # noqa: PTH110
                self.warn(f"{path} is not there; if it is gone for good, --forget it")

    def _drop_deleted(self) -> None:
        for path in [path for path in self.known if self.survey.is_deleted(Path(path))]:
            with schema.transaction(self.database):
                store.drop_file(self.database, path)
            del self.known[path]
            self.report.files["deleted"] += 1

    def _to_tag(self) -> Iterator[_Split]:
        """New and changed files, and from their stored text, those tagged by another model."""
        for path in self.survey.files:
            try:
                changed = self._read_if_changed(path)
            except InputError as error:
                self._pass_over(path, str(error))
            except OSError as error:
                self._pass_over(path, f"{path}: {error.strerror or error}")
            else:
                if changed:
                    self.report.files["changed" if self.known.pop(str(path), None) else "new"] += 1
                    yield self._split(*changed)
                elif self.known[str(path)].model == self.model:
                    self.report.files["unchanged"] += 1
        for record in self.known.values():
            if record.model != self.model:
                self.report.files["tagged again"] += 1
                texts = store.stored_texts(self.database, record.path)
                yield self._split(record._replace(model=self.model), texts)

    def _read_if_changed(self, path: Path) -> tuple[FileRecord, list[Text]] | None:
        old, status = self.known.get(str(path)), path.stat()
        stamp = f"{status.st_size}:{status.st_mtime_ns}:{status.st_ctime_ns}"
        # An encoding that is named for a folder's odd files must not garble its UTF-8 ones.
        if old and "utf-8" not in (old.encoding, self.encoding) and old.encoding != self.encoding:
            old = None
        if old and old.stamp == stamp:
            return None
        with path.open("rb") as stream:
            digest = hashlib.file_digest(stream, "sha256").hexdigest()
        if old and old.digest == digest:
            self.touched[old.path] = stamp
            return None
        record = FileRecord(str(path), stamp, digest, self.encoding, self.model)
        return record, read_texts(path, self.encoding)

    def _split(self, record: FileRecord, texts: list[Text]) -> _Split:
        split = [(text, found) for text in texts if (found := list(sentences(text.text)))]
        if not split:
            scanned = "; a scan needs OCR first" * record.path.lower().endswith(".pdf")
            self.warn(f"{record.path} has no text{scanned}")
        languages = {sentence.language for _, found in split for sentence in found}
        for language in languages.difference(self.tagger.model.languages):
            name = LANGUAGES[language]
            self.warn(f"{record.path}: this model knows no {name}, which gets no items or levels")
        return record, split

    def _tagged(self, files: Iterable[_Split]) -> Iterator[_Done]:
        """All files' sentences go to the tagger as one stream, so that small files share cores."""
        ahead, behind = tee(files)
        languages = self.tagger.model.languages
        stream = (each for _, split in ahead for _, found in split for each in found)
        taggable = (each for each in stream if each.language in languages)
        profiles = iter(progress(self.tagger.profiles(taggable), "sentences"))

        def profile(sentence: Sentence) -> Profile:
            text, language, start = sentence
            untagged = Profile(text, language, [], [], {}, start)
            return next(profiles) if language in languages else untagged

        for record, split in behind:
            yield record, [Tagged(text, [profile(each) for each in found]) for text, found in split]
        next(profiles, None)  # lets the workers finish

    def _write(self, files: Iterable[_Done]) -> None:
        held: list[_Done] = []
        count = 0
        for record, documents in files:
            held.append((record, documents))
            count += sum(len(document.profiles) for document in documents)
            if count >= _SENTENCES_IN_A_COMMIT:
                self._commit(held)
                held, count = [], 0
        self._commit(held)

    def _commit(self, files: list[_Done]) -> None:
        with schema.transaction(self.database):
            for record, documents in files:
                store.put_file(self.database, record, documents)

    def _pass_over(self, path: Path, message: str) -> None:
        kept = ledger.has_files_under(self.database, path)
        self.warn(f"passed over {message}" + "; what was indexed is kept until --forget" * kept)
        self.report.files["passed over"] += 1
        if path in self.survey.roots:
            self.report.failed.append(path)
