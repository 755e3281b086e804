"""Documents as the rows of a table, so that the rest of Prosa reads them as it reads any other."""

import copy
import logging
import os
import posixpath
from collections.abc import Callable, Iterator, Sequence
from typing import NamedTuple

import polars as pl

from prosa.corpus.batches import FILE, FLAGS, SHARD_ROW_BYTES, SPEECH, groups
from prosa.corpus.documents import NoTextLayerError, document_text
from prosa.corpus.documents.chat import (
    CHAT_SUFFIX,
    MAX_TRANSCRIPT_BYTES,
    SPEAKER_SCHEMA,
    UTTERANCES,
    NoSpeakerError,
    Transcript,
    read_transcript,
)
from prosa.corpus.options import ReadOptions
from prosa.corpus.storage import InputFile, TooLargeError
from prosa.corpus.tables.table import Table, written_frame
from prosa.errors import InputError
from prosa.flags import FAILED, NO_SPEAKER, NO_TEXT_LAYER, TOO_LONG

log = logging.getLogger("prosa")

#: What a document is taken to hold when its size is mostly fonts, styles and pictures.
_USUAL_TEXT_BYTES = 16_000
_FLAG_OF_ERROR = {TooLargeError: TOO_LONG, NoTextLayerError: NO_TEXT_LAYER, NoSpeakerError: NO_SPEAKER}


class _Row(NamedTuple):
    file: InputFile
    text: str | None = None
    flag: str = ""
    transcript: Transcript | None = None


def _text_size(file: InputFile) -> int:
    is_mostly_text = file.suffix not in (".docx", ".odt", ".rtf", ".pdf")
    return file.unpacked_size if is_mostly_text else min(file.size, _USUAL_TEXT_BYTES)


class Documents(Table):
    """A document that cannot be read keeps its row, with a flag.

    `with_speakers` adds the columns of a transcript's header, which are null for other documents.
    """

    holds_documents = True
    _warns = True

    def __init__(
        self, files: tuple[InputFile, ...], options: ReadOptions | None = None, with_speakers: bool = False
    ) -> None:
        self.name = files[0].name if len(files) == 1 else "a folder of documents"
        self.files = files
        self.unread: dict[InputFile, str] = {}
        schema: dict[str, pl.DataType] = dict.fromkeys(["id", "text", "folder"], pl.String())
        schema |= SPEAKER_SCHEMA if with_speakers else {}
        self.columns = list(schema)
        # Education is years or the name of a level, so its cells settle its type.
        self.dtypes = {name: dtype for name, dtype in schema.items() if name != "education"}
        self.size = sum(map(_text_size, files))
        self._options, self._with_speakers = options or ReadOptions(), with_speakers

    def split(self, max_bytes: int) -> list["Documents"]:
        parts = groups(self.files, lambda file: _text_size(file) + SHARD_ROW_BYTES, max_bytes)
        return [Documents(tuple(files), self._options, self._with_speakers) for files in parts]

    def quiet(self) -> "Documents":
        other = copy.copy(self)
        other._warns = False
        return other

    def frames(self, columns: Sequence[str], max_bytes: int) -> Iterator[pl.DataFrame]:
        rows = (self._row(file, columns) for file in self.files)
        for group in groups(rows, lambda row: len(row.text or "") + SHARD_ROW_BYTES, max_bytes):
            files, texts, flags, transcripts = zip(*group, strict=True)
            names = [file.name for file in files]
            values = {"id": names, "text": texts, "folder": list(map(_folder, files))}
            chosen = {name: values[name] for name in columns if name in values}
            frame = written_frame({**chosen, FLAGS: flags, FILE: names}, [None] * len(files))
            yield frame.hstack(_speech_columns(transcripts, columns)) if self._with_speakers else frame

    def _row(self, file: InputFile, columns: Sequence[str]) -> _Row:
        is_transcript = file.suffix == CHAT_SUFFIX
        if "text" not in columns and not (is_transcript and SPEAKER_SCHEMA.keys() & columns):
            return _Row(file)
        try:
            if not (is_transcript and file.size):
                return _Row(file, document_text(file))
            transcript = _read_transcript(file, self._options.speaker, self._options.stripped)
            return _Row(file, transcript.text, transcript=transcript)
        except InputError as error:
            flag = _FLAG_OF_ERROR.get(type(error), FAILED)
            if flag == FAILED:
                self.unread[file] = str(error)
            if self._warns and "text" in columns:
                log.warning(f"{error} Its row is flagged {flag}.")
            return _Row(file, flag=flag)


def require_speaker(transcripts: Sequence[InputFile], speaker: str | None) -> None:
    """Refuse a run in which no transcript has the speaker. If only some lack it, their rows are flagged."""
    if speaker and not transcripts:
        raise InputError(f"--speaker is for CHAT transcripts, and no input is a {CHAT_SUFFIX} file.")
    lacking = None
    for file in transcripts:
        try:
            _read_transcript(file, speaker)
            return
        except NoSpeakerError as error:
            lacking = lacking or error
        except InputError:
            continue
    if lacking:
        raise lacking


def _read_transcript(file: InputFile, speaker: str | None, edit: Callable[[str], str] = str) -> Transcript:
    return read_transcript(file.read(MAX_TRANSCRIPT_BYTES, "split it"), file.name, speaker, edit)


def _speech_columns(transcripts: Sequence[Transcript | None], columns: Sequence[str]) -> list[pl.Series]:
    noted = [each and [utterance._asdict() for utterance in each.utterances] for each in transcripts]
    return [pl.Series(SPEECH, noted, UTTERANCES)] + [
        pl.Series(name, [each and each.header.get(name) for each in transcripts], dtype)
        for name, dtype in SPEAKER_SCHEMA.items()
        if name in columns
    ]


def _folder(file: InputFile) -> str | None:
    """The name of the folder that holds a document."""
    path = file.name if "/" in file.name or file.member else file.location.replace(os.sep, "/")
    return posixpath.basename(posixpath.dirname(path)) or None
