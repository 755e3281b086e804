"""Training that would not fit in memory is refused before it starts."""

import pytest

import prosa
from prosa import limits
from prosa.errors import InputError
from prosa.training import memory, reading
from prosa.training.candidates import Candidate

AUTO, FOREST = [Candidate("auto", ())], [Candidate("forest", ())]
#: 100,000 essays of 400 words.
LARGE = memory.Size(bytes=215e6, words=40e6, cells=35e6, counts=270e6)


@pytest.mark.parametrize(
    ("groups", "files"),
    [
        ("0::/job/step", {"job/step/memory.max": "max", "job/memory.max": "5000000"}),
        ("0::/", {"memory.max": "5000000"}),
        ("5:cpu:/a\n4:memory:/docker/a", {"memory/memory.limit_in_bytes": "5000000", "a/memory.max": "1"}),
    ],
)
def test_a_containers_or_a_schedulers_limit_counts(monkeypatch, tmp_path, groups, files):
    for name, content in {"own": groups, **files}.items():
        (tmp_path / name).parent.mkdir(parents=True, exist_ok=True)
        (tmp_path / name).write_text(content + "\n")
    monkeypatch.setattr(limits, "_GROUPS", tmp_path)
    monkeypatch.setattr(limits, "_OWN_GROUPS", tmp_path / "own")
    assert limits.memory_limit() == 5_000_000


@pytest.mark.parametrize("command", [prosa.train, prosa.compare, prosa.describe])
@pytest.mark.parametrize(("limit", "message"), [(1e3, "GB of texts need over"), (3e8, "90 texts need about")])
def test_a_job_too_large_is_refused_before_its_texts_are_annotated(
    monkeypatch, levels, command, limit, message
):
    monkeypatch.setattr(memory, "memory_limit", lambda: limit)
    monkeypatch.delattr(reading, "measure_texts")
    monkeypatch.delattr(reading, "fit_finders")
    with pytest.raises(InputError, match=message):
        command(levels, "grade", lang="en", indices="words", workers=1)


def test_a_job_that_just_fits_is_done(monkeypatch, levels, quick):
    monkeypatch.setattr(memory, "memory_limit", lambda: memory.Size(1e5, 0, 0, 0).held)
    assert prosa.train(levels, "level", **quick).estimates[0]["rows"] == 90


def test_the_refusal_says_how_much_would_fit(monkeypatch):
    monkeypatch.setattr(memory, "memory_limit", lambda: 3e9)
    memory.check_memory(LARGE, 100_000, AUTO)
    with pytest.raises(InputError, match=r"has 3\.0 GB: use at most 3\d% of the rows"):
        memory.check_memory(LARGE, 100_000, FOREST)
