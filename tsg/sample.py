"""Learn a tree substitution grammar from bracketed trees, by Gibbs sampling.

With no TREEBANK it learns from the bundled sample corpus; "-" is standard input.
"""

import gc
import sys
from argparse import Namespace
from dataclasses import fields
from pathlib import Path
from typing import TYPE_CHECKING

from tsg.cli import Arguments, Options, command, note, positive
from tsg.collector import collector_paused
from tsg.files import bundled, read_lines
from tsg.recipe import Recipe
from tsg.sample_corpus import TREES

if TYPE_CHECKING:
    from tsg.grammar import Grammar


def _options() -> Options:
    options = Options("tsg.sample", __doc__)
    options.add_treebanks()
    add = options.add_argument
    add("-o", "--output", default="grammar.tsg", metavar="GRAMMAR", help="default: grammar.tsg")
    add(
        "--recipe",
        choices=("default", "paper"),
        default="default",
        help="paper: alpha 10, stop 0.9, one chain, trees as they are; other options change it",
    )
    for name, kind, value, purpose in (
        ("iterations", positive, "N", "sweeps over the treebank"),
        ("alpha", float, "A", "the Dirichlet process's concentration"),
        ("stop", float, "S", "the prior chance that a fragment stops growing"),
        ("chains", positive, "N", "independent chains to average"),
        ("splits", int, "N", "times that labels are split into subcategories"),
        ("min-count", float, "C", "the least mean count of a fragment that is kept"),
        ("start", str, "flat|spinal", "the first state"),
        ("seed", int, "N", "the same seed gives the same grammar"),
    ):
        default = getattr(Recipe, name.replace("-", "_"))
        default = "0 to 3, by the treebank's size" if default is None else default
        add(f"--{name}", type=kind, metavar=value, help=f"{purpose} (default: {default})")
    add("--resume", action="store_true", help="go on from GRAMMAR.checkpoint")
    add("--head-rules", metavar="FILE", help="for labels other than the Penn Treebank's")
    add(
        "--text",
        nargs="+",
        default=[],
        metavar="FILE",
        help="raw sentences, one a line, whose word classes help to tag unknown words",
    )
    options.add_workers()
    return options


def _recipe(args: Namespace) -> Recipe:
    given = {field.name: getattr(args, field.name, None) for field in fields(Recipe)}
    changes = {name: value for name, value in given.items() if value is not None}
    return Recipe.paper(**changes) if args.recipe == "paper" else Recipe(**changes)


def _report(grammar: "Grammar") -> None:
    traces = grammar.settings["log_likelihoods"]
    print("sweep  log-likelihood" + (" of each chain" if len(traces) > 1 else ""))
    for row in sorted({0, *range(len(traces[0]) - 1, 0, -max(1, len(traces[0]) // 10))}):
        values = "".join(f"{trace[row][1]:16,.0f}" for trace in traces)
        print(f"{traces[0][row][0]:5.0f}{values}")
    print("\n   uses  top fragments of two or more rules")
    for uses, fragment in grammar.top_fragments(15):
        print(f"{uses:7.0f}  {fragment}")


@command
def main(argv: Arguments) -> None:
    args = _options().parse_args(argv)
    recipe = _recipe(args)

    from tsg.heads import HeadRules
    from tsg.learning import learn
    from tsg.parallel import workers
    from tsg.storage import check_output
    from tsg.tokens import tokenize
    from tsg.treebank import read_treebank
    from tsg.wordclasses import learn_word_classes

    check_output(args.output, "grammar")
    head_rules = HeadRules.load(args.head_rules)
    documents = read_treebank(
        args.treebanks or bundled(TREES),
        encoding=args.encoding,
        skip_bad=args.skip_bad,
        notify=note,
    )
    with collector_paused():
        trees = [tree for document in documents for tree in document.trees]
        gc.freeze()  # the trees stay to the end, so the collector need never search them
    raw = (tokenize(line) for path in args.text for line in read_lines(path, args.encoding))
    checkpoint = Path(f"{args.output}.checkpoint")
    resume = args.resume and checkpoint.exists()
    if args.resume and not resume:
        note(f"there is no {checkpoint} to resume from, so this run starts afresh")
    # A chain's thread needs the interpreter between sweeps, and should not wait 5 ms for it.
    sys.setswitchinterval(0.0003)
    with workers(args.jobs, args.scheduler):
        grammar = learn(
            trees,
            recipe,
            head_rules=head_rules,
            word_classes=learn_word_classes(raw) if args.text else None,
            checkpoint=checkpoint,
            resume=resume,
        )
    grammar.save(args.output)
    checkpoint.unlink(missing_ok=True)
    _report(grammar)
    print(f"\nWrote {args.output}: {len(grammar.tsg):,} fragments from {len(trees):,} trees.")


if __name__ == "__main__":
    main()
