import json

import pytest

from tagger.examples import Example, bundled_examples, deal, read_examples
from tagger.inventory import inventory
from tagger.languages import SCALES, language_of
from tsg.errors import InputError

ROW = {"sentence": "She has left.", "gis": [[4, 12, "TA.PRPF.AFF"]], "level": "a2"}
CLEAN = Example("She has left.", "en", ((4, 12, "TA.PRPF.AFF"),), "A2")


def read(tmp_path, content, **options):
    path = tmp_path / "data.jsonl"
    path.write_bytes(content.encode())
    return read_examples([path], **options)


@pytest.mark.parametrize("form", ["{}\n", "\ufeff{}\r\n\r\n", "  {}", "\n{}\n\n"])
def test_a_file_as_people_save_it(tmp_path, form):
    assert read(tmp_path, form.format(json.dumps(ROW))) == [CLEAN]


def test_spaces_at_a_spans_edges_and_repeats_change_nothing(tmp_path):
    row = ROW | {"gis": [[3, 12, "TA.PRPF.AFF"], [4, 12, "TA.PRPF.AFF "]]}
    assert read(tmp_path, json.dumps(row)) == [CLEAN]


@pytest.mark.parametrize("level", ["HSK 3", "hsk3", 3, 3.0, "3"])
def test_chinese_levels_and_numeric_labels(tmp_path, level):
    [found] = read(
        tmp_path, json.dumps({"sentence": "我很好。", "gis": [[1, 2, 15]], "level": level})
    )
    assert (found.language, found.level, found.gis) == ("zh", "HSK3", ((1, 2, "15"),))


@pytest.mark.parametrize(
    ("change", "message"),
    [
        ({"gis": [[4, 14, "X"]]}, "does not fit"),
        ({"gis": [[4, 4, "X"]]}, "does not fit"),
        ({"gis": [[-1, 4, "X"]]}, "does not fit"),
        ({"gis": [[3, 4, "X"]]}, "white space"),
        ({"gis": [[4, 12]]}, r"expected \[start"),
        ({"gis": "X"}, "must be a list"),
        ({"level": "hard"}, "not a level"),
        ({"lang": ["fr"]}, "en or zh"),
        ({"sentence": None}, "expected an object"),
        ({"gis": None, "level": None}, "neither"),
        ({"gis": None, "level": ""}, "neither"),
    ],
)
def test_a_bad_row_is_named_with_its_line(tmp_path, change, message):
    with pytest.raises(InputError, match=f"data.jsonl, line 2: .*{message}"):
        read(tmp_path, f"{json.dumps(ROW)}\n{json.dumps(ROW | change)}\n")


def test_other_formats_and_empty_files_are_refused(tmp_path):
    with pytest.raises(InputError, match="one on each line"):
        read(tmp_path, json.dumps([ROW], indent=2))
    with pytest.raises(InputError, match="no labelled sentence"):
        read(tmp_path, "\n")


def test_folds_keep_passages_and_repeated_sentences_together():
    examples = [Example(f"s{n}", "en", (), passage=f"p{n // 4}") for n in range(40)]
    examples += [Example(f"t{n % 5}", "en", ()) for n in range(15)]
    folds = deal(examples, 3)
    assert sorted(each.sentence for fold in folds for each in fold) == sorted(
        each.sentence for each in examples
    )
    names = [{each.passage or each.sentence for each in fold} for fold in folds]
    assert sum(map(len, names)) == len(set().union(*names)) == 15


def test_language_is_told_by_script():
    assert language_of("我用iPhone打电话。") == "zh"
    assert language_of("The word 了 is hard to use.") == language_of("1984") == "en"


@pytest.mark.parametrize(("language", "size", "items"), [("en", 810, 500), ("zh", 500, 692)])
def test_the_bundled_set_fits_the_inventory(language, size, items):
    parts = [bundled_examples(p, languages=[language]) for p in ("train", "dev", "test", "second")]
    labelled = [each for part in parts[:3] for each in part]
    assert len(labelled) == size
    assert not {e.sentence for e in parts[2]} & {e.sentence for e in parts[0] + parts[1]}
    assert [each.sentence for each in parts[2]] == [each.sentence for each in parts[3]]
    assert {each.level for each in labelled} == set(SCALES[language])
    assert {label for each in labelled for *_, label in each.gis} <= set(inventory(language))
    assert len({item.name for item in inventory(language).values()}) == items
