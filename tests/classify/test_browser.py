"""The report and the judge's page in headless Chromium."""

import os
import shutil
import subprocess

import pytest

CHROMIUM = shutil.which("chromium") or shutil.which("chromium-browser")
pytestmark = pytest.mark.skipif(not CHROMIUM, reason="Chromium is not installed")

# If this ran, the page would hold the word that it spells.
SCRIPT = "<script>document.write('inje'+'cted')</script>"


def rendered(page, profile):
    """The document as the browser has it after loading."""
    flags = ["--headless", "--disable-gpu", "--disable-quic", "--no-first-run", "--disable-sync"]
    flags += ["--disable-background-networking", "--disable-component-update"]
    flags += ["--no-sandbox"] * (hasattr(os, "geteuid") and os.geteuid() == 0)
    command = [CHROMIUM, *flags, f"--user-data-dir={profile}", "--dump-dom", page.as_uri()]
    return subprocess.run(command, capture_output=True, encoding="utf-8", check=True).stdout


def test_the_script_runs_where_it_is_not_escaped(tmp_path):
    (tmp_path / "page.html").write_text(SCRIPT)
    assert "injected" in rendered(tmp_path / "page.html", tmp_path / "profile")


def test_the_report_shows_trees_and_keeps_text_as_text(run, tmp_path):
    rows = [f"1\tOwl {n} hunts {SCRIPT} .\n0\thunts {n} Owl the .\n" for n in range(40)]
    (tmp_path / "data.tsv").write_text("label\tsentence\n" + "".join(rows))
    run("classify.run", "--data", tmp_path / "data.tsv", "--tokenized", "-o", tmp_path)
    page = rendered(tmp_path / "report.html", tmp_path / "profile")
    assert "&lt;script&gt;" in page
    assert "<svg" in page
    assert "injected" not in page


def test_the_judges_page_marks_spans_and_keeps_text_as_text(run, tmp_path):
    text = f"She have three childs at school.\nThe page said {SCRIPT} to me.\n"
    done = run("classify.judge", "--format", "html", stdin=text)
    (tmp_path / "page.html").write_text(done.stdout, encoding="utf-8")
    page = rendered(tmp_path / "page.html", tmp_path / "profile")
    assert "<mark" in page
    assert "document.write" in page
    assert "injected" not in page
