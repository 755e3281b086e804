"""The public functions, one module each. Their keyword arguments mirror the commands' options."""

from prosa.api import first_run
from prosa_kernels.jit import compile_listeners

compile_listeners.extend((first_run.CompileNotice(), first_run.Assistants()))
