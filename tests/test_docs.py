"""Runs the examples of the docs, with a tiny model and small corpora under the names that they use."""

import re
import shutil

import pandas as pd
import pytest

from tests.support import corpora, tiny
from tests.support.checks import ROOT, python, use_as_bundled

PAGES = {page.name: page for page in (ROOT / "README.md", *sorted(ROOT.glob("docs/*.md")))}
EXAMPLES = {
    name: re.findall(r"```python\n(.*?)```", page.read_text(encoding="utf-8"), re.DOTALL)
    for name, page in PAGES.items()
}


@pytest.mark.parametrize("name", [name for name, examples in EXAMPLES.items() if examples])
def test_examples_run(name, cli, backbone, trained, hub, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    monkeypatch.syspath_prepend(tmp_path)
    shutil.copytree(trained, "runs/demo")
    use_as_bundled(trained, monkeypatch)
    shutil.copytree(ROOT / "metrics", "metrics")
    corpora.write_standoff(tmp_path / "PDTB-3.0/data")
    (tmp_path / "pairs.csv").write_text("arg1,arg2,relation\na,b,Temporal\nc,d,Comparison\n")
    (tmp_path / "essay.txt").write_text("It rained. But we went out.")
    essays = pd.DataFrame({"grade": [3, 5], "text": ["No.", "It rained. We left."]})
    essays.to_excel("essays.xlsx", index=False)
    essays.to_csv("essays.csv", index=False)
    for command in re.findall(
        r"^hf-cpkd ((?:predict|export) [^#\n]*)", PAGES[name].read_text(encoding="utf-8"), re.MULTILINE
    ):
        cli(*command.split())
    namespace = {}
    for example in EXAMPLES[name]:
        if file := re.match(r"# (\w+\.py)\n", example):
            (tmp_path / file[1]).write_text(example)
        else:
            exec(example.replace("FacebookAI/roberta-base", backbone), namespace)
    assert {"pipe", "data", "scores"} & namespace.keys()


@pytest.mark.parametrize("name", PAGES)
def test_links_lead_somewhere(name):
    targets = re.findall(r"\]\((?!http)([^)#]+)", PAGES[name].read_text(encoding="utf-8"))
    assert [target for target in targets if not (PAGES[name].parent / target).exists()] == []


def test_the_demos_predictions(trained, pipe):
    printed = python(ROOT / "examples/label_pairs.py", trained)
    assert f"The road was icy. [{pipe(tiny.PAIRS[0])['connective']}] Traffic crawled." in printed
