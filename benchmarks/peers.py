"""Adapters that run other people's programs on our workloads and return their CPU seconds.

Each takes the path of a peer that the user has built, and workloads as lists of lines:
trees one a line, fragments as dptsg's `PROB FRAGMENT`, and tokenised sentences. Linux only.
"""

import math
import os
import pty
import random
import re
import resource
import struct
import subprocess
import time
from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import IO, Any, NamedTuple

from tsg.errors import InputError
from tsg.files import read_lines
from tsg.tree import Tree

ALPHA = 10
STOP = 0.9
SWANSON_MAX_NODES = 255  # it keeps offsets within a tree in one byte
SWANSON_NUMBERS_PER_RULE = 16  # it is as fast with any from 4 to 60
_UNUSED_WORD = "_(unused)_"  # no token holds a round bracket

Rule = tuple[str, tuple[str, ...]]


class Parses(NamedTuple):
    seconds: float
    scores: list[float]  # natural-log Viterbi scores; -inf where there is no parse


def workload(corpora: Path, name: str) -> list[str]:
    """The lines of a file in the corpora's speed folder."""
    return list(read_lines(corpora / "speed" / name))


def dptsg_sweeps(folder: Path, trees: Sequence[str], sweeps: int) -> list[float]:
    """Seconds for each sweep of dptsg from a flat start, with the paper's settings."""
    folder = folder.resolve()
    environment = {**os.environ, "DPTSG": str(folder), "PERL5LIB": str(folder)}
    with _scratch() as scratch:
        corpus = _write(scratch / "corpus", map(_with_unary_root, trees))
        lexicon, pcfg, run = scratch / "lexicon", scratch / "pcfg", scratch / "run"
        run.mkdir()
        words = ["-lexicon", lexicon, "-thresh", 2]
        scripts = folder / "scripts"
        _run(["perl", scripts / "build_lex.pl"], corpus, lexicon, environment)
        _run(["perl", scripts / "rule_probs.pl", *words], corpus, pcfg, environment)
        command = ["perl", folder / "tsg.pl", *words, "-corpus", corpus, "-pcfg", pcfg]
        command += ["-rundir", run, "-alpha", ALPHA, "-stop", STOP, "-iters", sweeps, "-dump", 0]

        # Its log has whole seconds of wall time, so read its CPU clock at the same two points.
        seconds = []
        with _running(command, environment) as (process_id, output):
            for line in output:
                if "TIMESTAMP" in line:
                    start = _cpu_seconds_of(process_id)
                elif "passed sanity check" in line:
                    seconds.append(_cpu_seconds_of(process_id) - start)
                    if len(seconds) == sweeps:
                        break
        return seconds


def _with_unary_root(line: str) -> str:
    tree = Tree.from_string(line)
    return line if len(tree.children) == 1 else str(Tree("TOP", (Tree("X", tree.children),)))


def swanson_sweeps(executable: Path, trees: Sequence[str], sweeps: int) -> list[float]:
    """Seconds for each sweep of Swanson's sampler from a flat start, by its own CPU clock.

    Trees too large for it are left out, and the times scaled up by their share of the nodes.
    """
    nodes = [list(Tree.from_string(line).subtrees()) for line in trees]
    fitting = [tree for tree in nodes if len(tree) <= SWANSON_MAX_NODES]
    scale = sum(map(len, nodes)) / sum(map(len, fitting))
    seconds = []
    with _scratch() as scratch:
        packed = scratch / "packed"
        packed.write_bytes(b"".join(_swanson_pack(fitting)))
        # It always runs 20,000 sweeps, so stop it when we have enough.
        with _running([executable.resolve(), packed, scratch / "out"]) as (_, output):
            for line in output:
                if took := re.match(r"Iteration \d+ took (\S+) seconds", line):
                    seconds.append(scale * float(took[1]))
                    if len(seconds) == sweeps:
                        break
    return seconds


def _swanson_pack(trees: list[list[Tree]]) -> Iterator[bytes]:
    """Its input, from trees as pre-order nodes: the PCFG, hyperparameters, then the trees."""
    counts = Counter(_rule(node) for nodes in trees for node in nodes)
    totals = Counter(node.label for nodes in trees for node in nodes)
    # A rule's hash is its number, so consecutive numbers, as its own packer gives, fill one block
    # of its hash table and make a sweep six times slower. We scatter them among unused numbers.
    numbers = range(SWANSON_NUMBERS_PER_RULE * len(counts))
    rule_ids = dict(zip(counts, random.Random(0).sample(numbers, len(counts)), strict=True))
    label_ids = {label: number for number, label in enumerate(totals)}
    probabilities, roots = [0.0] * len(numbers), [0] * len(numbers)
    for rule, number in rule_ids.items():
        probabilities[number], roots[number] = counts[rule] / totals[rule[0]], label_ids[rule[0]]
    yield struct.pack(f">Q{len(numbers)}d{len(numbers)}Q", len(numbers), *probabilities, *roots)
    yield struct.pack(">Q", len(totals))
    yield struct.pack(">d", 1 - STOP) * len(totals) + struct.pack(">d", ALPHA) * len(totals)
    yield struct.pack(">Q", len(trees))
    for nodes in trees:
        yield struct.pack(">Q", len(nodes))
        for node, (parent, sibling) in zip(nodes, _distances(nodes), strict=True):
            # In a flat start the root of the fragment above a node is its parent.
            fields = rule_ids[_rule(node)], node.is_preterminal, parent, parent, sibling
            yield struct.pack(">Q?QQQ", *fields)
        yield b"\1" * len(nodes)


def _rule(node: Tree) -> Rule:
    symbols = (f"_{child}_" if isinstance(child, str) else child.label for child in node.children)
    return node.label, tuple(symbols)


def _distances(nodes: list[Tree]) -> list[list[int]]:
    """For each pre-order node, how far back its parent is and how far on its next sibling."""
    sizes = [1] * len(nodes)
    distances = [[0, 0] for _ in nodes]
    for index, node in reversed(list(enumerate(nodes))):
        for remaining in reversed(range(0 if node.is_preterminal else len(node.children))):
            child = index + sizes[index]
            distances[child] = [child - index, sizes[child] if remaining else 0]
            sizes[index] += sizes[child]
    return distances


def llncky_parses(executable: Path, fragments: Sequence[str], sentences: Sequence[str]) -> Parses:
    """Parse with llncky; the time of loading the grammar is taken off."""
    rules = sorted(_flat_rules(fragments).items(), key=lambda item: item[0][0] != "TOP")
    lines = [f"{weight} {label} --> {' '.join(frontier)}" for (label, frontier), weight in rules]
    with _scratch() as scratch:
        grammar, output = _write(scratch / "grammar", lines), scratch / "parses"
        program = [executable.resolve(), "-m", 0]
        loading = _run([*program, _write(scratch / "nothing", []), grammar])
        seconds = _run([*program, _write(scratch / "text", sentences), grammar], stdout=output)
        scores = [float(line.split("\t")[0]) for line in read_lines(output)]
    return Parses(seconds - loading, scores)


def _flat_rules(fragments: Sequence[str]) -> dict[Rule, float]:
    """Each fragment as root -> frontier, keeping the best of equal ones.

    Peers want each root's rules to sum to one, so the rest goes to a word that never occurs.
    """
    rules: dict[Rule, float] = {}
    for line in fragments:
        probability, text = line.split(maxsplit=1)
        fragment = Tree.from_string(text)
        rule = fragment.label, tuple(fragment.leaves())
        rules[rule] = max(rules.get(rule, 0.0), float(probability))
    totals: dict[str, float] = defaultdict(float)
    for (label, _), probability_of_rule in rules.items():
        totals[label] += probability_of_rule
    return rules | {
        (label, (_UNUSED_WORD,)): 1 - total for label, total in totals.items() if total < 1
    }


def nltk_parses(fragments: Sequence[str], sentences: Sequence[str]) -> Parses:
    """Parse with NLTK's ViterbiParser, which takes minutes on all but short sentences."""
    import nltk

    def symbol(name: str) -> Any:
        return name[1:-1] if name[0] == name[-1] == "_" else nltk.Nonterminal(name)

    productions = [
        nltk.ProbabilisticProduction(symbol(label), list(map(symbol, frontier)), prob=probability)
        for (label, frontier), probability in _flat_rules(fragments).items()
    ]
    grammar = nltk.PCFG(symbol("TOP"), productions, calculate_leftcorners=False)
    parser = nltk.ViterbiParser(grammar, max_time=None)
    start = time.process_time()
    trees = [parser.parse_one(sentence.split()) for sentence in sentences]
    seconds = time.process_time() - start
    return Parses(seconds, [math.log(tree.prob()) if tree else -math.inf for tree in trees])


def lmplz_seconds(executable: Path, sentences: Sequence[str], arpa: Path | None = None) -> float:
    """Seconds, over all its threads, for lmplz to estimate a trigram model and write it as ARPA."""
    with _scratch() as scratch:
        command = [executable.resolve(), "--order", 3, "--memory", "1G", "--temp_prefix", scratch]
        return _run(command, _write(scratch / "text", sentences), arpa or scratch / "arpa")


@contextmanager
def _scratch() -> Iterator[Path]:
    with TemporaryDirectory() as folder:
        yield Path(folder)


def _write(path: Path, lines: Iterable[str]) -> Path:
    path.write_text("".join(f"{line}\n" for line in lines), encoding="utf-8")
    return path


def _run(
    command: Sequence[object],
    stdin: Path = Path(os.devnull),
    stdout: Path = Path(os.devnull),
    environment: dict[str, str] | None = None,
) -> float:
    """Run a program to its end and return its CPU seconds."""
    before = resource.getrusage(resource.RUSAGE_CHILDREN)
    with stdin.open("rb") as source, stdout.open("wb") as target:
        finished = subprocess.run(
            list(map(str, command)),
            stdin=source,
            stdout=target,
            stderr=subprocess.PIPE,
            env=environment,
        )
    if finished.returncode:
        raise InputError(f"{command[0]} failed: {finished.stderr.decode(errors='replace')[-300:]}")
    after = resource.getrusage(resource.RUSAGE_CHILDREN)
    return after.ru_utime + after.ru_stime - before.ru_utime - before.ru_stime


@contextmanager
def _running(
    command: Sequence[object], environment: dict[str, str] | None = None
) -> Iterator[tuple[int, IO[str]]]:
    """Start a program, give its process id and its output, and stop it afterwards."""
    reader, writer = pty.openpty()  # on a terminal, programs print each line at once
    process = subprocess.Popen(
        list(map(str, command)), stdout=writer, stderr=writer, env=environment
    )
    os.close(writer)
    with os.fdopen(reader, errors="replace") as output:
        try:
            yield process.pid, output
        except OSError:  # how a terminal reports that the program has gone
            raise InputError(f"{command[0]} ended early, with status {process.wait()}") from None
        finally:
            process.kill()
            process.wait()


def _cpu_seconds_of(process_id: int) -> float:
    fields = Path(f"/proc/{process_id}/stat").read_text().rpartition(")")[2].split()
    return (int(fields[11]) + int(fields[12])) / os.sysconf("SC_CLK_TCK")
