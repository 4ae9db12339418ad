import gzip
import json
import textwrap
import zipfile

import pytest

from tagger.materials import documents, markup
from tagger.materials.documents import Text, read_texts
from tagger.text import sentences
from tsg import InputError

WORD = 'xmlns:w="http://schemas.openxmlformats.org/wordprocessingml/2006/main"'


@pytest.fixture
def read(tmp_path):
    def read(name, content, encoding="utf-8"):
        path = tmp_path / name
        path.write_bytes(content.encode() if isinstance(content, str) else content)
        return read_texts(path, encoding)

    return read


@pytest.fixture
def docx(tmp_path):
    def docx(body):
        with zipfile.ZipFile(tmp_path / "made.zip", "w") as archive:
            xml = f"<w:document {WORD}><w:body>{body}</w:body></w:document>"
            archive.writestr("word/document.xml", xml)
        return (tmp_path / "made.zip").read_bytes()

    return docx


def run_of(text):
    return f'<w:r><w:t xml:space="preserve">{text}</w:t></w:r>'


def pdf(*pages):
    """A PDF with these lines on its pages."""
    kids = " ".join(f"{4 + 2 * n} 0 R" for n in range(len(pages)))
    objects = [
        "<< /Type /Catalog /Pages 2 0 R >>",
        f"<< /Type /Pages /Kids [{kids}] /Count {len(pages)} /MediaBox [0 0 900 800] >>",
        "<< /Type /Font /Subtype /Type1 /BaseFont /Helvetica >>",
    ]
    for n, lines in enumerate(pages):
        drawn = "BT /F 10 Tf 14 TL 50 750 Td " + "".join(f"({line})' " for line in lines) + "ET"
        page = f"/Parent 2 0 R /Contents {5 + 2 * n} 0 R /Resources << /Font << /F 3 0 R >> >>"
        objects.append(f"<< /Type /Page {page} >>")
        objects.append(f"<< /Length {len(drawn)} >>\nstream\n{drawn}\nendstream")
    body = "".join(f"{n} 0 obj\n{each}\nendobj\n" for n, each in enumerate(objects, 1))
    return f"%PDF-1.4\n{body}trailer\n<< /Root 1 0 R >>\n%%EOF\n"


def split(texts):
    [text] = texts
    return [sentence.text for sentence in sentences(text.text)]


def test_text_is_the_same_however_it_is_saved(read):
    clean = [Text("tea", "The café shut.\nWe left.")]
    assert read("tea.txt", "The café shut.\nWe left.\n") == clean
    assert read("tea.TXT", "\ufeffThe café shut.\r\nWe left.") == clean
    assert read("tea.txt", "The café shut.\rWe left.".encode("utf-16"), "utf-16") == clean
    assert read("tea.txt.gz", gzip.compress("The café shut.\nWe left.".encode())) == clean


def test_markdown_loses_its_marks(read):
    texts = read(
        "a.md",
        "---\nlevel: A2\n---\n# The *Ferry*\n\nWe **were\nwaiting** at [Dover](x.html)\n"
        "Harbour.\n\n- one ticket\n- two bags\n\n\tIt was late.\n\n```python\nprint(1)\n```\n\n"
        "| Who | Why |\n|---|---|\n| Ann | work |\n\n她住得\n很远。",
    )
    assert texts[0].title == "The Ferry"
    assert split(texts) == [
        *["The Ferry", "We were waiting at Dover Harbour.", "one ticket", "two bags"],
        *["It was late.", "Who", "Why", "Ann", "work", "她住得很远。"],
    ]
    assert read("b.md", '---\ntitle: "Tides"\n---\nIt rose.') == [Text("Tides", "It rose.")]
    assert split(read("c.md", "---\nIt rose.\n\n---\nIt fell.")) == ["It rose.", "It fell."]


def test_html_keeps_only_what_a_reader_sees(read):
    texts = read(
        "a.html",
        "<!DOCTYPE html><head><title>Fish &amp; chips</title><style>p {}</style>"
        "<script>var no = 1;</script><nav>Home</nav><!-- unseen --><p hidden>Key</p>"
        "<p>She <b>was</b>n't\n  eat<i>ing</i>.<sup><a href='#n'>[1]</a></sup>"
        "<p>Type &lt;script&gt; here<table><tr><td>one<td>two</table>"
        "<p><ruby>学<rp>(</rp><rt>xué</rt><rp>)</rp></ruby>校很大。<p>A: Hi<br>\nB: Hello",
    )
    assert texts[0].title == "Fish & chips"
    assert split(texts) == [
        *["She wasn't eating.", "Type <script> here", "one", "two", "学校很大。"],
        *["A: Hi", "B: Hello"],
    ]


def test_html_with_thousands_of_unclosed_tags(read):
    assert len(split(read("a.htm", "<p><font>It rained." * 1500))) == 1500


@pytest.mark.parametrize(
    ("declared", "saved", "text"),
    [
        ("iso-8859-1", "cp1252", "It’s a café."),
        ("gb2312", "gbk", "朱镕基来了。"),
        ("x", "utf-8", "é"),
        ("utf-16", "utf-8", "é"),
        ("utf-16", "utf-16", "é"),
    ],
)
def test_html_names_its_own_encoding(read, declared, saved, text):
    assert split(read("a.html", f'<meta charset="{declared}"><p>{text}'.encode(saved))) == [text]


def test_json_lines_hold_a_document_each(read):
    rows = [{"Title": "One", "Text": "It rained."}, {"pages": ["A.", "B."]}, {"text": "x\ud83d\0"}]
    assert read("a.jsonl", "\r\n\r\n".join(map(json.dumps, rows))) == [
        Text("One", "It rained.", 1),
        Text("a, line 3", "A.\n\nB.", 3),
        Text("a, line 5", "x\ufffd\ufffd", 5),
    ]


def test_word_files_with_tables_and_tracked_changes(read, docx):
    heading = '<w:pPr><w:pStyle w:val="Heading1"/></w:pPr>'
    texts = read(
        "a.docx",
        docx(
            f"<w:p>{heading}{run_of('Unit 3')}</w:p><w:p>{run_of('He w')}{run_of('as ')}"
            "<w:del><w:r><w:delText>run</w:delText></w:r></w:del>"
            f"<w:ins>{run_of('running')}</w:ins>{run_of(' &lt;fast&gt;.')}</w:p>"
            f"<w:tbl><w:tr><w:tc><w:p>{run_of('In a cell')}</w:p></w:tc></w:tr></w:tbl>"
        ),
    )
    assert texts[0].title == "Unit 3"
    assert split(texts) == ["Unit 3", "He was running <fast>.", "In a cell"]


@pytest.mark.parametrize("width", [38, 70, 120])
def test_pdf_sentences_run_over_lines_and_pages(read, width):
    names = ["Ann", "Bartholomew", "Cy", "Dolores", "Ed", "Frederica", "Gus", "Hal"] * 3
    prose = [f"On Monday {name} met Peter Brown and Mary Smith in New York." for name in names]
    lines = ["The Trip", *textwrap.wrap(" ".join(prose), width)]
    size = len(lines) // 3 + 1
    pages = [
        ["Unit 3", *lines[n * size : (n + 1) * size], "School", f"- {n + 1} -"] for n in range(3)
    ]
    assert split(read("a.pdf", pdf(*pages))) == ["The Trip", *prose]


def test_pdf_hyphens(read):
    lines = ["This is yet another long exam-", "ple of the work of a well-", "known writer."]
    assert split(read("a.pdf", pdf(lines))) == [
        "This is yet another long example of the work of a well-known writer."
    ]


@pytest.mark.parametrize(
    ("name", "content", "cause"),
    [
        ("a.txt", b"Fine.\ncaf\xe9", "line 2: not utf-8.*--encoding"),
        ("a.html", b"<p>caf\xe9", "--encoding"),
        ("a.txt.gz", gzip.compress(b"It rained.")[:-9], "truncated"),
        ("a.jsonl", '{"text": "Hi."}\n{"text": ', "line 2: not a JSON object"),
        ("a.jsonl", '{"id": 1}', 'line 1: expected an object such as {"text"'),
        ("a.jsonl", "[" * 100_000, "not a JSON object"),
        ("a.docx", b"\xd0\xcf\x11\xe0", "old .doc"),
        ("a.pdf", "%PDF-1.4\n1 0 obj", "damaged"),
        ("a.pdf", "", "damaged"),
    ],
    ids=range(9),
)
def test_a_broken_file_is_named_with_the_cause(read, name, content, cause):
    with pytest.raises(InputError, match=f"{name}.*{cause}"):
        read(name, content)


def test_broken_and_oversized_content(read, docx, monkeypatch):
    with pytest.raises(InputError, match=r"a\.docx: cannot be read"):
        read("a.docx", docx("<w:p>"))
    monkeypatch.setattr(markup, "MAX_WORD_XML_BYTES", 100)
    monkeypatch.setattr(documents, "MAX_CHARACTERS", 100)
    with pytest.raises(InputError, match="over 100 bytes"):
        read("a.docx", docx("<w:p/>" * 30))
    for name, line in ("a.txt", "It rained.\n"), ("a.jsonl", '{"text": "It rained."}\n'):
        with pytest.raises(InputError, match="over 100 characters"):
            read(name, line * 11)
