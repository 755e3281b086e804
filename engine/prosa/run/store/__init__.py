"""Datasets: a folder of Parquet parts, and a manifest that says which of them count.

`update` leads a run through these steps:

1. `store` opens the `folder`, takes its `lock` and reads the `manifest`. `settings` refuses other options
   than the dataset was made with, and `recovery` sets damaged parts aside. `inbox` refuses a folder that only
   seems empty.
2. `recognition` tells which of the manifest's inputs each file is, with `likeness` for a table that was both
   moved and edited. `changes` then says which files have to be computed.
3. Workers turn shards into staged `parts` (`writing`), whose rows gain the dataset's own `columns`.
4. `rewriting` puts an edited file's new rows in place of its old ones, and keeps the `withdrawn` texts.
   `sketches` tell it whether a table's ids still stand for the same texts.
5. `store` commits: it writes the manifest, and `switch` exchanges the visible parts in one step.

`runs` keeps the record of each run, and `reading` serves commands before and after it.

An input's *alias* is its name in the manifest and in the `input` column.
"""

from prosa.run.store.reading import dataset_rows, dataset_runs, open_quarantine, pinned_language
from prosa.run.store.runs import DatasetSummary
from prosa.run.store.update import update_dataset

__all__ = [
    "DatasetSummary",
    "dataset_rows",
    "dataset_runs",
    "open_quarantine",
    "pinned_language",
    "update_dataset",
]
