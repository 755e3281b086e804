"""The finders of padding, learnt from the training texts before their features are computed.

No label is read. Each training text is trimmed by a finder that learnt nothing from its group, just as a new
text will be, so cross-validation counts the cost of cutting a real passage by mistake.
"""

import dataclasses
import logging
import math
from pathlib import Path
from statistics import NormalDist

import numpy as np
import polars as pl

import prosa_data
from prosa.extraction import Extraction, ExtractionSpec, Extractor
from prosa.labels.cells import places, read_keys
from prosa.labels.groups import link, numbered, split_by
from prosa.language.pack import find_pack
from prosa.model.padding import Finder
from prosa.model.signals import with_tags
from prosa.model.trained import Columns
from prosa.model.usage import Usage, read_words
from prosa.options.groups import LearningOptions
from prosa.training.copies import find_copies
from prosa.training.examples import Finders, Mapper
from prosa.training.limits import upper_limit
from prosa.training.usage import fit_usage, list_words
from prosa.training.validation import read_split
from prosa_kernels.indices.declare import Batch
from prosa_kernels.jit import Array
from prosa_kernels.learn.copies import shingles
from prosa_kernels.learn.digressions import MEASURES, SIZE, find_digressions
from prosa_kernels.learn.echoes import INSTRUCTION, QUOTED
from prosa_kernels.learn.texts import hash_texts

_log = logging.getLogger("prosa")

#: The weight of each measure for each judge of digressions. `python -m recipes.padding` writes it.
JUDGES_FILE = Path(prosa_data.__file__).with_name("padding_judges.csv")
#: For each kind of echo: the share of real texts that it may flag, and the least and most that its limit may
#: be. Repeats are measured as a share of the words, and quotations and instructions in words.
_ECHO_LIMITS = ((0.002, 0.1, 0.4), (0.0005, 30, 300), (0.01, 0, 10))
#: Few texts may hold no echo by chance, so their least limits are higher.
_TEXTS_TO_SHOW_ECHOES, _MOST_LENIENT = 200, 3.3
#: For each judge: that share, and how far the ninth decile of real texts usually is above their median.
_JUDGE_LIMITS = ((0.0055, 2.2), (0.003, 3.2))
#: A long passage of an answer can have ties with the source, so its overhang counts for less.
_OVERHANG_WITH_SOURCE = 0.5
#: What each judge's limit gains for answers to a source. The best answers on an abstract one look like
#: filler, and cutting them by mistake is costly.
_WITH_SOURCE = (0.0, 2.0)
#: `Finder.doubt`. A model of many prompts has none: it is less sure of a topic, and would cut too many
#: real passages.
_DOUBT_WITH_SOURCE, _DOUBT_ON_ONE_PROMPT = 2.0, 2.7
#: The texts that it takes to be trusted as much as what is usual: for the ninth decile, and for the tail.
_TEXTS_FOR_DECILE, _TEXTS_FOR_TAIL = 60, 1000
_FARTHEST = 4.0  # The most that the tail may outreach the ninth decile.
_MARGIN = (
    5.0  # In a judge's units, over the root of the number of texts: their median is unsure by about that.
)
_UNREACHED = 1e6  # The limit where no training text has two parts to compare.
_QUOTING_MARGIN = 1.25  # Raters reward quotations, so cutting them by mistake costs the most.

_FOLDS = 5
_FEWEST_TEXTS, _MOST_TEXTS, _MOST_BYTES = 15, 2000, 5_000_000
_FEWEST_WORDS = 30  # In the median text. Shorter answers have no part that could be told from the rest.

_CLEAN_SENTENCES = "error_free_sentence_ratio"
_EDITED = 0.82  # Published texts have 0.85 to 0.97 of such sentences, and pupils' essays 0.55 to 0.75.
#: A keyword is so many times commoner than in the language. These shares of writers use one if they have a
#: topic in common, and if they have one prompt.
_KEYWORD_ODDS, _ON_A_TOPIC, _ON_ONE_PROMPT = 15, 0.3, 0.75


def _keyword_writers(batch: Batch, words: pl.DataFrame) -> float:
    """The share of writers who used the most widespread keyword."""
    used = words.filter("is_content").group_by("form").agg(pl.len(), pl.col("writer").n_unique())
    odds = used["len"].to_numpy() / len(words) / batch.shared(read_words).general[used["form"]]
    return float(used["writer"].to_numpy()[odds >= _KEYWORD_ODDS].max(initial=0) / words["writer"].n_unique())


def _are_answers(extraction: Extraction, batch: Batch, words: pl.DataFrame) -> bool:
    """Whether the texts were written for a task: they have unedited slips, or share a topic."""
    if _CLEAN_SENTENCES in extraction.frame.columns:
        clean = extraction.frame[_CLEAN_SENTENCES].drop_nulls().to_numpy()
        if len(clean) and clean.mean() < _EDITED:
            return True
    return _keyword_writers(batch, words) >= _ON_A_TOPIC


def _judge_limit(scores: Array, share: float, usual: float) -> float:
    """What about `share` of real texts exceed.

    Their scores have a nearly normal upper tail. That steadies the limit where the texts are few, and keeps
    some padded ones among them from making padding acceptable.
    """
    if not (size := len(scores)):
        return _UNREACHED
    median, decile, seen = np.quantile(scores, [0.5, 0.9, 1 - share])
    reach = decile - median
    reach += max(usual - reach, 0) * _TEXTS_FOR_DECILE / (size + _TEXTS_FOR_DECILE)
    normal = reach * NormalDist().inv_cdf(1 - share) / NormalDist().inv_cdf(0.9)
    tail = np.average([min(seen - median, _FARTHEST * reach), normal], weights=[size, _TEXTS_FOR_TAIL])
    return float(median + tail + _MARGIN / math.sqrt(size))


def _calibrate(batch: Batch, held_out: list[tuple[Usage, Array]], whole: Usage) -> Finder:
    """The finder for `whole`, with judges and limits that suit texts which a usage has not learnt from."""
    readings = [(usage.read(batch), rows) for usage, rows in held_out]
    nothing = np.zeros(len(batch.tokens.sentence_words) - 1, np.uint8)
    judges = pl.read_csv(JUDGES_FILE).drop("measure").to_numpy().T.astype(np.float32, order="C")
    if batch.sources:
        judges[:, MEASURES.index("overhang")] *= _OVERHANG_WITH_SOURCE
    # Each rate is to count by how far it is from that of a usual passage.
    totals = np.sum(
        [find_digressions(*each, nothing, judges, with_totals=True).totals for each in readings], 0
    )
    judges[:, SIZE] -= judges[:, :SIZE] @ totals[:SIZE] / max(totals[SIZE], 1)
    finder, found = Finder(whole, judges, np.zeros(0)), []
    for (usage, _), (reading, rows) in zip(held_out, readings, strict=True):
        echoes = dataclasses.replace(finder, usage=usage).echoes(batch, rows)[1][rows]
        found.append(np.hstack([echoes, finder.digressions(reading, rows, nothing).scores]))
    evidence = np.concatenate(found).T
    leniency = min(1 + _TEXTS_TO_SHOW_ECHOES / evidence.shape[1], _MOST_LENIENT)
    limits = [
        float(np.clip(upper_limit(values, share), least * leniency, most))
        for values, (share, least, most) in zip(evidence[:INSTRUCTION], _ECHO_LIMITS, strict=True)
    ]
    for scores, (share, usual), more in zip(evidence[INSTRUCTION:], _JUDGE_LIMITS, _WITH_SOURCE, strict=True):
        limits.append(_judge_limit(scores[np.isfinite(scores)], share, usual) + more * bool(batch.sources))
    limits[QUOTED - 1] *= _QUOTING_MARGIN
    return dataclasses.replace(finder, limits=np.array(limits))


def _fit(
    extractor: Extractor,
    sample: pl.DataFrame,
    columns: Columns,
    ids: Array,
    given: Array,
    is_sure: bool,
    threads: Mapper,
) -> tuple[Finder, list[Finder], Array] | None:
    """The finder of these texts, one for each fold that has not seen the fold, and the fold of each text."""
    extraction = extractor(sample["text"], sources := columns.sources(sample))
    tokens, is_sound = extraction.tokens, (extraction.flags == "").to_numpy()
    if is_sound.sum() < _FEWEST_TEXTS or np.median(np.diff(tokens.text_words)[is_sound]) < _FEWEST_WORDS:
        return None
    families = find_copies(shingles(tokens), columns.questions(sample)).families
    writers = link(ids, hash_texts(tokens), families)
    groups, batch = link(writers, given), extractor.read(tokens, sources)
    words = list_words(batch, writers, groups).filter(pl.lit(pl.Series(is_sound)).gather("text"))
    if words["group"].n_unique() < 2 or not (is_sure or _are_answers(extraction, batch, words)):
        return None
    # A model with several sources will meet new ones. So its limits are set on sources that it has not seen,
    # and it learns no word that belongs to just one.
    apart = link(groups, columns.questions(sample))
    apart = apart if len(np.unique(apart[is_sound])) > 1 else groups
    words = words.with_columns(group=apart[words["text"]])
    fold_of = np.searchsorted(np.unique(apart[is_sound]), apart) % _FOLDS
    fold_of_word, folds = fold_of[words["text"]], range(fold_of[is_sound].max() + 1)
    # Fold -1 leaves nothing out.
    whole, *usages = threads(lambda fold: fit_usage(batch, words.filter(fold_of_word != fold)), [-1, *folds])
    held_out = [(usages[fold], np.flatnonzero(is_sound & (fold_of == fold))) for fold in folds]
    finder = _calibrate(batch, held_out, whole)
    if batch.sources or _keyword_writers(batch, words) >= _ON_ONE_PROMPT:
        doubt = _DOUBT_WITH_SOURCE if batch.sources else _DOUBT_ON_ONE_PROMPT
        finder = dataclasses.replace(finder, doubt=doubt)
    return finder, [dataclasses.replace(finder, usage=usage) for usage, _ in held_out], fold_of


def _sample(rows: Array, sizes: Array) -> Array:
    rows = np.random.default_rng(0).permutation(rows)[:_MOST_TEXTS]
    return np.sort(rows[np.cumsum(sizes[rows]) <= _MOST_BYTES])


def fit_finders(
    frame: pl.DataFrame,
    is_labelled: Array,
    spec: ExtractionSpec,
    columns: Columns,
    options: LearningOptions,
    threads: Mapper = map,
) -> Finders:
    """A finder for each --by value whose texts can be padded, as --padding says."""
    finders, is_sure = Finders({}, []), options.padding == "cut"
    if options.padding == "keep" or ((options.preset or spec.has_speech) and not is_sure):
        return finders
    if spec.unit != "text" or not find_pack(spec.lang, "words"):
        if is_sure:
            _log.warning("Padding can be cut only from whole texts, in a language whose pack has word data.")
        return finders
    extractor = Extractor(with_tags(dataclasses.replace(spec, indices=(), lexicons=())))
    wanted = tuple(name for name in ("words", _CLEAN_SENTENCES) if name in extractor.names)
    extractor = Extractor(dataclasses.replace(extractor.spec, indices=wanted[: 1 if is_sure else 2]))
    ids = numbered(frame["id"].replace("", None))
    given = numbered(read_keys(frame[options.group])) if options.group else ids
    if options.split:
        tested = read_split(frame[options.split], places(frame)) != "train"
        is_labelled = is_labelled & ~np.isin(given, given[tested]) & ~np.isin(ids, ids[tested])
    sizes = frame["text"].str.len_bytes().fill_null(0).to_numpy()
    for by, rows in split_by(frame, columns.by).items():
        sample = _sample(rows[is_labelled[rows]], sizes)
        of_value = "" if by is None else f" [{by}]"
        if len(sample) < _FEWEST_TEXTS or not (
            fitted := _fit(extractor, frame[sample], columns, ids[sample], given[sample], is_sure, threads)
        ):
            if is_sure:
                _log.warning(f"Padding{of_value} will be kept: the texts are too few or too short.")
            else:
                _log.info(f"Padding{of_value} will be kept, as for passages or short answers: see --padding.")
            continue
        finders.final[by], of_folds, fold_of = fitted
        # A row outside the sample goes with its group, and to the final finder if that is outside too.
        fold_of_row = np.full(len(frame), -1)
        fold_of_row[rows] = pl.Series(given[rows]).replace_strict(
            dict(zip(given[sample].tolist(), fold_of.tolist(), strict=True)), default=-1
        )
        for fold, finder in enumerate([finders.final[by], *of_folds], -1):
            finders.of_rows.append((finder, rows[fold_of_row[rows] == fold]))
    return finders
