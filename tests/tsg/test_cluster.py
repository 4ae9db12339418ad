"""A real Dask scheduler and worker processes, on loopback."""

import os
import signal
import subprocess
import sys

import numpy as np
import pytest
from distributed import Client, LocalCluster

import tsg
from features.extractor import Extractor
from features.matrix import Counts
from tsg import learning, parallel
from tsg.sample_corpus import passages


@pytest.fixture
def client():
    """Each test has its own cluster, since a killed worker does not always come back."""
    options = {"threads_per_worker": 1, "host": "127.0.0.1", "dashboard_address": None}
    with LocalCluster(n_workers=2, **options) as cluster, Client(cluster) as client:
        yield client


@pytest.fixture
def address(client):
    return client.scheduler.address


@pytest.fixture
def kill(client):
    """Kill some of the workers."""
    pids = sorted(client.run(os.getpid).items())
    killed = set()

    def kill(count=1):
        for worker, pid in pids[:count]:
            os.kill(pid, signal.SIGKILL)
            killed.add(worker)

    yield kill
    assert killed


@pytest.fixture(scope="module")
def sentences():
    return [sentence for passage in passages()[:60] for sentence in passage.sentences]


def test_parsing_survives_a_killed_worker(address, kill, sentences, run, tmp_path):
    path = tmp_path / "sentences.txt"
    path.write_text("\n".join(sentences), encoding="utf-8")
    command = [sys.executable, "-m", "tsg.parse", path, "--beam", "--scheduler", address]
    with subprocess.Popen(command, stdout=subprocess.PIPE, encoding="utf-8") as process:
        lines = [process.stdout.readline()]
        kill()
        lines += process.stdout
    assert process.returncode == 0
    assert "".join(lines) == run("tsg.parse", path, "--beam").stdout


def test_features_survive_a_killed_worker(address, kill, sentences, toy_grammar, monkeypatch):
    def rows():
        yield from sentences[:150]
        kill()
        yield from sentences[150:300]

    # Rows are read a round at a time, so the second half is read when the first is done.
    monkeypatch.setattr("features.extractor.BATCH_SENTENCES", 25)
    monkeypatch.setattr(parallel, "_ROUND", 3)
    extractor = Extractor.create("l,RT,F", toy_grammar, cache=False)
    with tsg.workers(scheduler=address):
        counts = Counts(extractor, rows())
    local = Counts(extractor, sentences[:300])
    assert counts.names == local.names
    assert np.array_equal(counts.matrix().toarray(), local.matrix().toarray())


def test_chains_survive_the_loss_of_every_worker(client, address, kill, toy_trees, monkeypatch):
    def kill_halfway(path, forest, recipe, chains):
        if chains[0].sweeps_done == 100:
            kill(2)
            client.cluster.scale(3)  # a new worker, in case neither comes back

    recipe = tsg.Recipe(iterations=200, chains=3)
    monkeypatch.setattr(learning, "save_chains", kill_halfway)
    with tsg.workers(scheduler=address):
        grammar = tsg.learn(toy_trees, recipe, checkpoint="unwritten")
    assert grammar.digest == tsg.learn(toy_trees, recipe).digest
