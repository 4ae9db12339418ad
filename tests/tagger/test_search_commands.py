"""tagger.index and tagger.search, with the bundled model."""

import json
import os
from pathlib import Path

import numpy as np
import pytest

from tagger import Tagger
from tagger.materials import locations
from tagger.materials.library import Library, Query
from tsg import storage
from tsg.sample_corpus import passages

INDEX, SEARCH = "tagger.index", "tagger.search"


@pytest.fixture(autouse=True)
def own_index(tmp_path, monkeypatch):
    monkeypatch.setenv("TSGKIT_INDEX", str(tmp_path / "data" / "own.db"))
    monkeypatch.chdir(tmp_path)
    (tmp_path / "texts").mkdir()
    (tmp_path / "texts" / "ferry.md").write_text(
        "# Ferry\n\nThey were dancing on the \x1b[2Jferry."
    )
    return tmp_path / "data" / "own.db"


def test_with_no_arguments_both_use_the_sample_corpus(call, own_index):
    assert f"Documents: {len(passages())}." in call(INDEX).stdout
    found = call(SEARCH, "--item", "past progressive", "--level", "A1-B2")
    assert "[[was " in found.stdout
    assert "in the sample corpus" in found.stderr
    assert "Indexing" not in found.stderr
    assert not own_index.exists()


def test_once_a_folder_is_indexed_it_is_what_is_searched(call, run, tmp_path, monkeypatch):
    assert "1 new" in call(INDEX, "texts").stdout
    monkeypatch.chdir(tmp_path / "data")
    assert "1 unchanged" in call(INDEX).stdout
    shown = call(SEARCH, "--item", "past progressive", "--text", "they", "--sentences").stdout
    assert "[[They]] [[were dancing]] on the  [2Jferry." in shown
    assert "Past progressive (TA.PASTPRG.AFF)" in call(SEARCH, "--list").stdout

    timed = {**os.environ, "PYTHONPROFILEIMPORTTIME": "1"}
    done = run("tagger.search", "--item", "TA.PASTPRG.AFF", "--json", env=timed)
    [hit] = json.loads(done.stdout)["hits"]
    assert (hit["path"], hit["title"]) == (str(tmp_path / "texts" / "ferry.md"), "Ferry")
    assert hit["sentences"][0]["items"][0]["text"] == "were dancing"
    assert "numba" not in done.stderr
    assert "numpy" not in done.stderr


def test_mistakes(call):
    def error(*arguments):
        done = call(*arguments, check=False)
        assert done.returncode == 1
        return done.stderr

    call(INDEX, "texts")
    assert "did you mean\n  Past progressive" in error(SEARCH, "--item", "past progresive")
    assert "takes no --item" in call(SEARCH, "--list", "--item", "passive", check=False).stderr
    assert "there is no index at" in error(SEARCH, "--db", "typo.db")
    assert "is not a file" in error(INDEX, "texts", "--db", "texts")
    Path("texts").rename("moved")
    assert "passed over" in error(INDEX)
    assert "Documents: 0." in call(INDEX, "--forget", "texts").stdout


@pytest.mark.parametrize("db", [(), ("--db", "named.db")])
def test_an_index_that_was_emptied_does_not_get_the_sample_corpus(call, db):
    call(INDEX, "texts", *db)
    call(INDEX, "--forget", "texts", *db)
    assert "Documents: 0." in call(INDEX, *db).stdout


def test_two_jobs_and_a_named_model_give_what_that_tagger_gives(call, tmp_path):
    tagger = Tagger.load()
    tagger.threshold = 0.9
    tagger.save("strict.tagger")
    for n, passage in enumerate(passages()[:9]):
        (tmp_path / "texts" / f"{n}.txt").write_text(" ".join(passage.sentences))
    call(INDEX, "texts", "--db", "named.db", "--model", "strict.tagger", "--jobs", "2")
    library = Library.open("named.db")
    documents = [library.document(hit.source.id) for hit in library.search(Query()).hits]
    assert len(documents) == 10
    for document in documents:
        expected = [(each.sentence, each.start, each.gis) for each in tagger.tag(document.text)]
        profiles = (each.profile for each in document.sentences)
        assert [(each.sentence, each.start, each.gis) for each in profiles] == expected


def test_the_samples_index_is_not_kept_for_another_model(monkeypatch, tmp_path):
    monkeypatch.setattr(locations, "sample_files", lambda: [tmp_path / "texts" / "ferry.md"])
    monkeypatch.setattr(locations, "bundled", lambda name: tmp_path / "model")

    def index_with(*weights):
        storage.save(tmp_path / "model", "tagger", 1, {}, {"weights": np.array(weights)})
        return locations.sample_index()

    assert index_with(1, 2) == index_with(1, 2) != index_with(1, 3)


@pytest.mark.parametrize("cache", ["off", "texts/ferry.md/cache"])
def test_the_sample_needs_no_cache_folder(monkeypatch, tmp_path, cache):
    monkeypatch.setenv("TSGKIT_CACHE", cache)
    monkeypatch.setattr(locations, "sample_files", lambda: [tmp_path / "texts" / "ferry.md"])
    assert Library.open().size() == (1, 2)
    assert [path.name for path in tmp_path.iterdir()] == ["texts"]
