"""ARFF, Weka's format."""

import functools
import io
import os
import shutil
import tempfile

import polars as pl

from prosa.corpus.writers.writer import Writer

#: A column with more different values, some of them long, holds texts rather than classes.
_MAX_TEXT_CLASSES = 100
_MAX_CLASS_LENGTH = 100
#: Weka's learners refuse strings, and would learn from ids that were classes. So these go in comments.
_COMMENTED = ("id", "unit_text")
_NOT_KEPT = ("flags", "unit", "start", "end")
_ESCAPES = {"\\": "\\\\", "'": "\\'", "\n": "\\n", "\r": "\\r", "\t": "\\t"}


def _quote(values: pl.Series) -> pl.Series:
    return ("'" + values.cast(pl.String).str.replace_many(_ESCAPES) + "'").alias(values.name)


class ArffWriter(Writer):
    """The header lists each class, so rows wait in a temporary file until all have been seen."""

    def start(self) -> None:
        self.refuse_nested_columns()
        self._data = tempfile.TemporaryFile()  # noqa: SIM115
        names = [name for name in self.schema if name not in _COMMENTED]
        # Weka takes the last attribute for the class, and the user's own columns come before the indices.
        first_index = next((at for at, name in enumerate(names) if name in self.definitions), 0)
        kept = [name for name in names[:first_index] if name not in _NOT_KEPT]
        self._attributes = [name for name in names if name not in kept] + kept
        self._classes: dict[str, set[str]] = {
            name: set() for name in names if not self.schema[name].is_numeric()
        }
        self._long: set[str] = set()

    def append(self, frame: pl.DataFrame) -> None:
        columns = []
        for column in map(frame.get_column, self._attributes):
            if not column.dtype.is_numeric():
                column = _quote(column)
                self._note_classes(column)
            elif column.dtype.is_float() and not (finite := column.is_finite()).all():
                column = column.set(~finite.fill_null(True), None)
            columns.append(column)
        if notes := [_quote(frame[name]).fill_null("?") for name in _COMMENTED if name in self.schema]:
            comment = functools.reduce(lambda line, note: line + " " + note, notes)
            columns[0] = ("% " + comment + "\n" + columns[0].cast(pl.String).fill_null("?")).alias(
                columns[0].name
            )
        buffer = io.BytesIO()
        pl.DataFrame(columns).write_csv(buffer, include_header=False, quote_style="never", null_value="?")
        self._data.write(buffer.getbuffer())

    def _note_classes(self, column: pl.Series) -> None:
        if (classes := self._classes.get(column.name)) is not None:
            classes.update(column.drop_nulls().unique())
            if (column.str.len_chars() > _MAX_CLASS_LENGTH).any():
                self._long.add(column.name)
            if len(classes) > _MAX_TEXT_CLASSES and column.name in self._long:
                del self._classes[column.name]

    def finish(self) -> None:
        title = os.path.splitext(os.path.basename(self.name))[0]
        relation, *names = _quote(pl.Series([title, *self._attributes]))
        lines = [f"@relation {relation}", ""]
        for written, name in zip(names, self._attributes, strict=True):
            if name in self.definitions:
                lines.append("% " + " ".join(self.definitions[name].split()))
            kind = "numeric"  # Weka refuses an empty list of classes, so a blank column is numeric too.
            if classes := self._classes.get(name):
                kind = "{" + ",".join(sorted(classes)) + "}"
            elif name in self._long:
                kind = "string"
            lines.append(f"@attribute {written} {kind}")
        self.file.write("\n".join([*lines, "", "@data", ""]).encode())
        self._data.seek(0)
        shutil.copyfileobj(self._data, self.file)

    def release(self) -> None:
        self._data.close()
