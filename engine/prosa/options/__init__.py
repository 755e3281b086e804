"""Every option, declared once for both the command line and Python.

`groups` declares the options that commands share, and `commands` says which groups each command takes. A
function deep in the engine asks for the smallest group that it needs, and is handed the command's options
whole. Nothing here imports a heavy library, so that `--workers` can limit libraries before they load.
"""

from prosa.options.declare import Location, OptionGroup, listed, takes, takes_model_and

__all__ = ["Location", "OptionGroup", "listed", "takes", "takes_model_and"]
