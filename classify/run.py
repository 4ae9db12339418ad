"""Train classifiers of sentences or documents, choose C on dev, and score test once.

With --data the labels are yours. With --text or --treebank, or with none of them on the bundled
sample corpus, the task is to tell real sentences from made-up bad ones.

  python -m classify.run --features l,RT,F --features l,R2 --text book.txt -o results
"""

from __future__ import annotations

import argparse
import json
from functools import partial
from pathlib import Path
from tempfile import TemporaryFile
from typing import TYPE_CHECKING

from features import registry
from tsg import cli

if TYPE_CHECKING:
    from classify.negatives import Source
    from classify.task import Task
    from tsg.grammar import Grammar

DEFAULT_FEATURES = "l,RT,F"


def _parse_options(argv: cli.Arguments) -> argparse.Namespace:
    options = cli.Options("classify.run", __doc__)
    options.epilog = registry.describe()
    add = options.add_argument
    add(
        "--features",
        action="append",
        metavar="SETS",
        help=f"sets with commas between; repeat it to compare (default: {DEFAULT_FEATURES})",
    )
    add = options.add_mutually_exclusive_group().add_argument
    add("--data", metavar="PATH", help="a folder of train, dev and test tables, or one to split")
    add("--text", nargs="+", metavar="FILE", help="real text; blank lines separate documents")
    add("--treebank", nargs="+", metavar="PATH", help="real text as trees; a file is a document")
    add = options.add_argument
    add("-o", "--output", metavar="DIR", help="save the classifiers and report.html here")
    add("--json", action="store_true", help="print the results as JSON")
    add("--lm", metavar="M", help="for S2 and S3: an ARPA or kenlm model, or text to estimate from")
    add("--svm", action="store_true", help="train an SVM, not a maximum entropy model")
    add("--refit", action="store_true", help="train the chosen C again on train and dev together")
    add("--seed", type=_seed, default=0, metavar="N", help="of splits and negatives (default: 0)")
    options.add_grammar()
    options.add_tokenized()
    options.add_beam()
    options.add_encoding()
    options.add_workers()

    add = options.add_argument_group(
        "with --data (columns go by name, or by number from 1)"
    ).add_argument
    table_options = [
        add("--text-column", metavar="COLUMN", help="(default: sentence or text)"),
        add("--label-column", metavar="COLUMN", help="(default: label)"),
        add("--group-column", metavar="COLUMN", help="rows of one group stay in one split"),
        add("--split-column", metavar="COLUMN", help="says train, dev or test for each row"),
        add("--folds", type=cli.positive, metavar="N", help="cross-validate over one table"),
        add(
            "--labels",
            choices=["classes", "ratings"],
            help="(default: ratings if they are three or more numbers)",
        ),
        add("--positive", metavar="LABEL", help="which of two classes scores high"),
        add(
            "--rows",
            choices=["sentences", "documents"],
            help="(default: documents if most rows hold several sentences)",
        ),
    ]
    add = options.add_argument_group("without --data").add_argument
    text_options = [
        add(
            "--negatives",
            choices=["trigram", "errors", "both"],
            help="trigram samples (default), real sentences with an English error each, or both",
        ),
        add(
            "--leave-open",
            action="append",
            choices=["length", "vocabulary"],
            default=[],
            help="let negatives differ from real sentences in this, as in the paper; repeatable",
        ),
        add("--skip-bad", action="store_true", help="count a treebank's broken trees and go on"),
    ]

    args = options.parse_args(argv)
    for option in table_options if args.data is None else text_options:
        if getattr(args, option.dest):
            fault = "needs" if args.data is None else "does not go with"
            options.error(f"{option.option_strings[0]} {fault} --data")
    return args


def _seed(text: str) -> int:
    if not text.isdecimal():
        raise argparse.ArgumentTypeError(f"{text!r} is not a whole number of at least 0")
    return int(text)


@cli.command
def main(argv: cli.Arguments = None) -> None:
    args = _parse_options(argv)
    features = args.features or [DEFAULT_FEATURES]
    needs = registry.needs_of(member for choice in features for member in registry.resolve(choice))
    if args.output:  # fail now, not after the training
        Path(args.output).mkdir(parents=True, exist_ok=True)
        TemporaryFile(dir=args.output).close()

    from classify import summary
    from classify.experiment import compare
    from features.ngram_files import load_language_model
    from tsg.grammar import Grammar
    from tsg.parallel import workers

    grammar = Grammar.load(args.grammar) if args.grammar or needs & needs.GRAMMAR else None
    model = None
    if args.lm and needs.LANGUAGE_MODEL in needs:
        model = load_language_model(args.lm, tokenized=args.tokenized, encoding=args.encoding)
    elif args.lm:
        cli.note("--lm is not used: only the sets S2 and S3 read it")
    with workers(args.jobs, args.scheduler):
        task = _built_task(args, grammar) if args.data is None else _labelled_task(args)
        comparison = compare(
            task,
            features,
            grammar=grammar,
            language_model=model,
            beam=args.beam,
            svm=args.svm,
            refit=args.refit,
            notify=cli.note,
            progress=cli.progress,
        )
    try:
        records = summary.as_records(comparison) if args.json else None
        print(json.dumps(records, indent=2) if records else summary.as_text(comparison), flush=True)
    finally:  # also when the reader has gone, as under `head`
        if args.output:
            from classify.output import REPORT_FILE, save_comparison

            save_comparison(comparison, args.output)
            cli.note(f"saved the classifiers and {REPORT_FILE} in {args.output}")


def _labelled_task(args: argparse.Namespace) -> Task:
    from classify.labelled import load_task
    from classify.tables import Columns

    return load_task(
        args.data,
        Columns(args.text_column, args.label_column, args.group_column, args.split_column),
        label_kind=args.labels,
        positive=args.positive,
        documents=None if args.rows is None else args.rows == "documents",
        folds=args.folds,
        tokenized=args.tokenized,
        seed=args.seed,
        encoding=args.encoding,
        notify=cli.note,
    )


def _built_task(args: argparse.Namespace, grammar: Grammar | None) -> Task:
    from classify import corpus
    from classify.negatives import build_task

    if args.text:
        documents = corpus.text_documents(
            args.text, tokenized=args.tokenized, encoding=args.encoding
        )
    elif args.treebank:
        documents = corpus.treebank_documents(
            args.treebank, encoding=args.encoding, skip_bad=args.skip_bad, notify=cli.note
        )
    else:
        documents = corpus.sample_documents()
    first, *others = args.text or args.treebank or ["the sample corpus"]
    return build_task(
        corpus.split_corpus(documents, grammar, seed=args.seed, notify=cli.note),
        _negatives(args, grammar),
        name=f"{first} and {len(others):,} more" if others else first,
        seed=args.seed,
        notify=cli.note,
    )


def _negatives(args: argparse.Namespace, grammar: Grammar | None) -> Source:
    from classify.negatives import mixed
    from classify.trigram_negatives import trigram_negatives

    samples = partial(trigram_negatives, leave_open=args.leave_open)
    if args.negatives in (None, "trigram"):
        return samples

    from classify.errors.planting import error_negatives
    from features.analysis import Analyzer

    errors = partial(error_negatives, analyzer=Analyzer(grammar, beam=args.beam))
    return errors if args.negatives == "errors" else mixed(samples, errors)


if __name__ == "__main__":
    main()
