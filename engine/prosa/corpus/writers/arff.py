"""ARFF, Weka's format."""

import io
import os
import shutil
import tempfile

import polars as pl

from prosa.corpus.writers.writer import Writer

#: A column of texts with more values, or longer ones, is a string attribute rather than a nominal one.
MAX_NOMINAL_VALUES = 100
_MAX_NOMINAL_LENGTH = 100
_ESCAPES = {"\\": "\\\\", "'": "\\'", "\n": "\\n", "\r": "\\r", "\t": "\\t"}


def _quote(values: pl.Series) -> pl.Series:
    return ("'" + values.str.replace_many(_ESCAPES) + "'").alias(values.name)


class ArffWriter(Writer):
    """The header lists each class, so rows wait in a temporary file until all have been seen."""

    def start(self) -> None:
        self.refuse_nested_columns()
        self._data = tempfile.TemporaryFile()  # noqa: SIM115
        self._classes: dict[str, set[str]] = {
            name: set() for name, dtype in self.schema.items() if not dtype.is_numeric() and name != "id"
        }

    def append(self, frame: pl.DataFrame) -> None:
        columns = []
        for column in frame:
            if not column.dtype.is_numeric():
                column = _quote(column.cast(pl.String))
                self._note_classes(column)
            columns.append(column.fill_nan(None) if column.dtype.is_float() else column)
        buffer = io.BytesIO()
        pl.DataFrame(columns).write_csv(buffer, include_header=False, quote_style="never", null_value="?")
        self._data.write(buffer.getbuffer())

    def _note_classes(self, column: pl.Series) -> None:
        if (classes := self._classes.get(column.name)) is not None:
            classes.update(column.drop_nulls().unique())
            if len(classes) > MAX_NOMINAL_VALUES or any(len(name) > _MAX_NOMINAL_LENGTH for name in classes):
                del self._classes[column.name]

    def finish(self) -> None:
        title = os.path.splitext(os.path.basename(self.name))[0]
        relation, *names = _quote(pl.Series([title, *self.schema]))
        lines = [f"@relation {relation}", ""]
        for written, (name, dtype) in zip(names, self.schema.items(), strict=True):
            if name in self.definitions:
                lines.append("% " + " ".join(self.definitions[name].split()))
            kind = "numeric" if dtype.is_numeric() else "string"
            if classes := self._classes.get(name):
                kind = "{" + ",".join(sorted(classes)) + "}"
            lines.append(f"@attribute {written} {kind}")
        self.file.write("\n".join([*lines, "", "@data", ""]).encode())
        self._data.seek(0)
        shutil.copyfileobj(self._data, self.file)

    def release(self) -> None:
        self._data.close()
