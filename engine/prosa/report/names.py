"""What a report calls a model's labels and classes."""

from prosa.model.trained import TrainedModel
from prosa.report.wording import say, term

#: The section that only a published model has.
_ABOUT = "about"


class Names:
    """Those of a ready-made model are in the report's language. A user's own stay as they were written."""

    def __init__(self, model: TrainedModel | None = None) -> None:
        self._totals = {head.label.name for head in model.heads if head.parts} if model else set()
        self._is_ready_made = model is not None and _ABOUT in model.sections
        #: The --by column.
        self.by = model.columns.by if model else None

    def label(self, name: str) -> str:
        return term(f"label.{name}", name) if self._is_ready_made else name

    def title(self, name: str) -> str:
        """A label as it heads a score on a writer's page."""
        title = term(f"label_title.{name}", self.label(name)) if self._is_ready_made else name
        return say("writer.total", title=title) if name in self._totals else title

    def level(self, name: str) -> str:
        return term(f"level.{name}", name) if self._is_ready_made else name
