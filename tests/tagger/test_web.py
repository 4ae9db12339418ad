"""The JSON API, the pages' addresses and the guards, without a browser."""

import json
import re
from html import unescape
from unittest import mock

import pytest

from classify import Judge
from tagger import Tagger
from tagger.materials.indexing import update
from tagger.materials.library import Library, Query
from tagger.sparse import SparseModel
from tagger.web.app import create_app
from tagger.web.models import Models
from tagger.web.pasted import MAX_BYTES, MAX_CHARACTERS

PROGRESSIVE, ALL_FORMS = "TA.PASTPRG.AFF", "TA.PASTPRG.ALL"
TEXTS = {
    "owls": "She was reading when I rang.\n\nThe owls were sleeping. It is late.",
    "cold": "天气越来越冷了。我们去学校。",
    "long": " ".join(f"I have {number} boats." for number in range(305)),
}


@pytest.fixture(scope="module")
def tagger():
    return Tagger.load()


@pytest.fixture(scope="module")
def judge():
    return Judge()


@pytest.fixture(scope="module")
def library(tmp_path_factory, tagger):
    folder = tmp_path_factory.mktemp("materials")
    for name, text in TEXTS.items():
        (folder / f"{name}.txt").write_text(text, "utf-8")
    index = tmp_path_factory.mktemp("index") / "index.db"
    update(index, [folder], tagger)
    return Library.open(index)


@pytest.fixture(scope="module")
def client(library, tagger, judge):
    return create_app(library, Models(tagger, judge), ["Staffroom"]).test_client()


def test_a_profile_of_many_turns_is_what_the_tagger_gives(client, tagger):
    text = "😀 " + " ".join([TEXTS["owls"], TEXTS["cold"], "very " * 700 + "good."] * 2)
    answer = client.post("/api/profile", json={"text": text}).json
    assert answer["sentences"] == [each.to_record() for each in tagger.tag(text)]
    assert {item["label"]: item["count"] for item in answer["items"]}[PROGRESSIVE] == 4
    assert answer["levels"][answer["level"]] == max(answer["levels"].values())


def test_verdicts_point_into_the_text_and_have_their_own_derivations(client, judge):
    text = "My Day\n\n我很好。\nWe talked about the weather. She have three dogs."
    heading, chinese, good, bad = client.post("/api/judge", json={"text": text}).json["sentences"]
    assert (heading["sentence"], chinese["status"]) == ("My Day", "other_language")
    assert chinese["derivation"] is None
    assert good["probability"] == pytest.approx(judge.sentence(good["sentence"]).probability)
    assert bad["derivation"]["tokens"] == ["She", "have", "three", "dogs", "."]
    worst = bad["spans"][0]
    assert "have" in text[worst["start"] : worst["end"]] == worst["text"]
    assert set(worst["fragments"]) <= set(bad["derivation"]["fragments"])


def test_a_judged_sentence_is_parsed_once(client, judge):
    parser = judge.classifier.extractor.analyzer.beam_parser
    with mock.patch.object(parser, "parse_batch", wraps=parser.parse_batch) as parse:
        client.post("/api/judge", json={"text": "We left. It rained."})
    assert sum(len(call.args[0]) for call in parse.call_args_list) == 2


def test_search_items_and_documents(client, library):
    answer = client.get("/api/search?item=past+continuous&sentences=1&offset=1&limit=1").json
    assert answer == library.search(Query([ALL_FORMS], None, "", True, 1, 1)).to_record()
    [hit] = answer["hits"]
    assert (answer["total"], hit["path"].endswith("owls.txt")) == (2, True)
    assert client.get(f"/api/documents/{hit['document']}").json["text"] == TEXTS["owls"]
    assert client.get("/api/search?text=学校").json["hits"][0]["title"] == "cold"


@pytest.mark.parametrize("typed", ["past prog", "PASTPRG", "past progresive", "past continuous"])
def test_an_item_is_found_however_it_is_typed(client, typed):
    first = client.get("/api/items", query_string={"find": typed}).json["items"][0]
    assert (first["label"], first["sentences"], first["documents"]) == (PROGRESSIVE, 2, 1)


def test_items_that_no_text_uses_are_found_but_not_listed(client):
    found = client.get("/api/items?find=把").json["items"]
    assert found
    assert all("把" in item["name"] and not item["sentences"] for item in found)
    assert all(item["sentences"] for item in client.get("/api/items").json["items"])


@pytest.mark.parametrize(
    ("sent", "address"),
    [
        ("text=&level=&to=&sentences=&find=", "/"),
        ("text=a+b&level=A2&to=B1&sentences=1&find=", "/?level=A2-B1&text=a+b&sentences=1"),
        ("level=&to=HSK3", "/?level=HSK1-HSK3"),
        ("level=B1&to=B1", "/?level=B1"),
        ("item=CC&find=mod&pick=DT.the", "/?item=CC&item=DT.the"),
        ("find=Past+Progressive&page=2", f"/?item={ALL_FORMS}"),
        ("text=boats&sentences=1&page=99", "/?text=boats&sentences=1&page=16"),
    ],
)
def test_the_form_leads_to_a_tidy_address(client, sent, address):
    assert client.get(f"/?{sent}").location == address


def test_a_hit_late_in_a_long_document_opens_the_page_that_has_it(client):
    found = client.get("/?text=303&sentences=1").text
    address = unescape(re.search(r'href="(/documents/[^#]*)#s303"', found)[1])
    page = client.get(address).text
    assert re.search(r'id="s303"[^>]*>I have <mark>303</mark> boats', page)
    assert "Page 2 of 2" in page
    assert "I have 299" not in page
    assert client.get(f"{address}&bars=1").text.count('class="tagged"') == 5


@pytest.mark.parametrize(
    ("address", "status", "cause"),
    [
        ("/search?level=Z9", 400, "not a level"),
        ("/search?items=CC", 400, "unknown parameter"),
        ("/search?limit=101", 400, "from 0 to 100"),
        ("/search?offset=-1", 400, "whole number"),
        ("/search?sentences=maybe", 400, "1 or 0"),
        ("/items?find=" + "a" * 201, 400, "at most 200"),
        ("/documents/99", 404, "no such document"),
        ("/documents/" + "9" * 5000, 404, ""),
        ("/profile", 405, "not allowed"),
        ("/nothing", 404, "not found"),
    ],
    ids=lambda value: str(value)[:24],
)
def test_a_bad_address_gets_its_cause_as_json(client, address, status, cause):
    answer = client.get(f"/api{address}")
    assert answer.status_code == status
    assert cause in answer.json["error"]


def test_a_misspelt_item_gets_suggestions(client):
    offered = client.get("/api/search?item=past+progresive").json["suggestions"]
    assert offered[0] == {"label": ALL_FORMS, "name": "Past progressive, all forms"}
    page = client.get("/?item=past+progresive&text=owls")
    assert page.status_code == 400
    assert f'href="/?item={ALL_FORMS}&amp;text=owls">Past progressive, all forms<' in page.text


def test_one_form_leads_to_all_forms(client):
    link = f'href="/?item=CC&amp;item={ALL_FORMS}">Find all its forms'
    assert link in client.get(f"/?item={PROGRESSIVE}&item=CC").text
    page = client.get(f"/?item={ALL_FORMS}").text
    assert "<mark>were sleeping</mark>" in page
    assert "Find all its forms" not in page


def test_a_model_of_one_language_says_so_in_the_pages_own_terms(library, tagger, judge):
    english = Tagger("sparse", SparseModel({"en": tagger.model.parts["en"]}))
    client = create_app(library, Models(english, judge)).test_client()
    page = client.post("/profile", data={"text": "We left.\n我们去学校。"})
    assert page.status_code == 400
    assert "Paste English text" in page.text
    assert "knows no Chinese; leave out '我们去学校。'" in unescape(page.text)


@pytest.mark.parametrize(
    ("body", "status", "cause"),
    [
        (b"We left.", 400, "JSON object"),
        (b'{"text": ["We", "left"]}', 400, "JSON object"),
        (b'{"text": "caf\xe9"}', 400, "UTF-8"),
        (b"[" * 100_000, 400, "JSON object"),
        (b'{"text": "a \\ud83d"}', 400, "surrogate"),
        (b'{"text": "a", "lang": "fr"}', 400, "en or zh"),
        (b'{"text": "a", "language": "en"}', 400, "unknown field"),
        (json.dumps({"text": "a" * (MAX_CHARACTERS + 1)}), 413, "100,000 characters"),
        (b" " * (MAX_BYTES + 1), 413, "100,000 characters"),
    ],
    ids=lambda value: str(value)[:24],
)
def test_a_bad_body_gets_its_cause_as_json(client, body, status, cause):
    answer = client.post("/api/profile", data=body)
    assert answer.status_code == status
    assert cause in answer.json["error"]


def test_the_longest_text_fits_however_it_is_encoded(client):
    text = "We left.\n" + "😀" * (MAX_CHARACTERS - 9)
    assert len(client.post("/api/profile", json={"text": text}).json["sentences"]) == 1
    assert client.post("/profile", data={"text": text.replace("\n", "\r\n")}).status_code == 200


@pytest.mark.parametrize(
    ("text", "status", "cause"),
    [(" ... ", 400, "no words"), ("word " * 20_001, 413, "100,000 characters")],
    ids=["empty", "long"],
)
def test_a_refused_text_stays_in_its_box(client, text, status, cause):
    page = client.post("/judge", data={"text": text})
    assert page.status_code == status
    assert cause in page.text
    assert f">\n{text}</textarea>" in page.text
    assert page.cache_control.no_store


@pytest.mark.parametrize(
    ("host", "status"),
    [
        ("localhost:8000", 200),
        ("127.0.0.1:8000", 200),
        ("[::1]:8000", 200),
        ("staffroom", 200),
        ("example.test:8000", 403),
        ("localhost.example.test", 403),
        ("127.0.0.1.example.test", 403),
    ],
)
def test_only_the_servers_own_names_are_answered(client, host, status):
    assert client.get("/api/items", headers={"Host": host}).status_code == status


def test_other_sites_and_uploads_are_refused(client):
    foreign = {"Sec-Fetch-Site": "cross-site"}
    assert client.post("/api/judge", json={"text": "Hi."}, headers=foreign).status_code == 403
    upload = client.post("/judge", data={"text": "Hi."}, content_type="multipart/form-data")
    assert upload.status_code == 415


def test_a_fault_is_logged_without_the_text(client, tagger, monkeypatch, capsys):
    def fail(sentences):
        raise KeyError(sentences[0].text)

    monkeypatch.setattr(tagger, "profiles", fail)
    answer = client.post("/api/profile", json={"text": "Zebedee"})
    logged = capsys.readouterr().err
    assert answer.status_code == 500
    assert "KeyError" in logged
    assert "Zebedee" not in logged + answer.text
