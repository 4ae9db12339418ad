import random
import re

import pytest

from tagger.chinese_patterns import UNMARKED, ChinesePatterns
from tagger.inventory import inventory
from tagger.spans import MAX_WIDTH
from tsg.files import bundled, read_lines

USABLE = [item for item in inventory("zh").values() if item.is_marked]
WRITTEN = [line.split("\t") for line in read_lines(bundled("items/zh-examples.tsv"))][1:]


@pytest.fixture(scope="module")
def patterns():
    return ChinesePatterns()


def unbracket(example):
    sentence = example.replace("[", "").replace("]", "")
    return sentence, example.index("["), example.index("]") - 1


def test_rules_cover_exactly_the_usable_items(patterns):
    assert {rule.code for rule in patterns.rules} - {UNMARKED} == {item.code for item in USABLE}


def test_each_item_is_found_in_its_example(patterns):
    missed = []
    for item in USABLE:
        sentence, start, end = unbracket(item.example)
        if (start, end, item.code) not in patterns.label_sentence(sentence):
            missed.append((item.code, item.example))
    assert not missed


def test_written_examples_have_a_usable_code_and_one_span():
    assert {code for code, _ in WRITTEN} <= {item.code for item in USABLE}
    assert not [text for _, text in WRITTEN if not re.fullmatch(r"[^][]*\[[^][]+\][^][]*", text)]


def test_nearly_all_written_examples_are_found(patterns):
    found = 0
    for code, example in WRITTEN:
        sentence, start, end = unbracket(example)
        found += (start, end, code) in patterns.label_sentence(sentence)
    assert found > 0.95 * len(WRITTEN)


@pytest.mark.parametrize(
    ("example", "code"),
    [
        ("他[1998年]出生。", "59"),
        ("他[１９９８年]出生。", "59"),
        ("我们[8点]上课。", "35"),
        ("这里有30[多]个人。", "65"),
        ("他[在]IBM工作。", "27"),
    ],
)
def test_digits_and_latin_words_fill_their_slots(patterns, example, code):
    sentence, start, end = unbracket(example)
    assert (start, end, code) in patterns.label_sentence(sentence)


@pytest.mark.parametrize(
    ("sentence", "code"),
    [
        ("但是我不去。", "4"),
        ("他是昨天来的。", "4"),
        ("这件衣服太贵了。", "139"),
        ("你为什么不来？", "1"),
        ("我最近很忙。", "61"),
        ("我哥哥的书在这儿。", "102"),
        ("他每天都跑步。", "57"),
        ("我有一把伞。", "168"),
        ("我想和他一起去。", "32"),
        ("这里有三百二十个人。", "11"),
        ("我没听懂。", "95"),
        ("我听得懂。", "106"),
        ("她想了想。", "52"),
        ("我从来没见过他。", "53"),
        ("你不是去过吗？", "4"),
        ("这需要5年。", "59"),
        ("只要不下雨就去。", "423"),
    ],
)
def test_lookalikes_are_not_marked(patterns, sentence, code):
    assert code not in {label for _, _, label in patterns.label_sentence(sentence)}


def test_ascii_punctuation_gives_the_same_labels(patterns):
    to_ascii = str.maketrans("，。？！", ",.?!")
    for item in USABLE:
        sentence, _, _ = unbracket(item.example)
        plain = sentence.translate(to_ascii)
        assert patterns.label_sentence(plain) == patterns.label_sentence(sentence)


def test_a_long_pair_is_marked_by_its_first_word(patterns):
    sentence = "因为" + "天气" * 16 + "不好，所以我没去。"
    assert (0, 2, "82") in patterns.label_sentence(sentence)


def test_any_text_gives_sorted_spans_inside_it(patterns):
    rng = random.Random(0)
    alphabet = "".join(item.example for item in USABLE) + " 3a“\U000f0001" * 50
    for length in range(120):
        sentence = "".join(rng.choices(alphabet, k=length))
        labels = patterns.label_sentence(sentence)
        assert labels == sorted(set(labels))
        assert all(0 <= start < end <= min(length, start + MAX_WIDTH) for start, end, _ in labels)
