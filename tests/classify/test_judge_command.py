"""python -m classify.judge: its views, the filter, and JSON Lines documents."""

import csv
import gzip
import io
import json
import subprocess
import sys
from html.parser import HTMLParser

import pytest

from classify import Judge, judging
from classify.judge import main
from classify.run import main as run

GOOD, BAD = "The children are playing outside.", "The the of children is play outside and."
GERMAN = "Der Zug ist heute wieder zu spät gekommen."


@pytest.fixture(scope="module")
def classifier():
    return Judge().classifier


@pytest.fixture
def judge(classifier, tmp_path, capsysbinary, monkeypatch):
    """Run the command on some bytes, with the bundled model loaded once; give stdout and stderr."""
    monkeypatch.setattr(judging.Classifier, "load", lambda path, beam: classifier)

    def command(content, *options):
        path = tmp_path / "input"
        path.write_bytes(content.encode() if isinstance(content, str) else content)
        main([str(path), *map(str, options)])
        output, errors = capsysbinary.readouterr()
        return output, errors.decode()

    return command


def records(output):
    return [json.loads(line) for line in output.splitlines()]


def test_it_works_on_a_pipe():
    command = [sys.executable, "-m", "classify.judge", "--format", "jsonl"]
    done = subprocess.run(command, input=f"{GOOD}\n\n{BAD}\n".encode(), capture_output=True)
    good, empty, bad = records(done.stdout)
    assert list(good)[:4] == ["status", "sentence", "probability", "spans"]
    assert good["probability"] > 0.5 > bad["probability"]
    assert (empty["status"], empty["probability"], empty["line"]) == ("empty", None, 2)
    assert done.stderr.decode().strip() == "2 ok, 1 empty"


def test_text_marks_only_what_fails_and_sends_no_escapes(judge):
    output, _ = judge(f"{GOOD}\nShe has take\x1b three books.\n{GERMAN}\n")
    good, bad, reason, *_, german = output.decode().splitlines()
    assert good.endswith(f"  {GOOD}") and "[[" in bad and "take" in reason
    assert german == f"[other_language: de]  {GERMAN}" and b"\x1b" not in output


def test_a_table_has_a_row_for_each_line_and_no_formula(judge):
    lines = ["=SUM(A1) is it.", " @home we is.", '"Go\thome," he say.', "-We left."]
    output, _ = judge("\n".join(lines), "--format", "tsv")
    rows = list(csv.DictReader(io.StringIO(output.decode()), dialect="excel-tab"))
    expected = ["'=SUM(A1) is it.", "' @home we is.", '"Go home," he say.', "'-We left."]
    assert [row["sentence"] for row in rows] == expected
    assert not any(cell.lstrip()[:1] in ("=", "@") for row in rows for cell in row.values())


def test_a_page_keeps_text_as_text(judge):
    line = "He <script>alert(1)</script> have went & <b>left</b>."
    tags, texts = [], []
    page = HTMLParser()
    page.handle_starttag, page.handle_data = lambda tag, _: tags.append(tag), texts.append
    page.feed(judge(line, "--format", "html")[0].decode())
    assert "mark" in tags and "script" not in tags and line in "".join(texts)


def test_paragraphs_are_split_and_wrapped_lines_joined(judge):
    text = "A title\nWe left early. The ferry that we had hoped to catch was\nalready gone.\n"
    found = records(judge(text, "--paragraphs", "--format", "jsonl")[0])
    assert [(record["line"], record["start"]) for record in found] == [(1, 0), (2, 0), (2, 15)]
    assert found[2]["sentence"].endswith("was\nalready gone.")


def test_a_windows_line_end_inside_a_sentence_is_shown_as_one_space(judge):
    text = "The ferry that we had hoped to catch was\r\nalready gone.\r\n"
    assert judge(text, "--paragraphs") == judge(text.replace("\r", ""), "--paragraphs")


@pytest.mark.parametrize(
    ("text", "count"),
    [
        ("The ferry was\nalready gone when\nwe came.\n", 1),
        ("Here is what we must remember to take on the ferry\n- a warm coat\n- the tickets\n", 3),
    ],
)
def test_narrow_text_is_joined_and_a_list_is_not(judge, text, count):
    assert len(records(judge(text, "--paragraphs", "--format", "jsonl")[0])) == count


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "cp1252", "utf-16"])
def test_the_filter_passes_lines_byte_for_byte(judge, encoding):
    kept = [" “It’s  cold,”\tshe said. \r\n", "\n", f"{GERMAN}\n", GOOD]
    content = "".join([kept[0], f"{BAD}\r\n", *kept[1:]]).encode(encoding)
    output, summary = judge(
        content, "--keep-above", 0.3, "--encoding", encoding.removesuffix("-sig")
    )
    assert output == "".join(kept).encode(encoding)
    assert (
        summary == "kept 4 (2 above 0.3, 1 empty, 1 other_language); dropped 1 (1 not above 0.3)\n"
    )


def test_unjudged_lines_are_dropped_on_request(judge):
    output, summary = judge(f"{GERMAN}\n{GOOD}\n", "--keep-above", 0.5, "--drop-unjudged")
    assert output.decode() == f"{GOOD}\n" and "dropped 1 (1 other_language)" in summary


def test_files_do_not_run_together(judge, tmp_path):
    (tmp_path / "more.gz").write_bytes(gzip.compress(b"We left.\n"))
    assert judge(GOOD, tmp_path / "more.gz", "--keep-above", 0)[0].decode() == f"{GOOD}\nWe left.\n"


def test_documents_gain_one_field_and_lose_nothing(judge):
    lines = [
        f'{{"id":{"9" * 5000},"n":1.10,"t":"{GOOD} {BAD}","e":"\\u00e9}}"}} \r\n',
        "\n",
        '{"t": "Half a pair \\ud83d stays."}\n',
        '{"t": null}\n',
        "{}",
    ]
    output, _ = judge("".join(lines), "--text-field", "t")
    written = output.decode().splitlines(keepends=True)
    for before, after in zip(lines, written, strict=True):
        body, _, end = before.rpartition("}")
        assert after.startswith(body) and after.endswith(end)
    first, half, null, bare = (
        json.loads(line, parse_int=str)["judgment"] for line in written if line.strip()
    )
    good, bad = first["sentences"]
    assert first["probability"] == pytest.approx((good["probability"] + bad["probability"]) / 2)
    assert (half["status"], null["status"], bare["probability"]) == ("ok", "empty", None)


def test_a_document_has_the_commonest_class_of_its_sentences(tmp_path, call):
    rows = [f"We saw {n} {kind}.,{kind}" for n in range(20) for kind in ("owls", "mice", "bees")]
    (tmp_path / "rows.csv").write_text("\n".join(["text,label", *rows]))
    call("classify.run", "--data", tmp_path / "rows.csv", "--features", "BOW", "-o", tmp_path)
    lines = '{"t": "We saw owls. We saw mice. Then we saw mice."}\n{"t": ""}'
    done = call("classify.judge", "--model", tmp_path, "--text-field", "t", stdin=lines)
    assert [each["judgment"]["label"] for each in records(done.stdout)] == ["mice", None]


def test_documents_are_filtered_whole(judge):
    good, bad = (json.dumps({"t": text, "judgment": 1}) + "\n" for text in (GOOD, BAD))
    assert judge(bad + good, "--text-field", "t", "--keep-above", 0.5)[0].decode() == good


@pytest.mark.parametrize(
    ("content", "options", "message"),
    [
        (b"caf\xe9", [], "line 1: not utf-8 text"),
        (GOOD, ["--keep-above", 50], "from 0 to 1"),
        (GOOD, ["absent.txt"], "absent.txt: No such file"),
        ('{"body": "Hi."}', ["--text-field", "t"], "no field 't'; there are body"),
        ('{"t": "Hi."}\n[1]', ["--text-field", "t"], "line 2: not a JSON object"),
        ('{"t": ["Hi."]}', ["--text-field", "t"], "not text"),
        ('{"t": "Hi.", "judgment": 1}', ["--text-field", "t"], "--score-field"),
    ],
)
def test_bad_input_is_named(judge, content, options, message):
    with pytest.raises(SystemExit, match=message):
        judge(content, *options)


@pytest.mark.parametrize("negatives", ["errors", "both"])
def test_a_classifier_trained_on_errors_can_judge(tmp_path, capsys, negatives):
    run(["--negatives", negatives, "--features", "Wpair", "--beam", "-o", str(tmp_path)])
    (tmp_path / "input").write_text(f"{GOOD}\n{BAD}\n")
    capsys.readouterr()
    main([str(tmp_path / "input"), "--model", str(tmp_path), "--format", "jsonl"])
    good, bad = records(capsys.readouterr().out)
    assert good["probability"] > bad["probability"]
