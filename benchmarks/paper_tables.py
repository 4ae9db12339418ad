"""Tables 2 and 3 of Post (2011) on public corpora, beside the paper's figures.

The large setting is wiki-trigram, with the bundled grammar. The small one uses a treebank alone:
MASC by default, or your own files for the paper's four roles (WSJ sections 2-21, 0, 24 and 22).
"""

from argparse import Namespace
from functools import partial

import tsg
from benchmarks.corpora import benchmark_options, print_table, treebank_splits, trees_of
from classify.corpus import Corpus, distinct_sentences, flatten
from classify.experiment import Result, compare
from classify.labelled import load_task
from classify.metrics import ACCURACY
from classify.negatives import build_task
from classify.trigram_negatives import SHORTCUTS, trigram_negatives
from tsg.cli import Arguments, command
from tsg.treebank import Document

# The paper's accuracy on the Treebank and on BLLIP.
TABLE_2 = {
    "l": (50.0, 46.4),
    "S3": (50.0, 50.1),
    "SP": (49.5, 50.0),
    "ST": (49.5, 49.7),
    "SC": (50.0, 50.0),
    "l,S3": (61.0, 64.3),
    "l,SP": (75.6, 70.4),
    "l,ST": (82.4, 76.2),
    "l,SC": (76.3, 69.1),
    "l,R2": (62.4, 70.6),
    "l,R3": (61.3, 70.7),
    "l,RP": (60.4, 85.0),
    "l,RT": (99.4, 89.3),
    "l,CJlocal": (89.1, 92.5),
    "l,CJ": (88.6, 93.0),
    "l,RT,F": (100.0, 89.9),
}
# Its model sizes.
TABLE_3 = {
    "l,R3": ("18K", "122K"),
    "l,RP": ("15K", "11K"),
    "l,RT": ("14K", "60K"),
    "l,CJlocal": ("24K", "607K"),
    "l,CJ": ("58K", "959K"),
    "l,RT,F": ("14K", "60K"),
}
SHORTCUT_FEATURES = ["l", "l,ST", "l,RT,F"]


def treebank_roles(args: Namespace) -> list[list[Document]]:
    """Documents for the grammar and language model, and for the classifier's three splits."""
    if args.sections:
        return [list(tsg.read_treebank(source)) for source in args.sections]
    splits = treebank_splits(args.corpora, "masc")
    return [splits["train"], splits["dev"], splits["test"][::2], splits["test"][1::2]]


def small_setting(args: Namespace) -> list[Result]:
    """Also prints what leaving the shortcuts open does."""
    roles = treebank_roles(args)
    grammar = tsg.learn(trees_of(roles[0]), tsg.Recipe.paper())
    # Each role's documents become one, so that repeats are dropped across all the roles.
    _, *classified = distinct_sentences(
        [tree.leaves() for tree in trees_of(role)] for role in roles
    )
    background = distinct_sentences([tree.leaves() for tree in each.trees] for each in roles[0])
    corpus = Corpus(background, *classified)
    print(f"Small setting: {len(flatten(background)):,} sentences for the models")

    rows = []
    for leave_open in (SHORTCUTS, SHORTCUTS[:1], SHORTCUTS[1:], ()):
        task = build_task(corpus, partial(trigram_negatives, leave_open=leave_open))
        comparison = compare(task, SHORTCUT_FEATURES, grammar=grammar, beam=args.beam)
        scores = (each.test.score(ACCURACY) for each in (*comparison.results, comparison.control))
        sizes = " / ".join(f"{len(part):,}" for part in task.splits[0])
        rows.append([" and ".join(leave_open) or "neither", sizes, *scores])
    print_table(["Left open", "Rows", *SHORTCUT_FEATURES, "Bag of words"], rows)
    return compare(task, list(TABLE_2), grammar=grammar, beam=args.beam).results


def large_setting(args: Namespace) -> list[Result]:
    task = load_task(args.corpora / "wiki-trigram")
    return compare(task, list(TABLE_2), beam=args.beam).results


@command
def main(argv: Arguments) -> None:
    settings = {"small": small_setting, "large": large_setting}
    options = benchmark_options("benchmarks.paper_tables", __doc__)
    options.add_argument("--only", choices=settings, help="run one setting")
    options.add_argument(
        "--sections",
        nargs=4,
        metavar=("MODELS", "TRAIN", "DEV", "TEST"),
        help="the small setting's trees, each a folder or a quoted glob",
    )
    options.add_beam()
    options.add_workers()
    args = options.parse_args(argv)

    header: list[str] = ["Features"]
    accuracies, sizes = ({name: [name] for name in table} for table in (TABLE_2, TABLE_3))
    for column, (name, setting) in enumerate(settings.items()):
        if args.only not in (None, name):
            continue
        header += [f"Ours, {name}", f"Paper, {('Treebank', 'BLLIP')[column]}"]
        with tsg.workers(args.jobs, args.scheduler):
            results = setting(args)
        for result in results:
            features = result.features
            scores = (result.test.score(ACCURACY), TABLE_2[features][column])
            accuracies[features] += [f"{score:.1f}" for score in scores]
            if features in sizes:
                sizes[features] += [
                    f"{len(result.columns) / 1000:,.0f}K",
                    TABLE_3[features][column],
                ]
    for title, table in (("Table 2: test accuracy", accuracies), ("Table 3: model size", sizes)):
        print(f"\n{title}\n")
        print_table(header, table.values())


if __name__ == "__main__":
    main()
