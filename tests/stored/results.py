"""What each kind of stored file is asked. `write.py` records the answers, and the tests compare.

Each function takes a copy of a file, which it may change, and the inputs that were kept with it.
"""

import json
import shutil
import tempfile
from collections.abc import Callable
from pathlib import Path
from typing import NamedTuple

import tsg
from classify.classifier import Classifier
from tagger import Tagger
from tagger.materials.indexing import forget
from tagger.materials.library import Library, Query

FOLDER = Path(__file__).parent


def parses(path, sentences):
    grammar = tsg.Grammar.load(path)
    modes = {"exact": {}} | {name: {name: True} for name in ("beam", "pcfg", "rerank")}
    return {
        mode: [
            {"logprob": each.logprob, "tree": str(each.tree), "fragments": str(each)}
            for each in tsg.Parser(grammar, **options).parse_batch(sentences)
        ]
        for mode, options in modes.items()
    }


def resumed(path, run):
    trees = map(tsg.Tree.from_string, run["trees"])
    grammar = tsg.learn(trees, tsg.Recipe(**run["recipe"]), checkpoint=path, resume=True)
    logprobs = grammar.tsg.fragments.logprobs.tolist()
    return {str(grammar.tsg.tree(index)): logprob for index, logprob in enumerate(logprobs)}


def scores(path, sentences):
    return Classifier.load(path).scores(sentences).ravel().tolist()


def profiles(path, text):
    return [
        {
            "sentence": profile.sentence,
            "spans": dict(zip(map(str, profile.gis), profile.scores, strict=True)),
            "levels": profile.level_probs,
        }
        for profile in Tagger.load(path).tag(text)
    ]


def hits(path, session):
    library = Library.open(path)

    def search(query):
        return [
            {
                "source": str(tuple(hit.source)),
                "marked": [
                    "".join(f"[{text}]" if is_marked else text for text, is_marked in each.pieces())
                    for each in hit.sentences
                ],
            }
            for hit in library.search(Query(**query)).hits
        ]

    found = {"hits": list(map(search, session["queries"])), "levels": library.level_counts()}
    forget(path, [session["forget"]])
    return found | {"after forgetting": search({}), "levels left": library.level_counts()}


class Kind(NamedTuple):
    module: str  # which has its FORMAT_VERSION
    ask: Callable


KINDS = {
    "grammar": Kind("tsg.grammar", parses),
    "checkpoint": Kind("tsg.checkpoint", resumed),
    "classifier": Kind("classify.classifier", scores),
    "english-classifier": Kind("classify.classifier", scores),
    "sparse-tagger": Kind("tagger.tagging", profiles),
    "partial-tagger": Kind("tagger.tagging", profiles),
    "neural-tagger": Kind("tagger.tagging", profiles),
    "averaged-tagger": Kind("tagger.tagging", profiles),
    "index": Kind("tagger.materials.schema", hits),
}


def stored_file(kind, version):
    return FOLDER / f"v{version}.{kind}"


def record_of(path):
    return path.with_name(f"{path.name}.json")


def results(path, inputs):
    """A stored file's answers, as JSON values."""
    with tempfile.TemporaryDirectory() as folder:
        copy = Path(shutil.copy(path, folder))
        return json.loads(json.dumps(KINDS[path.suffix[1:]].ask(copy, inputs)))
