import html
import os
import re
import shutil
import subprocess
from pathlib import Path

import pytest

from hf_cpkd.prediction import page

TEXT = "We wrote <script>document.title = 'ran'</script> & left. The <b>road</b> was icy. But we got home.\n\n* * *"
_FLAGS = (
    "--headless --disable-gpu --disable-quic --no-first-run --disable-background-networking "
    "--disable-component-update --disable-sync"
)


def check(document, pipe):
    """The page shows all of the text as text, with each connective in its place."""
    implicit, _ = pipe(TEXT)
    shown = html.unescape(re.sub("<[^>]*>", "", document.partition("<main>")[2]))
    mark = f"{implicit['connective']} {implicit['label'].rpartition('.')[2]} {implicit['score']:.2f}"
    assert shown.split() == f"<i>.txt {TEXT}".replace("left.", f"left. {mark}").replace("But", "But Contrast").split()
    assert "<title>Discourse relations</title>" in document
    assert not re.search("<script|<b>|src=|href=", document)


@pytest.fixture
def written(predict):
    Path("<i>.txt").write_text(TEXT)
    predict("<i>.txt --output page.html")
    return Path("page.html").resolve()


def test_the_page(written, pipe):
    check(written.read_text(encoding="utf-8"), pipe)


@pytest.mark.skipif(not shutil.which("chromium"), reason="chromium is not on PATH")
def test_the_page_in_a_browser(written, pipe, tmp_path):
    as_root = ["--no-sandbox"] if hasattr(os, "geteuid") and os.geteuid() == 0 else []
    command = ["chromium", *_FLAGS.split(), *as_root, f"--user-data-dir={tmp_path / 'profile'}", "--dump-dom"]
    check(subprocess.run([*command, written.as_uri()], capture_output=True, text=True, timeout=120).stdout, pipe)


def test_pairs_and_their_errors(predict):
    Path("in.csv").write_text("arg1,arg2\nIt <rained>.,We left.\n,We left.\n")
    predict("in.csv --output page.html")
    content = Path("page.html").read_text(encoding="utf-8")
    assert re.search(r"<p>It &lt;rained&gt;\. <mark[^>]*>.*</mark> We left\.</p>\n.*Row 1: arg1 is empty", content)


def test_too_much_text_for_a_page(predict, monkeypatch):
    monkeypatch.setattr(page, "MAX_CHARACTERS", 10)
    Path("a.txt").write_text(TEXT)
    predict("a.txt --output page.html", error="A page holds up to 10 characters")
