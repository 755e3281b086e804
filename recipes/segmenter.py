"""Train the network that finds sentences in text without stops: python -m recipes.segmenter LANGUAGE DATA

It learns from punctuated text, of which each passage loses its stops, and by chance its commas and capitals.
"""

import argparse
import re
from collections.abc import Iterator
from pathlib import Path

import numpy as np
import polars as pl
import torch
from torch import nn

from prosa.annotation import Stage, open_annotator
from prosa.annotation import segmenter as net
from prosa.corpus.batches import BATCH_BYTES, slices
from prosa.language.pack import DATA
from prosa_kernels.annotate.sentence_starts import LARGEST_VALUE, REACHES, UNIT, WEIGHT_UNIT
from prosa_kernels.annotate.vectors import EMBEDDING
from prosa_kernels.hashing import build_table
from prosa_kernels.jit import Array
from prosa_kernels.model.tokens import Tokens
from recipes.teacher.sentences import treebank_text

#: Each source, with the weight of each of its words.
SOURCES = {
    "en": {
        "text/en_wikipedia": 3, "text/en_novels": 6, "corpora/summaries": 20, "corpora/onestopenglish": 30,
        "en_ewt-train": 40, "en_gum-train": 40, "en_eslspok-train": 60,
    },
    "pt": {
        "text/pt_wikipedia": 10, "corpora/essay_br": 30, "corpora/porsimples": 40, "pt_bosque-train": 40,
        "retold:text/pt_wikipedia": 30, "retold:corpora/porsimples": 50, "retold:pt_bosque-train": 100,
    },
}  # fmt: skip
#: There is no Portuguese speech to learn from, so short sentences are made to open as spoken ones do.
OPENERS = ["", "", "", "", "", "", "E ", "E ", "E ", "Aí ", "E aí ", "Daí ", "Então ", "Depois ", "Mas "]
WIDTH, VOCABULARY = EMBEDDING, 8000
PASSAGE, PASSAGES, STEPS = 96, 32, 8000
#: A longer sentence is often a pupil's run-on, or a list.
LONGEST_SENTENCE = 45
_LARGEST_EMBEDDING = 127 / UNIT


def _texts(data: Path, source: str) -> pl.Series:
    if source.startswith("retold:"):
        return _retold(_texts(data, source.removeprefix("retold:")))
    if "/" in source:
        return pl.read_parquet(data / f"{source}.parquet")["text"]
    sentences = re.findall("^# text = (.*)", treebank_text(data, source), re.MULTILINE)
    return pl.Series(["\n\n".join(sentences)])


def _retold(texts: pl.Series) -> pl.Series:
    sentences = texts.str.extract_all(r"\p{Lu}[^.?!\n]*[.?!]").explode().drop_nulls()
    short = sentences.filter(sentences.str.contains(r"^\p{L}+( \p{L}+,?){2,13}[.?!]$"))
    openers = np.random.default_rng(0).choice(OPENERS, len(short))
    retold = [
        opener + each[0].lower() + each[1:] if opener else each
        for opener, each in zip(openers, short, strict=True)
    ]
    return pl.Series([" ".join(retold[at : at + 20]) for at in range(0, len(retold), 20)])


def _annotated(language: str, texts: pl.Series) -> Iterator[Tokens]:
    for part in slices(texts.to_frame(), BATCH_BYTES):
        yield open_annotator("builtin", language).annotate(part.to_series(), Stage.WORDS)


def _vocabulary(language: str, data: Path) -> Array:
    counts = [
        pl.DataFrame({"word": tokens.types.hash, "count": weight * _counts(tokens)})
        for source, weight in SOURCES[language].items()
        for tokens in _annotated(language, _texts(data, source))
    ]
    totals = pl.concat(counts).group_by("word").sum().sort("count", "word", descending=True)
    return np.sort(totals["word"].head(VOCABULARY).to_numpy())


def _counts(tokens: Tokens) -> Array:
    return np.bincount(tokens.word_form, minlength=len(tokens.types.hash))


def _examples(tokens: Tokens, vocabulary: Array) -> Array:
    """A row for each word of the usable sentences: its description, and whether it starts one."""
    lengths = np.diff(tokens.sentence_words)
    has_stop = tokens.word_first[tokens.sentence_words[1:] - 1] < tokens.sentence_tokens[1:] - 1
    chosen = np.flatnonzero(np.repeat(has_stop & (lengths <= LONGEST_SENTENCE), lengths))
    words = net.Words(tokens.form, tokens.shape, tokens.word_form, tokens.word_first)
    described = net.describe_words(build_table(vocabulary), words, tokens.types, chosen)
    return np.column_stack([described, np.isin(chosen, tokens.sentence_words)]).astype(np.int16)


def _spoiled(passages: Array, random: np.random.Generator) -> tuple[torch.Tensor, torch.Tensor]:
    """The passages as people write without stops, and where their sentences start."""

    def happens(never: float, always: float) -> Array:
        """In a share of the passages never, in a share always, and in the rest now and then."""
        rate = (random.random((len(passages), 1)) - never) / (1 - never - always)
        return random.random(passages.shape[:2]) < rate

    rows, starts = passages[..., :-1].astype(np.int64), passages[..., -1] == 1
    case, mark = rows[..., net.CASE], rows[..., net.MARK]
    is_bare = random.random((len(passages), 1)) < 0.4
    keeps_capital = np.where(starts, happens(0.4, 0.3), happens(0.1, 0.7)) & ~is_bare
    case[(case == net.CAPITALISED) & ~keeps_capital] = net.LOWER_CASE
    mark[starts] = net.COMMA
    mark[~np.where(starts, happens(0.45, 0.3), happens(0.25, 0.5)) | is_bare] = net.NO_MARK
    rows[..., net.WORD][random.random(starts.shape) < 0.02] = net.RARE_WORD
    return torch.from_numpy(rows), torch.from_numpy(starts).float()


class Network(nn.Module):
    def __init__(self) -> None:
        super().__init__()
        self.embeddings = nn.EmbeddingBag(net.RARE_WORD + 1 + VOCABULARY, WIDTH, mode="sum")
        nn.init.normal_(self.embeddings.weight, std=0.05)
        self.layers = nn.ModuleList(nn.Linear(3 * WIDTH, WIDTH) for _ in REACHES)
        self.output = nn.Linear(WIDTH, 1)

    def forward(self, rows: torch.Tensor) -> torch.Tensor:
        values = self.embeddings(rows.flatten(0, 1)).unflatten(0, rows.shape[:2])
        for reach, layer in zip(REACHES, self.layers, strict=True):
            padded = nn.functional.pad(values, (0, 0, reach, reach))
            window = torch.cat([padded[:, : rows.shape[1]], values, padded[:, 2 * reach :]], 2)
            values = values + layer(window).relu()
        return self.output(values)[..., 0]


def _whole_numbers(layer: nn.Linear) -> Array:
    stacked = torch.cat([layer.weight.T * WEIGHT_UNIT, layer.bias[None] * UNIT]).detach().round()
    assert stacked.abs().sum(0).max() * LARGEST_VALUE < 2**31
    return stacked.numpy().astype(np.int16)


def build(language: str, data: Path) -> None:
    torch.manual_seed(0)
    random, vocabulary = np.random.default_rng(0), _vocabulary(language, data)
    sources = [
        np.concatenate([_examples(each, vocabulary) for each in _annotated(language, _texts(data, source))])
        for source in SOURCES[language]
    ]
    sizes = np.array([len(source) for source in sources])
    shares = sizes * list(SOURCES[language].values())
    examples, firsts = np.concatenate(sources), np.cumsum(sizes) - sizes
    network = Network()
    optimiser = torch.optim.AdamW(network.parameters(), weight_decay=0.05, fused=True)
    schedule = torch.optim.lr_scheduler.OneCycleLR(optimiser, 6e-3, total_steps=STEPS, pct_start=0.05)
    for step in range(STEPS):
        drawn = random.choice(len(sources), PASSAGES, p=shares / shares.sum())
        openings = firsts[drawn] + random.integers(sizes[drawn] - PASSAGE)
        rows, starts = _spoiled(examples[openings[:, None] + np.arange(PASSAGE)], random)
        loss = nn.functional.binary_cross_entropy_with_logits(network(rows), starts)
        optimiser.zero_grad()
        loss.backward()
        optimiser.step()
        schedule.step()
        network.embeddings.weight.data.clamp_(-_LARGEST_EMBEDDING, _LARGEST_EMBEDDING)
        if step % 500 == 0:
            print(f"step {step}: loss {loss.item():.3f}", flush=True)
    trained = (
        vocabulary,
        (network.embeddings.weight.detach() * UNIT).round().numpy().astype(np.int8),
        np.stack([_whole_numbers(layer) for layer in network.layers]),
        _whole_numbers(network.output)[:, 0],
    )
    (folder := DATA / language / "segmenter").mkdir(exist_ok=True)
    for name, array in zip(net.FILES, trained, strict=True):
        np.save(folder / f"{name}.npy", np.ascontiguousarray(array))


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("language", choices=list(SOURCES))
    parser.add_argument("data", type=Path)
    options = parser.parse_args()
    build(options.language, options.data)
