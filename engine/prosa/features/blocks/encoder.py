"""The block of a pretrained encoder, which --encoder names. Its libraries load only when it is used."""

import functools
import os
from typing import TYPE_CHECKING, Any, NamedTuple

import numpy as np
import polars as pl

from prosa.annotation.plain import plain_texts
from prosa.corpus.text.repair import repair_texts
from prosa.errors import InputError
from prosa.features.blocks.indices import Elaborative
from prosa.features.blocks.protocol import Batch, Block, Dense
from prosa.language.pack import find_pack
from prosa.options.groups import EncoderOptions, ExampleOptions

if TYPE_CHECKING:
    from prosa.encoding import Encoder

#: What `auto` means for a language whose pack names no encoder: a name on the hub, and the layers to run.
_MULTILINGUAL = ("FacebookAI/xlm-roberta-base", 8)
_PARTS = ("encoder:output", "encoder:inner")
_LENGTHS = ("encoder:log_words", "encoder:root_words")
_MATCHES = {
    "encoder:precision": "How close in meaning the text's words are to the source's.",
    "encoder:recall": "How much of the source's meaning the text has.",
}
_STORED_TYPES: dict[str, Any] = {
    "name": str, "revision": str | None, "layers": int, "in_integers": bool, "digest": str, "lang": str,
}  # fmt: skip


class _Reader(NamedTuple):
    encoder: "Encoder"
    lang: str


@functools.lru_cache(maxsize=16)
def _plain_source(source: str, lang: str) -> str:
    """Kept between batches, since most of them have the same few sources."""
    return next(plain_texts(repair_texts(pl.Series([source])), lang))


class Encoded(Block):
    """What a frozen encoder makes of the whole text."""

    name = prefix = "encoder"
    joins_every_set = True
    own_member = "wide"
    kernel_weight = 0
    batch_bytes = 64_000  # About two seconds of one core.
    title = "wording, as the encoder reads it"

    def lacks(self, options: ExampleOptions) -> str | None:
        if isinstance(options, EncoderOptions) and options.encoder:
            return None
        return "--features encoder needs a model: give --encoder auto"

    def setting(self, options: Any) -> dict[str, Any]:
        from prosa.encoding import choose_encoder

        name, layers = os.fspath(options.encoder), None
        pack = find_pack(options.lang)
        usual = (
            (pack.settings.encoder, pack.settings.encoder_layers)
            if pack and pack.settings.encoder
            else _MULTILINGUAL
        )
        if name in ("auto", usual[0]):
            name, layers = usual
        return choose_encoder(name, options.encoder_layers or layers).spec._asdict() | {"lang": options.lang}

    def version(self, setting: Any) -> str:
        """A folder goes by its last name, since a page gets passed on and a path tells of its machine."""
        name = setting["name"] if setting["revision"] else os.path.basename(setting["name"])
        return f"{name}, {setting['layers']} layers"

    def prepare(self, setting: Any, place: str | None) -> _Reader:
        from prosa.encoding import EncoderSpec, open_encoder

        if not isinstance(setting, dict) or not all(
            isinstance(setting.get(key), kind) for key, kind in _STORED_TYPES.items()
        ):
            raise InputError("the model is damaged: it does not say which encoder it needs")
        spec = EncoderSpec(*(setting[key] for key in EncoderSpec._fields))
        return _Reader(open_encoder(spec, place), setting["lang"])

    def measure(self, batch: Batch, prepared: _Reader) -> Dense:
        # A flagged text gets no score, and one that is too long would take hours.
        texts = batch.unit_texts.cast(pl.String).zip_with(batch.extraction.flags == "", pl.Series([""]))
        encoder, words = prepared.encoder, np.diff(batch.extraction.tokens.text_words) + 1.0
        plain = list(plain_texts(texts.fill_null(""), prepared.lang))
        sources: list[str | None] = [None] * len(plain)
        if batch.sources is not None:
            read = {source: _plain_source(source, prepared.lang) for source in batch.sources.unique()}
            sources = [read[source] for source in batch.sources.gather(batch.extraction.rows)]
        pairs = list(zip(sources, plain, strict=True))
        # In the order of their sources, of which the encoder keeps only a few.
        encoded = {
            (source, text): encoder.encode(text, source)
            for source, text in sorted(set(pairs), key=lambda pair: pair[0] or "")
        }
        names = [
            f"{part}{axis}"
            for part, width in zip(_PARTS, encoder.widths, strict=True)
            for axis in range(width)
        ]
        names += _MATCHES if batch.sources is not None else ()
        means = np.reshape([encoded[pair] for pair in pairs], (len(pairs), len(names)))
        # A mean says nothing of how much was written, and a member that lacked that would get little weight.
        return Dense([*_LENGTHS, *names], np.column_stack([np.log(words), np.sqrt(words), means]))

    def part(self, column: str) -> str:
        if column in _MATCHES:
            return Elaborative.name  # They are fitted together with the indices of the source.
        return self.name if column in _LENGTHS else column.rstrip("0123456789")

    def group(self, column: str) -> str:
        return "descriptive" if column in _LENGTHS else "source" if column in _MATCHES else self.title

    def is_nameable(self, column: str) -> bool:
        """One of its axes tells a reader nothing."""
        return column in _MATCHES

    def describe(self, column: str) -> str:
        return _MATCHES[column]
