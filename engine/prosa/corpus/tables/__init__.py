"""Files and objects that hold rows, with a reader for each format.

`table` says what every reader offers, and `formats` picks the reader of a file. A format's library is
imported when the format is first met.

- `delimited` (CSV and TSV) and `workbook` find their column names with `header`.
- `json_records` and `arrow` (Parquet too) have names of their own.
- `memory` holds what a program passes, and `documents` makes a row of each document.
- `partitions` adds the columns that Spark and Hive write as folders.
"""
