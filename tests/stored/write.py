"""Store a small file of each kind in today's format, with its results, where there is none yet.

    python -m tests.stored.write

Run it after raising a FORMAT_VERSION. A file that is here stands for users' files: never remake it.
"""

import json
import random
import shutil
from contextlib import chdir, suppress
from dataclasses import asdict
from importlib import import_module
from pathlib import Path
from tempfile import TemporaryDirectory
from unittest import mock

import numpy as np

import tsg
from classify.calibration import Calibration
from classify.classifier import Classifier
from classify.experiment import compare
from classify.labelled import load_task
from classify.labels import GRAMMATICALITY
from classify.linear import LinearModel, Scaling
from features.extractor import Extractor
from features.matrix import Counts, Vocabulary
from features.ngram import NgramModel
from tagger import Tagger
from tagger.averaged import AveragedModel
from tagger.examples import Example
from tagger.materials import ledger, schema, store
from tagger.materials.documents import Text
from tagger.sparse import SparseModel
from tagger.sparse_training import train_sparse
from tagger.training import Settings, train
from tests.conftest import TOY_TREES
from tests.stored.results import KINDS, record_of, results, stored_file
from tsg import storage
from tsg.checkpoint import save_chains

CLAUSES = """
(TOP (S (NP (PRP She)) (VP (VBZ has) (RB not) (VP (VBN been) (VP (VBG hunting)))) (. .)))
(TOP (S (NP (PRP We)) (VP (VBD knew) (SBAR (IN that) (S (NP (NNS mice)) (VP (VBD hid))))) (. .)))
(TOP (S (NP (NNS Owls)) (VP (MD will) (VP (VB wait) (PP (IN in) (NP (NNS fields))))) (. .)))
"""
TREES = [line for line in (TOY_TREES + CLAUSES).splitlines() if line] * 3
SENTENCES = [
    "the owl hunts mice in the barn.",
    "Voles dig.",
    "Owls will wait in fields.",
    "the roof of the barn leaks.",
    "We knew that the owl has not been hunting.",
    "Owls hides in mouse.",
    "barn the of hides a.",
]
# Every set that reads no bundled model, so that none can change its features unnoticed.
FEATURES = (
    "l,S2,S3,SP,ST,SC,BOW,R2,R3,RP,RT,F,CJ,Tsite,Trule,Tword,Tdep,Tagree,Tframe,Tclause,Thead,Tsum"
)
# The sets that read the bundled word and error models, with the others that `best` stands for.
ENGLISH_FEATURES = "best,Tagree,Tframe,Tsum,Wsurface,Wchar,E,Esum"
ENGLISH_TREES = """
(TOP (S (NP (NP (DT The) (NN woman)) (SBAR (WHNP (WP who)) (S (VP (VBD fell)))))
  (VP (VBD hurt) (NP (PRP herself))) (. .)))
(TOP (S (NP (PRP I)) (VP (VBP do) (RB not) (VP (VB see) (NP (DT any) (NNS birds)))) (. .)))
(TOP (SBARQ (WHNP (WP What)) (SQ (VBD did) (NP (NNP Mary)) (VP (VB buy))) (. ?)))
(TOP (S (NP (NP (NNS Doctors)) (CC and) (NP (NNS nurses))) (VP (VBD were) (VP (VBN sent)
  (PP (IN to) (NP (DT an) (JJ old) (NN hospital) (PRN (-LRB- -LRB-) (CD 1984) (-RRB- -RRB-))))))
  (. .)))
(TOP (S (`` ``) (S (NP (PRP He)) (VP (VBZ wants) (S (VP (TO to) (VP (VB leave)))))) (, ,) ('' '')
  (NP (NNP John)) (VP (VBD said)) (. .)))
"""
ENGLISH_SENTENCES = [
    "The woman who fell hurt herself.",
    "The woman who fell hurt himself.",
    "Owls hurt herself.",
    "I do not see any birds.",
    "Mary will buy any birds.",
    "He has not been hunting no mice.",
    "What did Mary buy?",
    "What did Mary buy the barn?",
    "Doctors and nurses were sent to an old hospital (1984).",
    "Doctors and doctors was sent to a old hosiptal (1984.",
    '"He wants to leave," John said.',
    "i knew that the NASA xqzzy wants leave the roof of the roof",
    "barn the of hides a.",
]
CHINESE = [
    Example(f"{who}{degree}{how}。", "zh", ((1, 1 + len(degree), "DEGREE"),))
    for who in "我你他"
    for degree in ("很", "非常")
    for how in "好高忙"
]
TEXT = "We knew that the owl has not been hunting. Voles hide in the barn.\n\n他很高。你非常忙。"


def tiny_grammar(splits=0):
    return tsg.learn(map(tsg.Tree.from_string, TREES), tsg.Recipe(iterations=40, splits=splits))


def english():
    """Sentences that the tiny grammar parses, each with its subject and predicate marked."""
    return [
        Example(f"{who} {what}.", "en", ((0, end, "WHO"), (end + 1, end + 1 + len(what), "WHAT")))
        for who in ("We", "the owl", "a small mouse", "the roof of the barn", "Owls")
        for what in (
            *("hides", "hunts mice", "hide in the barn", "hunt mice in fields"),
            *("has not been hunting", "will wait in the barn", "knew that mice hid"),
        )
        for end in [len(who)]
    ]


def examples():
    """Levels follow length only loosely, so that no model is sure of one and every fact counts."""
    rng = random.Random(0)
    levels = {"en": ("A1", "B2", 28), "zh": ("HSK1", "HSK2", 4.5)}
    return [
        each._replace(level=hard if len(each.sentence) > middle * rng.uniform(0.7, 1.3) else easy)
        for each in english() + CHINESE
        for easy, hard, middle in [levels[each.language]]
    ]


def grammar(path):
    tiny_grammar(splits=1).save(path)
    return SENTENCES


def checkpoint(path):
    """Two chains, stopped when they have tallied some of their samples."""

    def save_then_stop(path, forest, recipe, chains):
        save_chains(path, forest, recipe, chains)
        if len(chains[0].keys):
            raise InterruptedError

    recipe = tsg.Recipe(iterations=250, alpha=5.0, chains=2, splits=0)
    with mock.patch("tsg.learning.save_chains", save_then_stop), suppress(InterruptedError):
        tsg.learn(map(tsg.Tree.from_string, TREES), recipe, checkpoint=path)
    return {"trees": TREES, "recipe": asdict(recipe)}


def classifier(path):
    rng, rows = random.Random(0), ["sentence\tlabel"]
    for each in english():
        *words, stop = tsg.tokenize(each.sentence)
        words[rng.randrange(len(words))] = rng.choice(["voles", "dug", "hunting"])
        rows += f"{each.sentence}\t1", f"{' '.join(words)}{stop}\t0"
    Path("rows.tsv").write_text("\n".join(rows))
    model = NgramModel.estimate([tsg.Tree.from_string(tree).leaves() for tree in TREES])
    found = compare(load_task("rows.tsv"), [FEATURES], grammar=tiny_grammar(), language_model=model)
    found.best.classifier.save(path)
    return SENTENCES


def english_classifier(path):
    """Every feature of the sentences has a random weight, so a change to any moves a score."""
    trees = [*TREES, *ENGLISH_TREES.replace("\n  ", " ").strip().splitlines() * 3]
    grammar = tsg.learn(map(tsg.Tree.from_string, trees), tsg.Recipe(iterations=40, splits=0))
    extractor = Extractor.create(ENGLISH_FEATURES, grammar, cache=False)
    names = Counts(extractor, ENGLISH_SENTENCES * 3).names  # three times passes every cut-off
    weights = np.random.default_rng(0).choice([-3, -2, -1, 1, 2, 3], (len(names), 1)) / 8
    model = LinearModel(weights, np.zeros(1), Scaling(np.zeros(len(names)), np.ones(len(names))))
    parts = Vocabulary(names), model, Calibration(1.0), GRAMMATICALITY, {"english": True}
    Classifier(extractor, *parts).save(path)
    return ENGLISH_SENTENCES


def tiny_tagger(partial=False):
    grammar = tiny_grammar()
    words = {
        "en": {"the": 1, "mouse": 1, "know": 1, "hide": 2, "hunt": 3, "barn": 4},
        "zh": {
            "": ["們", "们"],
            "很": [1, "adverb", "很", 5.0],
            "非常": [2, "adverb", "非常", 7.0],
        },
    }
    arrays = storage.nest("en.grammar", grammar.arrays)
    for language, listed in words.items():
        arrays[f"{language}.words"] = np.frombuffer(json.dumps(listed).encode(), np.uint8)
    described = {"digest": grammar.digest, "settings": grammar.settings}
    base = SparseModel.restore({"settings": {"en": {"grammar": described}, "zh": {}}}, arrays)
    taught = [each._replace(partial=partial) for each in examples()]
    return Tagger("sparse", train_sparse(taught, base, lambda message: None))


def sparse_tagger(path):
    tiny_tagger().save(path)
    return TEXT


def partial_tagger(path):
    """Partly labelled data adds a ranking to the file."""
    tiny_tagger(partial=True).save(path)
    return TEXT


def tiny_transformer():
    import torch
    from transformers import BertConfig, BertModel, BertTokenizer

    torch.manual_seed(0)
    words = (word for each in english() for word in tsg.tokenize(each.sentence.lower()))
    pieces = {word.removesuffix("s") for word in words} | {"##s"}
    pieces.update(*(each.sentence for each in CHINESE))
    names = ["[PAD]", "[UNK]", "[CLS]", "[SEP]", "[MASK]", *sorted(pieces)]
    BertTokenizer({name: n for n, name in enumerate(names)}).save_pretrained("tiny-bert")
    sizes = {"hidden_size": 8, "intermediate_size": 8, "max_position_embeddings": 24}
    config = BertConfig(vocab_size=len(names), num_hidden_layers=1, num_attention_heads=2, **sizes)
    BertModel(config).save_pretrained("tiny-bert")
    return train(examples() * 4, Settings("tiny-bert", epochs=2), validation=[]).model.neural


def neural_tagger(path):
    Tagger("neural", tiny_transformer()).save(path)
    return TEXT


def averaged_tagger(path):
    Tagger("averaged", AveragedModel(tiny_transformer(), tiny_tagger().model)).save(path)
    return TEXT


def index(path):
    """Filled without `update`, which would note this computer's folders."""
    tagger = tiny_tagger()
    files = {
        "/lessons/farm.txt": Text("Farm", "the owl hides.\n\na small mouse hunts in the café."),
        "/lessons/both.jsonl": Text("Both", TEXT, line=1),
    }
    with schema.writing(path) as database, schema.transaction(database):
        ledger.name(database, {Path("/lessons"): True})
        for name, text in files.items():
            record = ledger.FileRecord(name, "0:0:0", "", "utf-8", tagger.digest)
            store.put_file(database, record, [store.Tagged(text, tagger.tag(text.text))])
    queries = [
        {"items": ["WHO"]},
        {"items": ["DEGREE"], "sentences": True},
        {"items": ["WHAT"], "level": "B1-B2", "sentences": True},
        {"text": 'Cafe "small mouse"'},
        {"text": "非常", "sentences": True},
    ]
    return {"queries": queries, "forget": "/lessons/farm.txt"}


WRITERS = {
    "grammar": grammar,
    "checkpoint": checkpoint,
    "classifier": classifier,
    "english-classifier": english_classifier,
    "sparse-tagger": sparse_tagger,
    "partial-tagger": partial_tagger,
    "neural-tagger": neural_tagger,
    "averaged-tagger": averaged_tagger,
    "index": index,
}


def main():
    for name, kind in KINDS.items():
        path = stored_file(name, import_module(kind.module).FORMAT_VERSION)
        if path.exists() or record_of(path).exists():
            continue
        # Stored files note the names of their inputs, so those are kept relative.
        with TemporaryDirectory() as folder, chdir(folder):
            inputs = WRITERS[name](Path(path.name))
            record = {"inputs": inputs, "results": results(Path(path.name), inputs)}
            shutil.copyfile(path.name, path)
        written = json.dumps(record, ensure_ascii=False, indent=1)
        record_of(path).write_text(written + "\n", encoding="utf-8")
        print(f"wrote {path.name}")


if __name__ == "__main__":
    main()
