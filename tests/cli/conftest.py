import os
from pathlib import Path
from types import SimpleNamespace
from unittest.mock import patch

import pytest

from prosa import cli


@pytest.fixture
def samples():
    return Path(__file__).parents[2] / "data/samples"


@pytest.fixture
def command(capfd):
    """Runs a command line in this process, and gives its `status`, `out` and `err`."""

    def run(*arguments):
        with patch.dict(os.environ):  # which --workers changes
            status = cli.run(list(map(str, arguments)))
        out, err = capfd.readouterr()
        return SimpleNamespace(status=status, out=out, err=err)

    return run
