from concurrent.futures import ThreadPoolExecutor

import pytest

from features.cache import ParseCache


def fetch(cache, sentences, signature="parser"):
    """Fetch stand-in parses, check them, and give the sentences that had to be computed."""
    computed = []

    def compute(batch):
        computed.extend(batch)
        return [" ".join(tokens) * 50 for tokens in batch]

    parses = cache.fetch(
        signature, sentences, compute=compute, dump=str.encode, restore=lambda _, b: b.decode()
    )
    assert parses == [" ".join(tokens) * 50 for tokens in sentences]
    return computed


def test_a_later_run_computes_only_what_is_new(tmp_path):
    assert fetch(ParseCache(tmp_path), [["a", "b"], ["a", "b"], []]) == [["a", "b"], []]
    assert fetch(ParseCache(tmp_path), [["ab"], ["a", "b"], []]) == [["ab"]]
    assert fetch(ParseCache(tmp_path), [["ab"]], "another parser") == [["ab"]]


def test_the_oldest_parses_make_room(tmp_path):
    cache = ParseCache(tmp_path, max_bytes=100_000)
    batches = [[[f"{batch}.{number}"] for number in range(50)] for batch in range(40)]
    for batch in batches:
        fetch(cache, batch)
    assert sum(path.stat().st_size for path in tmp_path.iterdir()) < 150_000
    assert fetch(cache, batches[-1]) == []
    assert fetch(cache, batches[0]) == batches[0]


def test_concurrent_runs_lose_nothing(tmp_path):
    batches = [
        [[str(number)] for number in range(first, first + 30)] for first in range(0, 400, 20)
    ]
    with ThreadPoolExecutor(4) as pool:
        list(pool.map(lambda batch: fetch(ParseCache(tmp_path), batch), batches))
    assert not any(fetch(ParseCache(tmp_path), batch) for batch in batches)


def test_a_damaged_or_unwritable_cache_only_costs_time(tmp_path):
    fetch(ParseCache(tmp_path), [["a"]])
    (database,) = tmp_path.iterdir()
    database.write_bytes(b"not a database" * 500)
    assert fetch(ParseCache(tmp_path), [["a"]]) == [["a"]]
    assert fetch(ParseCache(database / "under a file"), [["a"]]) == [["a"]]


@pytest.mark.parametrize(("setting", "files"), [("elsewhere", 1), ("off", 0)])
def test_the_environment_moves_it_or_turns_it_off(setting, files, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    monkeypatch.setenv("TSGKIT_CACHE", setting)
    fetch(ParseCache.default(), [["a"]])
    assert len(list(tmp_path.glob("*/*"))) == files
