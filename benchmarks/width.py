"""How time and memory grow with the input, for each command and each public call.

The text is raw Wikipedia and the trees are CRAFT's and IcePaHC's, repeated if need be. Nothing
was tuned on them. The tagger's labels are the bundled tagger's, of that text.
Times are CPU seconds; a command's include starting Python.
"""

import json
from argparse import Namespace
from collections.abc import Callable, Iterator
from functools import cache
from itertools import chain, cycle, islice
from pathlib import Path
from statistics import median
from tempfile import TemporaryDirectory

import tsg
from benchmarks.corpora import benchmark_options, print_table, raw_wikipedia, treebank, trees_of
from benchmarks.timing import cpu_seconds, describe_machine, run_command
from classify import Judge
from features import FragmentVectorizer
from tagger import Tagger
from tsg.cli import Arguments, command, positive
from tsg.sentences import split_sentences

LENGTHS = (10, 20, 40, 70, 100, 150, 200)
LEAST_TO_CLASSIFY = 1000


def raw_sentences(corpora: Path) -> Iterator[str]:
    for line in chain.from_iterable(raw_wikipedia(corpora)):
        yield from (line[start:end] for start, end in split_sentences(line))


def _is_wanted(title: str, args: Namespace) -> bool:
    return not args.only or title in args.only


def commands(args: Namespace) -> None:
    text = cache(lambda: list(islice(raw_sentences(args.corpora), max(args.sizes))))
    craft = cache(lambda: trees_of(treebank(args.corpora, "craft")))
    icelandic = cache(lambda: trees_of(treebank(args.corpora, "icepahc")))

    @cache
    def tagged() -> list[str]:
        return [json.dumps(each.to_record()) for each in Tagger.load().tag("\n\n".join(text()))]

    with TemporaryDirectory() as folder:
        given, output = Path(folder, "input.txt"), Path(folder, "output")

        def measure(size: int, source: Callable[[], list], module: str, *options: object) -> str:
            if module == "classify.run" and size < LEAST_TO_CLASSIFY:
                return "too few"
            given.write_text("\n".join(map(str, islice(cycle(source()), size))), encoding="utf-8")
            output.unlink(missing_ok=True)
            usage = run_command(module, *options, given)
            return f"{usage.cpu:.1f} s, {usage.megabytes:,.0f} MB"

        runs = {
            "tsg.parse": (text, "tsg.parse"),
            "tsg.parse --beam": (text, "tsg.parse", "--beam"),
            "tsg.eval --beam": (craft, "tsg.eval", "--beam"),
            "tsg.sample --iterations 20": (
                icelandic,
                "tsg.sample",
                "--iterations=20",
                "-o",
                output,
            ),
            "features.extract --beam": (text, "features.extract", "--beam", "-o", output),
            "classify.run --beam": (text, "classify.run", "--beam", "--text"),
            "classify.judge --beam": (text, "classify.judge", "--beam"),
            "tagger.tag": (text, "tagger.tag"),
            "tagger.index": (text, "tagger.index", "--db", output),
            "tagger.eval": (tagged, "tagger.eval"),
            "tagger.train": (tagged, "tagger.train", "-o", output),
        }
        rows = (
            [f"`{title}`", *(measure(size, *run) for size in args.sizes)]
            for title, run in runs.items()
            if _is_wanted(title, args)
        )
        print_table(["Command", *(f"{size:,}" for size in args.sizes)], rows)


def calls(args: Namespace) -> None:
    warm_up, *sentences = islice(raw_sentences(args.corpora), max(args.sizes) + 1)
    exact, beam, judge = tsg.Parser(), tsg.Parser(beam=True), Judge(beam=True)
    tagger = Tagger.load()
    vectorizer = FragmentVectorizer(beam=True, cache=False).fit(sentences[-200:])
    timed: dict[str, Callable[[list[str]], object]] = {
        "tsg.tokenize": lambda texts: list(map(tsg.tokenize, texts)),
        "Parser.parse": lambda texts: [exact.parse(text).tree for text in texts],
        "Parser.kbest, 20": lambda texts: [len(exact.kbest(text, 20)) for text in texts],
        "Parser.parse_many, beam": lambda texts: [each.tree for each in beam.parse_many(texts)],
        "FragmentVectorizer.transform, beam": vectorizer.transform,
        "Judge.sentences, beam": lambda texts: list(judge.sentences(texts)),
        "Tagger.tag": lambda texts: tagger.tag("\n\n".join(texts)),
    }

    def milliseconds_each(call: Callable[[list[str]], object], size: int) -> str:
        call([warm_up])
        return f"{1000 * cpu_seconds(lambda: call(sentences[-size:])) / size:.2f} ms"

    rows = (
        [f"`{title}`", *(milliseconds_each(call, size) for size in args.sizes)]
        for title, call in timed.items()
        if _is_wanted(title, args)
    )
    print_table(["Call, per sentence", *(f"{size:,}" for size in args.sizes)], rows)


def lengths(args: Namespace) -> None:
    """Running text is cut to each length, since few sentences are as long as the longest."""
    from matplotlib.figure import Figure

    words = (word for text in raw_sentences(args.corpora) for word in tsg.tokenize(text))
    texts = {length: [list(islice(words, length)) for _ in range(7)] for length in LENGTHS}
    figure = Figure(figsize=(6, 3.6), layout="constrained")
    axes = figure.subplots()
    rows = []
    for title, parser in (("exact", tsg.Parser()), ("--beam", tsg.Parser(beam=True))):
        times = [
            1000 * median(cpu_seconds(lambda p=parser, t=t: p.parse(t)) for t in texts[length])
            for length in LENGTHS
        ]
        axes.loglog(LENGTHS, times, marker="o", label=title)
        rows.append([title, *times])
    print_table(["Milliseconds at tokens", *map(str, LENGTHS)], rows)
    axes.set(xlabel="tokens", ylabel="milliseconds a sentence")
    axes.set_xticks(LENGTHS, map(str, LENGTHS))
    axes.set_xticks([], minor=True)
    axes.grid(alpha=0.3)
    axes.legend()
    figure.savefig(args.plot, dpi=110)


@command
def main(argv: Arguments) -> None:
    parts = {part.__name__: part for part in (commands, calls, lengths)}
    options = benchmark_options("benchmarks.width", __doc__)
    options.add_argument("part", choices=parts)
    options.add_argument("--sizes", type=positive, nargs="+", default=[1, 1000, 10_000, 100_000])
    options.add_argument(
        "--only", nargs="+", metavar="ROW", help="the titles of the rows to measure"
    )
    options.add_argument("--plot", type=Path, default="parse-time.png", help="for `lengths`")
    args = options.parse_args(argv)
    print(describe_machine(), end="\n\n")
    parts[args.part](args)


if __name__ == "__main__":
    main()
