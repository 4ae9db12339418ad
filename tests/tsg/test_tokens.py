import unicodedata

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from nltk.tokenize import TreebankWordTokenizer

from tsg.errors import InputError
from tsg.tokens import as_tokens, normalize, require_sentence_list, token_spans, tokenize
from tsg.tree import Tree

EXAMPLES = {
    "Bring your form(s) :)": "Bring your form -LRB- s -RRB- :-RRB-",
    "“It’s cold.” She didn’t mind.": "`` It 's cold . '' She did n't mind .",
    "\"It's cold.\" She didn't mind.": "`` It 's cold . '' She did n't mind .",
    "Dr. Osei owes $3.50 (5%), i.e. less.": "Dr. Osei owes $ 3.50 -LRB- 5 % -RRB- , i.e. less .",
    "Well-fed cats' pre- and post-nap 'chats'": "Well-fed cats ' pre- and post-nap ` chats '",
    "O'Hara shouldn't've left in the '90s...": "O'Hara should n't 've left in the '90s ...",
    "https://a.example/x?y=1, or me@a.example.": "https://a.example/x?y=1 , or me@a.example .",
    "At 10:30, -5 or 1,000.5 [sic]--fine": "At 10:30 , -5 or 1,000.5 -LSB- sic -RSB- -- fine",
    "<s> </s> <unk> UNK": "<s> </s> <unk> UNK",
    "„Hún kom 1. maí, t.d. með þér,“ sagði ég.": "`` Hún kom 1. maí , t.d. með þér , '' sagði ég .",
    "Кошка спит, да?": "Кошка спит , да ?",
    "बिल्ली सोती है।": "बिल्ली सोती है ।",
    "": "",
}
PIECES = [*"aZé1.,'\"’“”„‘()[]-$%?:/… \t\xa0\u0301\xad\u200b", "n't", "'s", "Dr", "can", "not"]
texts = st.lists(st.sampled_from(PIECES), max_size=20).map("".join) | st.text(max_size=30)
seeded = settings(derandomize=True, deadline=None, max_examples=300)


@pytest.mark.parametrize(("text", "expected"), EXAMPLES.items())
def test_examples_and_their_tokenised_forms(text, expected):
    assert tokenize(text) == tokenize(expected) == as_tokens(expected, True) == expected.split()


@pytest.mark.parametrize(
    "text",
    [
        "I cannot say why Mr. Oduya's dogs won't eat; they're gonna starve!",
        'She asked, "Isn\'t 40% of $1,200 enough for a half-day?"',
    ],
)
def test_ordinary_text_matches_nltk(text):
    assert tokenize(text) == TreebankWordTokenizer().tokenize(text)


def test_tokenised_text_is_left_alone_where_raw_text_would_be_split():
    text = "Sts. Ann and Joan cannot pay £40 … yet ."
    assert tokenize(text) == text.split()


def test_untidy_spaces_change_only_the_offsets():
    text = "\ufeffThe ferry \xa0left\tearly.\r\n"
    tokens, spans = token_spans(text)
    assert tokens == [text[start:end] for start, end in spans] == tokenize("The ferry left early.")


def test_decomposed_accents_are_composed():
    assert tokenize(unicodedata.normalize("NFD", "Zoë's café.")) == ["Zoë", "'s", "café", "."]


@seeded
@given(texts, st.booleans())
def test_spans_cover_the_visible_text_in_order(text, tokenized):
    tokens, spans = token_spans(text, tokenized)
    position = 0
    for token, (start, end) in zip(tokens, spans, strict=True):
        assert position <= start < end
        assert not any(char.isprintable() for char in "".join(text[position:start].split()))
        written = text[start:end]
        if tokenized:
            assert token == written
        elif token not in ("``", "''", "`", "'"):
            assert normalize([token]) == normalize([written])
        position = end
    assert not any(char.isprintable() for char in "".join(text[position:].split()))


@seeded
@given(texts)
def test_tokens_survive_a_printed_tree(text):
    tokens = as_tokens(tokenize(text))
    tree = Tree("S", tuple(Tree("X", (token,)) for token in [*tokens, "end"]))
    assert Tree.from_string(str(tree)).leaves()[:-1] == tokens


@seeded
@given(texts)
def test_normalize_is_idempotent_and_keeps_the_length(text):
    once = normalize(text.split())
    assert normalize(once) == once == as_tokens(once)
    assert len(once) == len(text.split())


@pytest.mark.parametrize(
    ("given_tokens", "expected"),
    [
        ('" Go ( now ) " , he ’d say …', "`` Go -LRB- now -RRB- '' , he 'd say ..."),
        ('and left , " she said', "and left , '' she said"),
        ("„ Já “ og “ yes ”", "`` Já '' og `` yes ''"),
    ],
)
def test_normalize(given_tokens, expected):
    assert normalize(given_tokens.split()) == expected.split()


@pytest.mark.parametrize("unit", ["a", "a.", "a-", "a'", "www.", " ", "\u0316\u0301"])
def test_very_long_runs_lose_nothing(unit):
    text = unit * 100_000 + "x"
    assert "".join(tokenize(text)) == text.strip()


@pytest.mark.parametrize(
    ("sentence", "cause"),
    [
        (["Tea", " ", "cools"], "token 2"),
        (["Tea cools"], "token 1"),
        (["Tea", ""], "token 2"),
        (["Tea", 3], "list of strings"),
        (None, "list of strings"),
        (b"Tea", "list of strings"),
    ],
)
def test_bad_token_lists_are_refused(sentence, cause):
    with pytest.raises(InputError, match=cause):
        as_tokens(sentence)


def test_a_bare_string_is_not_a_list_of_sentences():
    require_sentence_list(["Tea cools."])
    with pytest.raises(InputError, match="list of sentences"):
        require_sentence_list("Tea cools.")
