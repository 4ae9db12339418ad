"""Find documents or sentences by grammar item, level and words, the best examples first.

    python -m tagger.search --item "past progressive" --level A2

Searches what tagger.index has indexed, and until it has, the sample corpus.
"""

import argparse
import json
import sys

from tsg.cli import Arguments, Options, command, note, positive


@command
def main(argv: Arguments) -> None:
    options = _options()
    given = options.parse_args(argv)
    if given.list and (given.item or given.text):
        options.error("--list counts every item, so it takes no --item or --text")

    from tagger.materials import views
    from tagger.materials.library import Library, Query

    library = Library.open(given.db)
    if given.list:
        counts = library.item_counts(given.level)
        if given.json:
            print(json.dumps([each.to_record() for each in counts], ensure_ascii=False))
        else:
            sys.stdout.writelines(views.item_table(counts))
        return
    offset = (given.page - 1) * given.limit
    query = Query(
        given.item, given.level, " ".join(given.text), given.sentences, offset, given.limit
    )
    results = library.search(query)
    if given.json:
        print(json.dumps(results.to_record(), ensure_ascii=False))
    else:
        sys.stdout.writelines(views.as_text(results, colour=sys.stdout.isatty()))
    sys.stdout.flush()
    note(views.summary(query, results, library.path))


def _options() -> argparse.ArgumentParser:
    options = Options("tagger.search", __doc__)
    add = options.add_argument
    add("--db", metavar="FILE", help="an index from tagger.index")
    add(
        "--item",
        action="append",
        default=[],
        metavar="CODE_OR_NAME",
        help="a grammar item, by name in all its forms; repeat it to ask for several together",
    )
    add("--level", metavar="L", help="a level or a range, such as B1, A2-B1 or HSK2-HSK3")
    add(
        "--text",
        action="extend",
        nargs="+",
        default=[],
        metavar="WORDS",
        help="words that must all be there; put a phrase in double quotes",
    )
    add("--sentences", action="store_true", help="find sentences and not documents")
    add("--limit", type=positive, default=20, metavar="N", help="hits on a page (default: 20)")
    add("--page", type=positive, default=1, metavar="N", help="which page to show (default: 1)")
    add("--list", action="store_true", help="list the items in use, at --level if that is given")
    add("--json", action="store_true", help="print one JSON value")
    return options


if __name__ == "__main__":
    main()
