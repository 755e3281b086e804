import logging

import pytest


@pytest.fixture
def save(tmp_path):
    """Writes a file under the test's folder, and gives its path."""

    def write(name, content, encoding="utf-8"):
        path = tmp_path / name
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_bytes(content if isinstance(content, bytes) else content.encode(encoding))
        return path

    return write


@pytest.fixture
def said(caplog, monkeypatch):
    """What Prosa has logged."""
    monkeypatch.setattr(logging.getLogger("prosa"), "propagate", True)
    caplog.set_level(logging.INFO, "prosa")
    return caplog
