"""Indexing folders, with a model so simple that its answers are known."""

import os
import shutil
import signal
import sqlite3
import subprocess
import sys
import tempfile
from contextlib import closing, contextmanager
from pathlib import Path

import pytest

from tagger.materials import indexing, schema, store
from tagger.materials.indexing import forget, update
from tagger.materials.library import Library, Query
from tagger.spans import Prediction
from tagger.tagging import Tagger
from tsg import InputError


class FirstWord:
    """Gives each sentence's first word a label."""

    def __init__(self, label, languages=("en", "zh")):
        self.label, self.languages, self.seen = label, list(languages), 0

    def predict(self, windows, threshold):
        self.seen += len(windows)
        return [Prediction([(0, 1, self.label, 0.9)], {"A2": 1.0}) for _ in windows]

    def stored(self):
        return {"label": self.label}, {}


class Site:
    """A folder to put texts in, and their index."""

    def __init__(self, folder):
        self.folder, self.db = folder, folder / "index.db"

    def write(self, name, text):
        path = self.folder / name
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_bytes(text.encode() if isinstance(text, str) else text)
        return path

    def index(self, *names, model=None, **options):
        self.model, self.warnings = model or FirstWord("FIRST"), []
        paths, tagger = [self.folder / name for name in names], Tagger("toy", self.model)
        return dict(update(self.db, paths, tagger, warn=self.warnings.append, **options).files)

    def found(self, *items, text=""):
        hits = Library.open(self.db).search(Query(items, text=text, sentences=True, limit=99)).hits
        return sorted(hit.sentence.profile.sentence for hit in hits)


@pytest.fixture
def site():
    with tempfile.TemporaryDirectory() as folder:  # not tmp_path, which only its owner can enter
        Path(folder).chmod(0o755)
        site = Site(Path(folder).resolve())
        site.write("a/one.txt", "Owls hunt. Mice hide.")
        site.write("a/deep/two.txt", "Cats nap.")
        site.write("ab/three.txt", "Dogs bark.")
        yield site


@contextmanager
def bound_by_permissions():
    user = os.geteuid()
    os.seteuid(user or 65534)
    try:
        yield
    finally:
        os.seteuid(user)


def test_only_what_changed_is_tagged(site):
    assert site.index("a", "ab") == {"new": 3}
    [before] = Library.open(site.db).search(Query(text="owls")).hits
    (site.folder / "ab/three.txt").touch()
    assert (site.index(), site.model.seen) == ({"unchanged": 3}, 0)

    old = (site.folder / "a/one.txt").stat()
    os.utime(site.write("a/one.txt", "Owls hoot. Mice hide."), ns=(0, old.st_mtime_ns))
    shutil.rmtree(site.folder / "a/deep")
    site.write("a/four.txt", "Bees hum.")
    assert site.index() == {"changed": 1, "deleted": 1, "new": 1, "unchanged": 1}
    assert site.model.seen == 3
    assert site.found("FIRST") == ["Bees hum.", "Dogs bark.", "Mice hide.", "Owls hoot."]
    assert site.found(text="hunt") == site.found(text="cats") == []
    assert Library.open(site.db).document(before.source.id).text == "Owls hoot. Mice hide."


def test_one_folder_never_drops_anothers_documents(site):
    site.write("a/.private/five.txt", "Moles dig.")
    for name in "ab", "a/.private", "a/deep", "a", "a/one.txt", "ab/../a":
        assert "deleted" not in site.index(name)
    assert len(site.found()) == 5
    shutil.rmtree(site.folder / "a/deep")
    assert site.index("ab") == {"unchanged": 1}
    assert site.index() == {"deleted": 1, "unchanged": 3}


def test_another_model_tags_everything_even_what_is_out_of_reach(site):
    site.index("a", "ab")
    shutil.rmtree(site.folder / "ab")
    assert site.index("a", model=FirstWord("OTHER")) == {"tagged again": 3}
    assert "another model" in site.warnings[-1]
    assert (len(site.found("OTHER")), site.found("FIRST")) == (4, [])
    assert site.index("a", model=FirstWord("OTHER")) == {"unchanged": 2}


@pytest.mark.parametrize(("name", "mount_point"), [("a", False), ("a", True), ("a/deep", True)])
def test_an_unmounted_folder_keeps_its_documents(site, name, mount_point):
    site.index("a")
    (site.folder / name).rename(site.folder / "away")
    if mount_point:
        (site.folder / name).mkdir()
    for names in (), ("a",):
        assert site.index(*names)["passed over"] == 1
        assert "kept until --forget" in site.warnings[0]
    assert len(site.found()) == 3
    (site.folder / "away").rename(site.folder / name)
    assert site.index() == {"unchanged": 2}


def test_an_emptied_folder_or_a_deleted_file_does_not(site):
    site.index("ab", "a/one.txt")
    (site.folder / "ab/three.txt").unlink()
    (site.folder / "a/one.txt").unlink()
    assert (site.index(), site.found()) == ({"deleted": 2}, [])
    assert (site.index(), site.warnings) == ({}, [])


def test_what_cannot_be_opened_keeps_its_documents(site):
    site.index("a")
    site.folder.chmod(0o777)
    site.db.chmod(0o666)
    (site.folder / "a/deep").chmod(0)
    (site.folder / "a/one.txt").chmod(0)
    with bound_by_permissions():
        assert site.index("a") == {"passed over": 2}
    assert all("Permission denied" in warning for warning in site.warnings)
    assert len(site.found()) == 3


def test_forgetting(site):
    site.index("a", "ab")
    assert forget(site.db, [site.folder / "a"]) == 2
    assert (site.index(), site.found()) == ({"unchanged": 1}, ["Dogs bark."])
    with pytest.raises(InputError, match="has nothing from"):
        forget(site.db, [site.folder / "a"])


@pytest.mark.parametrize("how", ["forgotten", "deleted"])
def test_the_name_of_a_folder_that_is_taken_out_cannot_be_read_from_the_file(site, how):
    private = site.write("a/Zebedee/marks.txt", "He failed.").parent
    site.index("a")
    if how == "forgotten":
        forget(site.db, [private])
    else:
        shutil.rmtree(private)
        site.index()
    assert b"Zebedee" not in site.db.read_bytes()


@pytest.mark.parametrize("how", ["forgotten", "deleted", "changed"])
def test_text_that_is_taken_out_cannot_be_read_from_the_file(site, how):
    private = site.write("a/marks.txt", "Zebedee failed. " * 2000)
    site.index("a")
    assert b"ebedee" in site.db.read_bytes()
    if how == "forgotten":
        forget(site.db, [private])
    elif how == "deleted":
        private.unlink()
        site.index()
    else:
        private.write_text("All passed.")
        site.index()
    assert b"ebedee" not in site.db.read_bytes()
    assert site.found(text="owls") == ["Owls hunt."]


def test_odd_files_are_passed_over(site):
    for name in "a/.git/x.txt", "a/~$lesson.docx", "a/photo.png", "a/bad.jsonl":
        site.write(name, "Not this.")
    site.write("a/empty.txt", " \n")
    site.write(os.fsdecode(b"a/caf\xe9.txt"), "Not this.")
    os.mkfifo(site.folder / "a/pipe.txt")
    (site.folder / "a/deep/loop").symlink_to(site.folder)
    (site.folder / "a/linked").symlink_to(site.folder / "ab")
    (site.folder / "a/dangling").symlink_to(site.folder / "nowhere")
    assert site.index("a") == {"new": 4, "passed over": 3}
    assert site.found() == ["Cats nap.", "Dogs bark.", "Mice hide.", "Owls hunt."]
    for cause in "bad.jsonl, line 1", "empty.txt has no text", "not UTF-8", "dangling":
        assert cause in "".join(site.warnings)


def test_an_encoding_mends_the_odd_file_and_garbles_no_other(site):
    site.write("c/new.txt", "Café shut.")
    site.write("c/old.txt", "她很好。".encode("gbk"))
    assert site.index("c") == {"new": 1, "passed over": 1}
    assert site.index("c", encoding="latin-1") == {"new": 1, "unchanged": 1}
    assert site.index("c", encoding="gbk") == {"changed": 1, "unchanged": 1}
    assert site.index("c") == {"unchanged": 2}
    assert site.found() == ["Café shut.", "她很好。"]


def test_a_language_that_the_model_lacks_is_still_found_by_its_words(site):
    site.write("c/both.txt", "她很好。\nShe is well.")
    site.index("c", model=FirstWord("FIRST", ["en"]))
    assert (site.found("FIRST"), site.found(text="很好")) == (["She is well."], ["她很好。"])
    assert "knows no Chinese" in site.warnings[0]


@pytest.mark.parametrize(("name", "cause"), [("typo", "No such file"), ("c", "ends in .txt")])
def test_a_wrong_path_makes_no_index(site, name, cause):
    site.write("c/photo.png", "")
    with pytest.raises(InputError, match=cause):
        site.index("c/photo.png", name)
    assert not site.db.exists()


def test_a_shell_pattern_may_name_files_of_other_kinds(site):
    site.write("photo.png", "")
    assert site.index("a", "photo.png") == {"new": 2}


def run_sql(path, script):
    with closing(sqlite3.connect(path)) as database:
        database.executescript(script)


@pytest.mark.parametrize(
    ("spoil", "cause"),
    [
        (lambda db: db.write_text("My lesson plans. " * 20), "not a tsgkit index"),
        (lambda db: db.write_text("x"), "not a tsgkit index"),
        (lambda db: db.unlink() or run_sql(db, "CREATE TABLE files (x)"), "not a tsgkit index"),
        (lambda db: run_sql(db, "PRAGMA user_version = 99"), "newer tsgkit"),
        (lambda db: db.write_bytes(db.read_bytes()[:9000]), "truncated or damaged"),
    ],
)
def test_other_files_are_refused_and_left_alone(site, spoil, cause):
    site.index("a")
    spoil(site.db)
    before = site.db.read_bytes()
    for attempt in site.found, lambda: site.index("ab"), lambda: forget(site.db, [site.folder]):
        with pytest.raises(InputError, match=cause):
            attempt()
    assert site.db.read_bytes() == before


def test_a_read_only_copy_can_be_searched(site):
    site.index("a")
    expected = site.found("FIRST")
    site.db = Path(shutil.copy(site.db, site.folder / "ab/what? #100%.db"))
    site.db.chmod(0o444)
    site.db.parent.chmod(0o555)
    with bound_by_permissions():
        assert site.found("FIRST") == expected
        with pytest.raises(InputError, match="readonly"):
            site.index("a")


def stalling_indexer(folder):
    """Waits for a line in each transaction. In the last, half of its pages are in the file."""
    put_file, transaction = store.put_file, schema.transaction

    def spilling(database):
        database.execute("PRAGMA cache_spill = ON")
        return transaction(database)

    def put_and_wait(database, record, documents):
        put_file(database, record, documents)
        if record.path.endswith("three.txt"):
            database.execute("PRAGMA cache_size = 1")
            put_file(database, record, documents * 300)
        print(flush=True)
        input()

    store.put_file, schema.transaction, indexing._SENTENCES_IN_A_COMMIT = put_and_wait, spilling, 1
    Site(folder).index("a", "ab")


def test_search_works_during_a_run_and_after_a_kill(site):
    command = [sys.executable, __file__, site.folder]
    with subprocess.Popen(command, stdin=subprocess.PIPE, stdout=subprocess.PIPE) as indexer:
        try:
            for committed in [], ["Cats nap."]:
                assert indexer.stdout.readline()
                assert site.found() == committed
                os.write(indexer.stdin.fileno(), b"\n")
            assert indexer.stdout.readline()
        finally:
            indexer.kill()
    assert indexer.returncode == -signal.SIGKILL
    half_written = site.db.read_bytes()
    assert site.found() == ["Cats nap.", "Mice hide.", "Owls hunt."]
    assert site.db.read_bytes() != half_written
    with closing(sqlite3.connect(site.db)) as database:
        assert database.execute("PRAGMA integrity_check").fetchall() == [("ok",)]
    assert site.index() == {"unchanged": 2, "new": 1}
    assert site.found(text="dogs") == ["Dogs bark."]


if __name__ == "__main__":
    stalling_indexer(Path(sys.argv[1]))
