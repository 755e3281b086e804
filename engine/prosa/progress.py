"""Long work reports how far it is. Nothing is shown unless a front end has set a `display`."""

import contextlib
from collections.abc import Callable, Iterator
from contextlib import AbstractContextManager

#: Adds to the amount that is done. Safe to call from any thread.
Advance = Callable[[int], None]

#: Called with the arguments of `task`.
display: Callable[[str, int | None, str], AbstractContextManager[Advance]] | None = None


@contextlib.contextmanager
def task(description: str, total: int | None = None, unit: str = "texts") -> Iterator[Advance]:
    """Report one piece of work: `with task("Fitting", 10, "folds") as advance: ...; advance(1)`."""
    if display is None:
        yield lambda amount: None
    else:
        with display(description, total, unit) as advance:
            yield advance
