"""Choose the language of a corpus, and find the texts that are in another."""

import functools

import numpy as np
import polars as pl

from prosa.errors import InputError
from prosa.language.pack import Pack, languages, load_pack
from prosa.language.word_data import types_of
from prosa_kernels.hashing import MISSING, HashTable, build_table, hash_strings, lookup_all
from prosa_kernels.jit import Array, frozen
from prosa_kernels.language.detect import weigh_texts, weigh_types
from prosa_kernels.model import shapes
from prosa_kernels.model.tokens import Tokens, Types

#: A text is in another language when its evidence is this low: more than any one word can give.
_AGAINST = -35
#: The evidence of each word of lists/markers.tsv, which stands in for word data.
_LISTED_MARKER = 30
_SAMPLED_TEXTS, _SAMPLED_CHARACTERS = 200, 400
#: The share of the sample that the chosen language must have. The other texts are flagged one by one.
_MAJORITY = 0.8
_OTHER = "another language"


def wrong_language(tokens: Tokens, pack: Pack) -> Array:
    """For each text, whether it is clearly not in the pack's language. Needs only `Stage.WORDS`."""
    if "words" not in pack.parts:  # Nothing is known against the language, not even its script.
        return np.zeros(len(tokens.text_words) - 1, bool)
    words = tokens.word_form, tokens.word_first, tokens.shape, tokens.text_words
    return _weigh(pack, tokens.types, *words) <= _AGAINST


def choose_language(texts: pl.Series) -> str:
    """The language of nearly all of a sample. Texts that give no evidence, such as numbers, have no vote."""
    sample = _sample(texts)
    packs = [pack for pack in map(load_pack, languages()) if pack.parts & {"words", "markers"}]
    codes = [pack.language for pack in packs]
    if not codes:
        raise InputError("no pack can tell its language from others: give --lang")
    evidence = np.array([_weigh(pack, *sample) for pack in packs])
    best = evidence.max(axis=0)
    votes = np.bincount(evidence.argmax(axis=0)[best > 0], minlength=len(codes))
    # A short list of markers knows no word that speaks against its language, so it cannot object.
    objections = evidence[["words" in pack.parts for pack in packs]] <= _AGAINST
    is_other = (best <= 0) & objections.all(axis=0)
    counts = dict(zip(codes, votes.tolist(), strict=True)) | {_OTHER: int(is_other.sum())}
    total = sum(counts.values())
    language = codes[votes.argmax() if total else evidence.sum(axis=1).argmax()]
    if counts[language] >= _MAJORITY * total:
        return language
    choices = " or ".join(f"--lang {code}" for code in languages())
    if counts[_OTHER] >= _MAJORITY * total:
        names = " nor ".join(pack.name for pack in packs)
        raise InputError(
            f"the texts seem to be in neither {names}: give {choices} if they are, "
            "or --annotator spacy:NAME with a pipeline for their language"
        )
    found = ", ".join(f"{count} in {name}" for name, count in counts.items() if count)
    raise InputError(
        f"the sampled texts are in several languages ({found}): give {choices}, "
        "and texts in any other will be flagged wrong_language"
    )


def _sample(texts: pl.Series) -> tuple[Types, Array, Array, Array, Array]:
    """The opening words of texts spread over `texts`, split without an annotator, which needs a language."""
    texts = texts.cast(pl.String)
    texts = texts.filter(texts.str.contains(r"\p{L}"))
    # At random, as a fixed stride would see one language of two that alternate.
    chosen = np.random.default_rng(0).choice(len(texts), min(len(texts), _SAMPLED_TEXTS), replace=False)
    openings = texts.gather(chosen).str.strip_chars_start().str.slice(0, _SAMPLED_CHARACTERS)
    plain = openings.str.normalize("NFKC").str.replace_all(r"\S*[@_]\S*|\S+://\S+|www\.\S+|\xad", "")
    lists = plain.str.replace_all("’", "'").str.extract_all(r"[\p{L}\p{M}\d]+(?:'\p{L}+)?").to_list()
    written = pl.Series([word for words in lists for word in words], dtype=pl.String)
    word_shape = np.zeros(len(written), np.uint16)
    for bit, pattern in (
        (shapes.CAPITALISED, r"^\p{Lu}"),
        (shapes.ALL_CAPITALS, r"^\p{Lu}{2,}$"),
        (shapes.HAS_DIGIT, r"\d"),
        (shapes.FOREIGN_SCRIPT, r"[\p{L}--\p{Latin}]"),
    ):
        word_shape[written.str.contains(pattern).to_numpy()] |= bit
    ids: dict[str, int] = {}
    word_form = np.array([ids.setdefault(word, len(ids)) for word in written.str.to_lowercase()], np.int32)
    text_words = np.cumsum([0, *map(len, lists)], dtype=np.int32)
    word_first = np.arange(len(word_form), dtype=np.int32)
    return types_of(list(ids)), frozen(word_form), frozen(word_first), frozen(word_shape), frozen(text_words)


def _weigh(
    pack: Pack, types: Types, word_form: Array, word_first: Array, shape: Array, text_words: Array
) -> Array:
    evidence = np.empty(len(text_words) - 1, np.int64)
    last_text = np.full(len(types.hash), -1, np.int32)
    weights = np.empty(len(types.hash), np.int8)
    if "words" in pack.parts:
        weigh_types(_markers(pack), types.hash, weights)
    else:
        weights[:] = _LISTED_MARKER * (lookup_all(_listed_markers(pack), types.hash) != MISSING)
    weigh_texts(weights, types.letters, word_form, word_first, shape, text_words, last_text, evidence)
    return evidence


@functools.cache
def _markers(pack: Pack) -> Array:
    return pack.array("words/markers")


@functools.cache
def _listed_markers(pack: Pack) -> HashTable:
    return build_table(hash_strings(word for (line,) in pack.rows("markers", 1) for word in line.split()))
