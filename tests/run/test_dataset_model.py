"""Files come, change, move, break and go, runs are cut short, and a plain model says what the rows must be.

Every version of every text has its own number of words, by which its row is known.
PROSA_EXAMPLES=1000 searches for longer.
"""

import contextlib
import itertools
import os
import shutil
import tempfile
from collections import Counter
from dataclasses import dataclass, field
from pathlib import Path

import polars as pl
import pyarrow.parquet as pq
import pytest
from hypothesis import HealthCheck, Phase, settings
from hypothesis import strategies as st
from hypothesis.stateful import RuleBasedStateMachine, initialize, precondition, rule

import prosa
from prosa.errors import BadFilesError
from prosa.run.store import changes
from tests.run.corpora import extract, manifest_of, parts_of
from tests.run.cuts import cut_after

PICK = st.integers(0, 11)
FOLDERS = ("low", "high")


@dataclass(eq=False)
class Text:
    id: str
    words: int
    #: The dataset must have a row of it.
    is_owed: bool = False
    #: No program could tell an edit from another text, so the row of an earlier version may stay too.
    is_doubtful: bool = False

    @property
    def content(self):
        return "Words " * self.words + "\n\nEnd."


@dataclass(eq=False)
class File:
    name: str
    #: "document", or a table with "ids", with "shared ids" or with "numbers".
    kind: str
    texts: list[Text]
    is_broken: bool = False
    #: What has happened to it, and the texts that it has lost, since the last whole run.
    events: list[str] = field(default_factory=list)
    removed: list[Text] = field(default_factory=list)
    all_removed: list[Text] = field(default_factory=list)


class Dataset(RuleBasedStateMachine):
    @initialize(tables=st.booleans(), labels=st.booleans(), paragraphs=st.booleans(), size=st.integers(1, 4))
    def start(self, tables, labels, paragraphs, size):
        self.home = Path(tempfile.mkdtemp())
        self.root, self.out = self.home / "inbox", self.home / "out"
        self.numbers = itertools.count(10)
        self.has_tables, self.files, self.text_of, self.grade, self.release = tables, [], {}, "A", 1
        self.options = {"indices": "words", "shard_size": 0.001, "unit": "paragraph" if paragraphs else None}
        if not tables:
            self.options["keep"] = ["folder", "grade"] if labels else ["folder"]
            self.options["labels"] = self.home / "grades.csv" if labels else None
        self.end = 0 if paragraphs else 1
        for pick in range(size):
            self.add(pick + size, 3 * size)
        self.update_plainly()

    def teardown(self):
        with contextlib.suppress(AttributeError):
            shutil.rmtree(self.home)

    def new_text(self, kind, pick=0):
        words = next(self.numbers)
        self.text_of[words] = Text(f"shared{pick % 3}" if kind == "shared ids" else f"t{words}", words)
        return self.text_of[words]

    def new_name(self, pick):
        return f"{FOLDERS[pick % 2]}/f{next(self.numbers)}.{'jsonl' if self.has_tables else 'txt'}"

    def pick(self, pick):
        return self.files[pick % len(self.files)]

    def save(self, file):
        (path := self.root / file.name).parent.mkdir(parents=True, exist_ok=True)
        file.is_broken = False
        if file.kind == "document":
            path.write_text(file.texts[0].content)
        else:
            rows = pl.DataFrame([{"id": text.id, "text": text.content} for text in file.texts])
            rows.drop(["id"] * (file.kind == "numbers")).write_ndjson(path)

    @rule(pick=PICK, rows=st.integers(1, 12))
    def add(self, pick, rows):
        kind = ("ids", "shared ids", "numbers")[pick % 3] if self.has_tables else "document"
        texts = [self.new_text(kind, row) for row in range(rows if self.has_tables else 1)]
        self.files.append(file := File(self.new_name(pick), kind, texts))
        self.save(file)

    @rule(pick=PICK, row=PICK)
    def edit(self, pick, row):
        file = self.pick(pick)
        text = file.texts[row % len(file.texts)]
        text.words = next(self.numbers)
        self.text_of[text.words] = text
        file.events.append("edit")
        self.save(file)

    @precondition(lambda self: self.has_tables)
    @rule(pick=PICK, row=PICK, appends=st.booleans())
    def change_rows(self, pick, row, appends):
        file = self.pick(pick)
        if appends or len(file.texts) == 1:
            text = self.new_text(file.kind, row)
            if not any(other.id == text.id and other.is_owed for other in file.texts):  # The id is back.
                for other in self.text_of.values():
                    other.is_owed &= other.id != text.id or other not in file.all_removed
            file.texts.append(text)
            file.events.append("append")
        else:
            file.removed.append(file.texts.pop(row % len(file.texts)))
            file.all_removed.append(file.removed[-1])
            file.events.append("withdraw")
        self.save(file)

    @rule(pick=PICK, keeps_name=st.booleans(), rotates=st.booleans())
    def move(self, pick, keeps_name, rotates):
        file = self.pick(pick)
        old = file.name
        folder, base = old.split("/")
        name = f"{FOLDERS[folder == 'low']}/{base}" if keeps_name else self.new_name(pick)
        if (self.root / name).exists():
            return
        (self.root / name).parent.mkdir(exist_ok=True)
        (self.root / old).rename(self.root / name)
        file.name = name
        file.events.append("move")
        if rotates and self.has_tables and not keeps_name:
            self.files.append(fresh := File(old, "ids", [self.new_text("ids")]))
            self.save(fresh)

    @rule()
    def rename_the_folder(self):
        self.root = self.root.rename(self.home / f"inbox{next(self.numbers)}")
        for file in self.files:
            file.events.append("move")

    @precondition(lambda self: len(self.files) > 1)
    @rule(pick=PICK)
    def remove(self, pick):
        self.files.remove(file := self.pick(pick))
        (self.root / file.name).unlink()
        self.judge(file)

    @precondition(lambda self: self.has_tables)
    @rule(pick=PICK)
    def break_or_mend(self, pick):
        if (file := self.pick(pick)).is_broken:
            self.save(file)
        else:
            file.is_broken = True
            with open(self.root / file.name, "a") as stream:
                stream.write('{"text": "cut sho')

    @precondition(lambda self: self.has_tables)
    @rule()
    def add_a_stray_document(self):
        (self.root / "notes.txt").write_text("Ask Ana about the second class.")

    @rule(grade=st.sampled_from("ABC"), upgrades=st.booleans())
    def change_the_labels_or_the_release(self, grade, upgrades):
        self.grade, self.release = grade, self.release + upgrades

    def run(self, prune, redo):
        if labels := self.options.get("labels"):
            pl.DataFrame({"file": [file.name for file in self.files], "grade": self.grade}).write_csv(labels)
        for file in self.files:
            self.judge(file)
        if prune or redo:
            # --redo moves the rows of a broken file to _set_aside.
            present = {text for file in self.files if not (redo and file.is_broken) for text in file.texts}
            for text in set(self.text_of.values()) - present:
                text.is_owed = False
        with pytest.MonkeyPatch.context() as patch:
            patch.setattr(prosa, "__version__", f"9.{self.release}")
            patch.setattr(changes, "_CLOCK_STEP_NS", 20_000_000)
            return extract(self.root, self.out, prune=prune, redo=redo, **self.options)

    def judge(self, file):
        """Excuse what cannot be told from the files alone."""
        edits = [event for event in file.events if event != "move"]
        is_unnamed = file.kind in ("shared ids", "numbers")
        is_hard_to_follow = "move" in file.events and set(edits) - {"append"}
        if is_hard_to_follow and file.kind != "document":
            is_hard_to_follow = 2 * len(edits) > len(file.texts) - len(edits)
        if is_hard_to_follow or (is_unnamed and (len(edits) > 1 or len(file.texts) == 1)):
            for text in (*file.texts, *file.removed):
                text.is_doubtful = True
        if is_unnamed and {"append", "edit"} & set(edits):  # A text in the place of another is an edit.
            for text in file.removed:
                text.is_owed = False

    @rule(prune=st.booleans(), redo=st.sampled_from([False, False, False, True]))
    def update(self, prune, redo):
        failures = []
        try:
            self.run(prune, redo)
        except BadFilesError as error:
            failures = [failure.input for failure in error.summary.failures]
        assert failures == sorted(file.name for file in self.files if file.is_broken)
        for file in self.files:
            if not file.is_broken:
                file.events, file.removed = [], []
                for text in file.texts:
                    text.is_owed = True
        rows = self.check_nothing_is_lost()
        if failures:
            return
        live = rows.filter(pl.col("row").is_not_null(), prosa_version=f"9.{self.release}")
        columns = ["id", "words", *self.options.get("keep", ())]
        found, expected = Counter(live.select(columns).rows()), Counter(self.expected_rows(len(columns)))
        assert expected <= found
        if prune or redo:
            assert expected == found and len(live) == len(rows)
        assert parts_of(self.out) == set(manifest_of(self.out)["parts"])
        assert not os.listdir(self.out / "_staging") and not any(map(Path.is_symlink, self.out.iterdir()))
        assert self.run(False, False).executor is None

    @rule()
    def update_plainly(self):
        self.update(False, False)

    @rule(prune=st.booleans(), redo=st.booleans(), steps=st.integers(0, 50), full_disk=st.booleans())
    def cut_short(self, prune, redo, steps, full_disk):
        with cut_after(steps, full_disk), contextlib.suppress(BadFilesError):
            self.run(prune, redo)
        self.check_nothing_is_lost()

    def expected_rows(self, width):
        for file in self.files:
            for number, text in enumerate(file.texts, 1):
                name = {"document": file.name, "numbers": f"{file.name}:{number}"}.get(file.kind, text.id)
                yield (name, text.words, file.name.split("/")[0], self.grade)[:width]

    def check_nothing_is_lost(self):
        rows = pl.read_parquet(f"{self.out}/*.parquet")
        assert pq.read_table(self.out).shape == rows.shape
        if self.options["unit"]:
            assert 2 * len(rows.filter(unit=1)) == len(rows)
            rows = rows.filter(unit=1)
        rows = rows.with_columns(pl.col("words") - self.end)
        counts = Counter(self.text_of[words] for words in rows["words"])
        assert not [text for text in self.text_of.values() if text.is_owed and not counts[text]]
        assert not [text for text, count in counts.items() if count > 1 and not text.is_doubtful]
        return rows


TestDataset = Dataset.TestCase
TestDataset.settings = settings(
    max_examples=int(os.environ.get("PROSA_EXAMPLES", 100)),
    stateful_step_count=25,
    derandomize=True,
    database=None,
    deadline=None,
    suppress_health_check=list(HealthCheck),
    phases=[Phase.generate],
)
