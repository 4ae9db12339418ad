"""Write the features of each line of text as a row of a sparse matrix.

The format is svmlight, or SciPy's if the output's name ends in .npz. The column names go
beside it in OUTPUT.names, one a line. To give test data the columns of the training data:

  python -m features.extract train.txt -o train.svm
  python -m features.extract test.txt -o test.svm --columns train.svm.names
"""

import math
from collections import Counter
from collections.abc import Iterable, Iterator
from itertools import repeat

from features import registry
from tsg import cli
from tsg.errors import InputError
from tsg.files import check_not_input, read_lines, source_name, writing_text


def _options() -> cli.Options:
    options = cli.Options("features.extract", __doc__)
    options.epilog = registry.describe()
    add = options.add_argument
    add("file", nargs="?", metavar="FILE", help="one row a line (default: standard input)")
    add("-o", "--output", required=True, metavar="OUTPUT", help="the matrix file")
    add("--features", default="l,RT,F", metavar="SETS", help="with commas (default: l,RT,F)")
    add("--columns", metavar="NAMES", help="use the columns in this earlier .names file")
    add("--labelled", action="store_true", help="each line is a number, a tab, and the text")
    add("--documents", action="store_true", help="split each line into sentences and add them up")
    add("--lm", metavar="M", help="for S2 and S3: an ARPA or kenlm model, or text to estimate from")
    options.add_grammar()
    options.add_tokenized()
    options.add_beam()
    options.add_encoding()
    options.add_workers()
    return options


@cli.command
def main(argv: cli.Arguments = None) -> None:
    args = _options().parse_args(argv)
    check_not_input(args.output, [args.file, args.columns, args.lm, args.grammar])

    from features import export
    from features.extractor import Extractor, Reading
    from features.matrix import Counts, Vocabulary, describe_failures, stack
    from features.ngram_files import load_language_model
    from tsg.parallel import workers

    check_not_input(export.names_path(args.output), [args.file, args.lm, args.grammar])
    model = args.lm and load_language_model(
        args.lm, tokenized=args.tokenized, encoding=args.encoding
    )
    reading = Reading(args.tokenized, args.documents)
    extractor = Extractor.create(
        args.features, args.grammar, language_model=model, beam=args.beam, reading=reading
    )
    labels: list[str] = []
    rows = cli.progress(read_lines(args.file, args.encoding), "lines")
    if args.labelled:
        rows = _strip_labels(rows, labels, source_name(args.file))

    with workers(args.jobs, args.scheduler):
        if args.columns:
            names = export.read_names(args.columns, tuple(s.prefix for s in extractor.sets))
            failures: Counter[str] = Counter()
            blocks = Vocabulary(names).blocks(extractor, rows, failures)
        else:
            counts = Counts(extractor, rows)
            names, blocks, failures = counts.names, counts.blocks(), counts.failures
        if args.output.lower().endswith(".npz"):
            matrix = stack(blocks, len(names))
            export.write_npz(args.output, matrix, labels if args.labelled else None)
        else:
            with writing_text(args.output) as stream:
                export.write_svmlight(stream, blocks, labels if args.labelled else repeat("0"))
    export.write_names(export.names_path(args.output), names)
    if failures:
        cli.note(describe_failures(failures))


def _strip_labels(lines: Iterable[str], labels: list[str], name: str) -> Iterator[str]:
    """Yield each line's text, after adding its label to `labels`. Blank lines are no rows."""
    for number, line in enumerate(lines, 1):
        if not line.strip():
            continue
        label, tab, text = line.partition("\t")
        try:
            value = float(label)
        except ValueError:
            value = math.nan
        if not tab or not math.isfinite(value):
            raise InputError(f"{name}, line {number}: expected a number, a tab, and the text")
        labels.append(f"{value:.15g}")
        yield text


if __name__ == "__main__":
    main()
