"""Texts saved in each input format."""

import io
import textwrap
import zipfile
from pathlib import Path
from xml.sax.saxutils import escape

import docx
import polars as pl
from matplotlib import figure, rc_context

_LINES_A_PAGE = 60


def _word_files(texts: pl.Series, folder: Path) -> None:
    """python-docx takes 10 ms a file, so its empty document is copied, with the paragraphs put in."""
    docx.Document().save(empty := io.BytesIO())
    with (
        zipfile.ZipFile(empty) as source,
        zipfile.ZipFile(shell := io.BytesIO(), "w", zipfile.ZIP_DEFLATED) as others,
    ):
        body = source.read("word/document.xml").decode()
        for name in set(source.namelist()) - {"word/document.xml"}:
            others.writestr(name, source.read(name))
    for number, text in enumerate(texts.str.replace_all(r"[\x00-\x09\x0b-\x1f]", " ")):
        paragraphs = "".join(f"<w:p><w:r><w:t>{escape(line)}</w:t></w:r></w:p>" for line in text.split("\n"))
        (file := folder / f"{number}.docx").write_bytes(shell.getvalue())
        with zipfile.ZipFile(file, "a", zipfile.ZIP_DEFLATED) as package:
            package.writestr("word/document.xml", body.replace("<w:body>", f"<w:body>{paragraphs}"))


def _pdf_files(texts: pl.Series, folder: Path) -> None:
    with rc_context({"pdf.use14corefonts": True, "text.parse_math": False, "font.weight": "medium"}):
        for number, text in enumerate(texts):
            lines = textwrap.wrap(text, 100)
            page = figure.Figure((8.3, 11.7 * max(1, len(lines) / _LINES_A_PAGE)))
            page.text(0.05, 0.98, "\n".join(lines), va="top")
            page.savefig(folder / f"{number}.pdf")


def save(texts: pl.Series, suffix: str, folder: Path) -> Path:
    """One table, or a folder with a document for each text."""
    path, frame = folder / f"texts.{suffix}", pl.DataFrame({"text": texts}).with_row_index("id")
    tables = {
        "parquet": frame.write_parquet,
        "arrow": frame.write_ipc,
        "csv": frame.write_csv,
        "json": frame.write_json,
        "jsonl": frame.write_ndjson,
        "xlsx": frame.write_excel,
    }
    if suffix in tables:
        tables[suffix](path)
        return path
    (path := folder / suffix).mkdir()
    if suffix in ("docx", "pdf"):
        (_word_files if suffix == "docx" else _pdf_files)(texts, path)
    else:
        for number, text in enumerate(texts):
            (path / f"{number}.{suffix}").write_text(text, encoding="utf-8")
    return path
