"""Attaching punctuation as UD does: to the phrase that it sets off."""

from prosa.annotation.from_spacy.tree import Node, top_down

_OPENERS = {")": "(", "]": "[", '"': '"', "'": "'"}


def attach_punctuation(sentence: list[Node]) -> None:
    marks = {node for node in sentence if node.relation == "punct" and node.head and not node.dependents}
    words = [node for node in sentence if node not in marks]
    depth: dict[Node | None, int] = {None: 0}
    for node in top_down(sentence):
        depth[node] = depth[node.head] + 1
    waiting: dict[str, tuple[Node, int]] = {}
    passed = 0
    for mark in sentence:
        if mark not in marks:
            passed += 1
            continue
        if 0 < passed < len(words):
            mark.attach(_set_off(words[passed - 1], words[passed], depth))
        else:
            mark.attach(min(words, key=depth.__getitem__) if passed else [*words[0].lineage()][-1])
        opener, first = waiting.pop(_OPENERS.get(mark.form, ""), (None, 0))
        if opener and first < passed:
            enclosed = min(words[first:passed], key=depth.__getitem__)
            opener.attach(enclosed)
            mark.attach(enclosed)
        elif mark.form in _OPENERS.values():
            waiting[mark.form] = mark, passed


def _set_off(left: Node, right: Node, depth: dict[Node | None, int]) -> Node:
    """The head of the largest dependent phrase that ends at `left` or begins at `right`."""
    below_left = below_right = None
    while left is not right:
        if depth[left] > depth[right]:
            below_left, left = left, left.head or right
        else:
            below_right, right = right, right.head or left
    if below_left and below_right:
        return below_right if below_right.place > left.place else below_left
    return below_left or below_right or left
