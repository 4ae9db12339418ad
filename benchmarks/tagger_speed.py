"""Time tagging on one core, beside the paper's model written plainly.

The plain model is what the paper describes: batches of 50 padded sentences, a vector
[h_i; h_j; h_i - h_j] for every span of up to 30 word pieces, a linear layer and a softmax. Time
does not depend on a head's weights, so the plain model's are random, and ours learns only briefly.
"""

from collections.abc import Sequence

import torch
import transformers

from benchmarks.corpora import print_table
from benchmarks.timing import cpu_seconds, describe_machine
from tagger.examples import bundled_examples
from tagger.spans import MAX_WIDTH
from tagger.tagging import Tagger
from tagger.text import Sentence
from tagger.training import Settings, train
from tsg.cli import Arguments, Options, command

ENCODERS = {"en": "google-bert/bert-base-cased", "zh": "google-bert/bert-base-chinese"}
BATCH = 50


class PlainModel:
    def __init__(self, encoder: str, label_count: int) -> None:
        self.tokenizer = transformers.AutoTokenizer.from_pretrained(encoder)
        self.bert = transformers.AutoModel.from_pretrained(encoder).eval()
        self.head = torch.nn.Linear(3 * self.bert.config.hidden_size, label_count + 1)

    @torch.inference_mode()
    def tag(self, sentences: Sequence[str]) -> list[list[int]]:
        classes = []
        for start in range(0, len(sentences), BATCH):
            batch = self.tokenizer(sentences[start : start + BATCH], padding=True)
            batch = batch.convert_to_tensors("pt")
            vectors = self.bert(**batch).last_hidden_state
            for hidden, size in zip(vectors, batch["attention_mask"].sum(1).tolist(), strict=True):
                ends = [
                    (first, last)
                    for first in range(1, size - 1)
                    for last in range(first, min(first + MAX_WIDTH, size - 1))
                ]
                firsts, lasts = hidden[torch.tensor(ends).T]
                logits = self.head(torch.cat([firsts, lasts, firsts - lasts], 1))
                classes.append(logits.softmax(1).argmax(1).tolist())
        return classes


def sentences_a_second(language: str) -> list[float]:
    """For the plain model, ours on the same encoder with its sparse half, and the bundled one."""
    taught = bundled_examples("train", languages=[language])
    texts = [each.sentence for each in bundled_examples("test", languages=[language])]
    plain = PlainModel(ENCODERS[language], len({m[2] for each in taught for m in each.gis}))
    # One sentence for each item gives a head of full size.
    few = list({mark[2]: each for each in taught for mark in each.gis}.values())
    neural = train(list(set(few)), Settings(ENCODERS[language], epochs=0), validation=[])
    rates = [len(texts) / cpu_seconds(lambda: plain.tag(texts))]
    for tagger in neural, Tagger.load():
        tagger.tag(taught[0].sentence)
        found = tagger.profiles(Sentence(text, language, 0) for text in texts)
        rates.append(len(texts) / cpu_seconds(lambda: list(found)))  # noqa: B023
    return rates


@command
def main(argv: Arguments) -> None:
    Options("benchmarks.tagger_speed", __doc__).parse_args(argv)
    torch.set_num_threads(1)
    print(describe_machine())
    rows = []
    for language in ENCODERS:
        plain, neural, sparse = sentences_a_second(language)
        rows.append([language, plain, neural, neural / plain, sparse, sparse / plain])
    print_table(["Sentences a second", "Plain", "BERT", "times", "Sparse", "times"], rows)


if __name__ == "__main__":
    main()
