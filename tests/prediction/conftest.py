import json

import pytest


@pytest.fixture
def predict(cli, trained, tmp_path, monkeypatch):
    """Runs `hf-cpkd predict` in the test's folder. Returns the rows on stdout, and the messages."""
    monkeypatch.chdir(tmp_path)

    def run(command, error=None):
        finished = cli("predict", "--model", trained, *command.split(), error=error)
        return list(map(json.loads, finished.out.splitlines())), finished.err

    return run
