"""Say how likely each sentence is to be grammatical, and which words count against it.

echo "The results was clear." | python -m classify.judge
python -m classify.judge essay.txt --paragraphs --format html > essay.html
python -m classify.judge crawl.jsonl.gz --text-field text --keep-above 0.5 --jobs 8 > kept.jsonl
"""

from __future__ import annotations

import argparse
import codecs
import math
import os
import sys
from collections import Counter
from collections.abc import Iterable, Iterator
from itertools import tee
from typing import TYPE_CHECKING

from classify import passages, views
from classify.passages import Passage
from classify.verdict import Verdict, commonest_label, overall
from tsg import cli
from tsg.errors import InputError
from tsg.files import BOM

if TYPE_CHECKING:
    from classify.judging import Judge

Judged = Iterable[tuple[Passage, list[Verdict]]]


def _parse_options(argv: cli.Arguments) -> argparse.Namespace:
    options = cli.Options("classify.judge", __doc__)
    add = options.add_argument
    add("files", nargs="*", default=["-"], metavar="FILE", help="default: standard input")
    add("--model", metavar="M", help="a file or folder from classify.run (default: bundled)")
    options.add_tokenized()
    add("--paragraphs", action="store_true", help="split lines into sentences")
    add("--format", choices=("text", "jsonl", "tsv", "html"), help="(default: text)")
    add("--keep-above", type=_number, metavar="P", help="print only the lines that score over P")
    add("--drop-unjudged", action="store_true", help="with --keep-above, drop lines with no score")
    add("--text-field", metavar="NAME", help="read JSON Lines documents, and add their scores")
    add("--score-field", default="judgment", metavar="NAME", help="to add (default: judgment)")
    add("--any-language", action="store_true", help="score text even if it is not English")
    options.add_beam()
    options.add_workers()
    options.add_encoding()
    args = options.parse_intermixed_args(argv)
    if args.keep_above is None and args.drop_unjudged:
        options.error("--drop-unjudged needs --keep-above")
    if args.keep_above is not None and args.format:
        options.error("--keep-above prints lines as they are, so it takes no --format")
    if args.tokenized and args.paragraphs:
        options.error("--tokenized text has one sentence a line, so it takes no --paragraphs")
    return args


def _number(text: str) -> float:
    try:
        if math.isfinite(number := float(text)):
            return number
    except ValueError:
        pass
    raise argparse.ArgumentTypeError(f"{text!r} is not a number such as 0.5")


@cli.command
def main(argv: cli.Arguments = None) -> None:
    args = _parse_options(argv)
    for path in set(args.files) - {"-"}:  # fail now, not after the files before it
        os.stat(path)  # noqa: PTH116

    from classify.judging import Judge
    from tsg.parallel import workers

    judge = Judge(
        args.model, tokenized=args.tokenized, beam=args.beam, any_language=args.any_language
    )
    counts: Counter[str] = Counter()
    is_filter = args.keep_above is not None
    writes_documents = args.text_field and not is_filter and args.format in (None, "jsonl")
    judged = _judged(judge, args, args.score_field if writes_documents else None)
    if is_filter:
        _check_threshold(judge, args.keep_above)
        output = _passing(judged, args.keep_above, args.drop_unjudged, counts)
    elif writes_documents:
        output = _documents(_counted(judged, counts), args.score_field, judge.measure)
    else:
        output = _view(_counted(judged, counts), args.format, judge.measure)
    with workers(args.jobs, args.scheduler):
        _write(output, args.encoding if is_filter else "utf-8")
    if is_filter:
        cli.note(_filter_summary(counts))
    elif set(counts) - {"ok"}:
        cli.note(", ".join(f"{count:,} {status}" for status, count in counts.most_common()))


def _judged(judge: Judge, args: argparse.Namespace, reserved: str | None) -> Judged:
    source = passages.lines(args.files, args.encoding)
    is_typed = args.files == ["-"] and sys.stdin.isatty()
    if args.text_field:
        source = passages.documents(source, args.text_field, reserved)
    elif args.paragraphs and args.keep_above is None and not is_typed:
        source = passages.unwrapped(source)
    split = args.paragraphs or bool(args.text_field)
    if is_typed:  # answer each line at once
        return ((passage, next(judge.texts([passage.text], split=split))) for passage in source)
    ahead, behind = tee(source if sys.stdout.isatty() else cli.progress(source, "lines"))
    verdicts = judge.texts((passage.text for passage in ahead), split=split)
    return zip(behind, verdicts, strict=True)


def _counted(judged: Judged, counts: Counter[str]) -> Judged:
    for passage, verdicts in judged:
        counts.update(verdict.status for verdict in verdicts)
        yield passage, verdicts


def _view(judged: Judged, name: str | None, measure: str) -> Iterator[str]:
    rows = ((passage, verdict) for passage, verdicts in judged for verdict in verdicts)
    if name == "jsonl":
        return views.as_jsonl(rows)
    if name == "tsv":
        return views.as_tsv(rows, measure=measure)
    if name == "html":
        return views.as_html(rows, measure=measure)
    return views.as_text(rows, colour=sys.stdout.isatty() and not os.environ.get("NO_COLOR"))


def _documents(judged: Judged, field: str, measure: str) -> Iterator[str]:
    def scored(passage: Passage, verdicts: list[Verdict]) -> str:
        status, score = overall(verdicts)
        value = commonest_label(verdicts) if measure == "label" and status == "ok" else score
        summary = {"status": status, "probability": None, measure: value}
        records = [verdict.to_record() for verdict in verdicts]
        raw = passage.raw.removeprefix(BOM)
        return passages.with_field(raw, field, summary | {"sentences": records})

    return passages.end_to_end(scored(*pair) for pair in judged)


def _check_threshold(judge: Judge, threshold: float) -> None:
    if judge.measure == "label":
        raise InputError("--keep-above needs a model of two classes or of ratings")
    if judge.measure == "probability" and not 0 <= threshold <= 1:
        raise InputError(f"--keep-above takes a probability from 0 to 1, not {threshold:g}")


def _passing(
    judged: Judged, threshold: float, drop_unjudged: bool, counts: Counter[str]
) -> Iterator[str]:
    def passes(verdicts: list[Verdict]) -> bool:
        status, score = overall(verdicts)
        is_kept = not drop_unjudged if score is None else score > threshold
        reason = status if score is None else f"{'above' if is_kept else 'not above'} {threshold:g}"
        counts[f"{'kept' if is_kept else 'dropped'}\t{reason}"] += 1
        return is_kept

    return passages.end_to_end(passage.raw for passage, verdicts in judged if passes(verdicts))


def _filter_summary(counts: Counter[str]) -> str:
    parts = []
    for fate in ("kept", "dropped"):
        reasons = {key.split("\t")[1]: n for key, n in counts.most_common() if key.startswith(fate)}
        listed = ", ".join(f"{count:,} {reason}" for reason, count in reasons.items())
        parts.append(f"{fate} {sum(reasons.values()):,}" + f" ({listed})" * bool(listed))
    return "; ".join(parts)


def _write(pieces: Iterable[str], encoding: str) -> None:
    # Half a surrogate pair can come only from a JSON escape, and goes back out as one.
    encode = codecs.getincrementalencoder(encoding)("backslashreplace").encode
    is_watched = sys.stdout.isatty()
    for piece in pieces:
        sys.stdout.buffer.write(encode(piece))
        if is_watched:
            sys.stdout.buffer.flush()


if __name__ == "__main__":
    main()
