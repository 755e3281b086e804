"""A sentence as linked nodes, which are easy to re-attach."""

from collections.abc import Iterator
from dataclasses import dataclass, field

from prosa.annotation.rows import Row


@dataclass(eq=False, slots=True)
class Node:
    form: str
    lemma: str
    tag: str
    fine_tag: str
    features: dict[str, str]
    relation: str
    start: int
    end: int
    #: From 0 within the sentence.
    place: int = 0
    head: "Node | None" = None
    dependents: dict["Node", None] = field(default_factory=dict)

    @property
    def lower(self) -> str:
        return self.form.lower()

    def children(self, *relations: str) -> list["Node"]:
        """The dependents with one of these relations, or all, from left to right."""
        chosen = (node for node in self.dependents if not relations or node.relation in relations)
        return sorted(chosen, key=lambda node: node.place)

    def child(self, *relations: str) -> "Node | None":
        return next(iter(self.children(*relations)), None)

    def attach(self, head: "Node | None", relation: str | None = None) -> None:
        if self.head:
            del self.head.dependents[self]
        self.head, self.relation = head, relation or self.relation
        if head:
            head.dependents[self] = None

    def yield_to(self, child: "Node", relation: str, keeping: tuple["Node", ...] = ()) -> None:
        """Let `child` take this node's place and dependents, and depend on it by `relation`."""
        child.attach(self.head, self.relation)
        for node in self.children():
            if node not in keeping:
                node.attach(child)
        self.attach(child, relation)

    def lineage(self) -> Iterator["Node"]:
        """This node, its head, and so on up to the root."""
        node: Node | None = self
        while node:
            yield node
            node = node.head


def top_down(sentence: list[Node]) -> list[Node]:
    """Every node after its head."""
    order = [node for node in sentence if not node.head]
    for node in order:
        order += node.children()
    return order


def to_rows(sentence: list[Node]) -> list[Row]:
    numbers = {node: number for number, node in enumerate(sentence, 1)}
    return [
        Row(
            node.form,
            node.lemma,
            node.tag,
            "|".join(f"{name}={value}" for name, value in sorted(node.features.items())) or "_",
            numbers[node.head] if node.head else 0,
            node.relation if node.head else "root",
            node.start,
            node.end,
        )
        for node in sentence
    ]
