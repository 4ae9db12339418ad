"""What --beam costs `l,RT,F` in accuracy on wiki-trigram.

The task's own dev and test sets are too small to show a tenth of a point, so its train rows are
also cross-validated.
"""

from dataclasses import replace

import numpy as np

from benchmarks.corpora import benchmark_options, print_table
from classify.experiment import compare
from classify.labelled import load_task
from classify.metrics import NORMAL_95
from classify.task import Split
from tsg.cli import Arguments, command
from tsg.parallel import workers

FOLDS = 5


@command
def main(argv: Arguments) -> None:
    options = benchmark_options("benchmarks.beam_accuracy", __doc__)
    options.add_workers()
    args = options.parse_args(argv)
    task = load_task(args.corpora / "wiki-trigram")
    train, dev, _ = task.splits[0]
    folds = [Split(np.setdiff1d(train, held), dev, held) for held in np.array_split(train, FOLDS)]
    titled = {
        "dev": replace(task, splits=[Split(train, dev, dev)]),
        "test": task,
        f"train, in {FOLDS} folds": replace(task, splits=folds),
    }
    rows = []
    with workers(args.jobs, args.scheduler):
        for title, each in titled.items():
            results = (compare(each, ["l,RT,F"], beam=beam).best for beam in (False, True))
            exact, beam = (
                100 * (task.labels.decide(result.test_scores) == task.gold[each.test_rows])
                for result in results
            )
            margin = NORMAL_95 * np.std(beam - exact) / np.sqrt(len(exact))
            change = f"{np.mean(beam - exact):+.2f} ± {margin:.2f}"
            rows.append([title, len(exact), f"{exact.mean():.2f}", f"{beam.mean():.2f}", change])
    print_table(["Scored on", "Rows", "Exact", "--beam", "Change, with its 95% interval"], rows)


if __name__ == "__main__":
    main()
