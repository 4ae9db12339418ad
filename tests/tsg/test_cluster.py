"""A real Dask scheduler and worker processes, on loopback."""

import os
import signal
import subprocess
import sys

import pytest
from distributed import Client, LocalCluster

import tsg
from tsg.sample_corpus import passages


@pytest.fixture
def cluster():
    options = {"threads_per_worker": 1, "host": "127.0.0.1", "dashboard_address": None}
    with LocalCluster(n_workers=2, **options) as cluster:
        yield cluster


def test_parsing_survives_a_killed_worker(cluster, run, tmp_path):
    sentences = [sentence for passage in passages()[:60] for sentence in passage.sentences]
    path = tmp_path / "sentences.txt"
    path.write_text("\n".join(sentences), encoding="utf-8")
    with Client(cluster) as client:
        victim = min(client.run(os.getpid).values())

    command = [sys.executable, "-m", "tsg.parse", path, "--scheduler", cluster.scheduler_address]
    with subprocess.Popen(command, stdout=subprocess.PIPE, encoding="utf-8") as process:
        lines = [process.stdout.readline()]
        os.kill(victim, signal.SIGKILL)
        lines += process.stdout
    assert process.returncode == 0
    assert "".join(lines) == run("tsg.parse", path).stdout


def test_chains_on_a_cluster_give_the_local_grammar(cluster, toy_trees):
    recipe = tsg.Recipe(iterations=150, chains=3)
    with tsg.workers(scheduler=cluster.scheduler_address):
        grammar = tsg.learn(toy_trees, recipe)
    assert grammar.digest == tsg.learn(toy_trees, recipe).digest
