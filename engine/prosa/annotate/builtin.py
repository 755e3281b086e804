"""The compiled annotator that ships with each language pack."""

from collections.abc import Sequence

import polars as pl

from prosa.annotate.annotator import Stage
from prosa.annotate.documents import to_documents
from prosa.annotate.draft import Draft
from prosa.annotate.rows import Document, draft_from_rows
from prosa.annotate.tokeniser import load_spelling, tokenise
from prosa.language.pack import Pack
from prosa_kernels.model.tokens import Tokens


class BuiltinAnnotator:
    name = "builtin"
    stage = Stage.TREES

    def __init__(self, pack: Pack) -> None:
        self.language = pack.language
        self._spelling = load_spelling(pack)

    def annotate(self, texts: pl.Series, stage: Stage = Stage.TREES) -> Tokens:
        return self._complete(tokenise(self._spelling, texts), stage)

    def reannotate(self, documents: Sequence[Document]) -> list[Document]:
        """Tag and parse afresh, keeping the documents' tokens and sentences."""
        tokens = self._complete(draft_from_rows(documents), Stage.TREES)
        fresh = to_documents(
            tokens, [document.text for document in documents], [document.id for document in documents]
        )
        for old, new in zip(documents, fresh, strict=True):
            for given, sentence in zip(old.sentences, new.sentences, strict=True):
                sentence[:] = [
                    row._replace(form=kept.form) for kept, row in zip(given, sentence, strict=True)
                ]
        return fresh

    def _complete(self, draft: Draft, stage: Stage) -> Tokens:
        return draft.finish()
