"""Every reading of the paper's uneven clustering that its words allow, on one Ward tree."""

import itertools
from collections.abc import Iterator
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

THRESHOLD = 0.015
TINY = 2


class Reading(NamedTuple):
    d_rot: str
    against: str
    cut: str
    child: str
    tiny: str


CHOICES = {
    "d_rot": ("between members", "to its own copy"),
    "against": ("mean distance", "Ward's height", "centres' distance"),
    "cut": ("at one height", "in each twig"),
    "child": ("either", "both", "larger", "each alone"),
    "tiny": ("kept", "not split off", "joined to the nearest"),
}
SHIPPED = Reading(
    "to its own copy", "mean distance", "at one height", "each alone", "not split off"
)
READINGS = [Reading(*x) for x in itertools.product(*CHOICES.values())]


class Tree:
    """Nodes are numbered as SciPy numbers them."""

    def __init__(
        self, linkage: NDArray[np.float64], codes: NDArray[np.uint8], rotated: NDArray[np.uint8]
    ) -> None:
        self.leaves, self.positions = codes.shape
        self.children = dict(enumerate(linkage[:, :2].astype(int).tolist(), self.leaves))
        self.parent = {child: node for node, pair in self.children.items() for child in pair}
        self.height = np.r_[np.zeros(self.leaves), linkage[:, 2]]
        self.size = self.summed(np.ones(self.leaves))
        one_hot = np.eye(max(codes.max(), rotated.max()) + 1)
        self.counts = self.summed(one_hot[codes].reshape(self.leaves, -1))
        squares = np.square(self.summed(one_hot[rotated].reshape(self.leaves, -1))).sum(1)
        pairs = np.maximum(self.size * (self.size - 1), 1)
        self.d_rot = {
            "between members": (self.size**2 - squares / self.positions) / pairs,
            "to its own copy": self.summed(np.mean(codes != rotated, 1)) / self.size,
        }

    def summed(self, of_leaves: NDArray[np.float64]) -> NDArray[np.float64]:
        sums = np.concatenate([of_leaves, of_leaves[1:]])
        for node, (left, right) in self.children.items():
            sums[node] = sums[left] + sums[right]
        return sums

    def is_under(self, node: int, top: int) -> bool:
        while node < top:
            node = self.parent[node]
        return node == top

    def between(self, a: int, b: int) -> float:
        matches = self.counts[a] @ self.counts[b]
        return float(1 - matches / (self.positions * self.size[a] * self.size[b]))

    def gap(self, node: int, against: str) -> float:
        left, right = self.children[node]
        if against == "mean distance":
            return self.between(left, right)
        weight = 2 * self.size[left] * self.size[right] / self.size[node]
        return float(self.height[node] / (1 if against == "Ward's height" else np.sqrt(weight)))

    def suggested(self, top: int, d_rot: float, reading: Reading) -> Iterator[int]:
        """Merges are undone from the highest, which has the highest number."""
        pending = [top]
        while pending:
            pending.sort()
            node = pending.pop()
            splits = node in self.children and self.gap(node, reading.against) > d_rot
            if splits and reading.tiny == "not split off":
                splits = self.size[self.children[node]].min() > TINY
            if splits:
                pending += self.children[node]
                continue
            yield node
            if reading.cut == "at one height":
                yield from pending
                return

    def classes(self, node: int, reading: Reading) -> Iterator[int]:
        d_rot = self.d_rot[reading.d_rot]
        suggested = list(self.suggested(node, d_rot[node], reading))
        if len(suggested) <= 2:
            yield from suggested
            return
        children = self.children[node]
        drops = d_rot[node] - d_rot[children] > THRESHOLD
        go_on = {
            "either": [drops.any()] * 2,
            "both": [drops.all()] * 2,
            "larger": [drops[self.size[children].argmax()]] * 2,
            "each alone": list(drops),
        }[reading.child]
        for child, again in zip(children, go_on, strict=True):
            if again:
                yield from self.classes(child, reading)
            else:
                yield from (x for x in suggested if self.is_under(x, child))

    def sizes(self, reading: Reading) -> list[int]:
        """Of the classes that the reading gives."""
        sizes = {x: int(self.size[x]) for x in self.classes(len(self.size) - 1, reading)}
        large = [x for x, size in sizes.items() if size > TINY]
        if reading.tiny == "joined to the nearest" and large:
            for node in sizes.keys() - set(large):
                sizes[large[np.argmin([self.between(node, x) for x in large])]] += sizes.pop(node)
        return list(sizes.values())
