"""The array operations in which every hipDNN operation is stated."""

from __future__ import annotations

from collections.abc import Sequence
from typing import Any, Literal, Protocol

from hip._dnn_model.tensor import Tensor
from hip._dnn_model.windows import Window

# An array of doubles with NumPy's operators, broadcasting, `shape`, `reshape` and `swapaxes`.
Value = Any
Fold = Literal["sum", "product", "maximum", "minimum"]


class Algebra(Protocol):
    def load(self, tensor: Tensor, lengths: Value = None) -> Value:
        """With `lengths`, of dims (batch, 1, 1, 1), the rows of axis 2 beyond them are not read, and are 0."""

    def store(self, tensor: Tensor, value: Value, lengths: Value = None) -> None:
        """Broadcasts and rounds. The rows of a ragged tensor beyond `lengths` do not exist, and are not written."""

    def keep(self, value: Value) -> Value:
        """Computes now a value that is costly and is used more than once."""

    def index(self, dims: Sequence[int], axis: int) -> Value:
        """Each element's place along `axis`."""

    def apply(self, function: str, *operands: Value) -> Value:
        """A function of C's <math.h>, or `where`, or `maximum` or `minimum`, which propagate NaN."""

    def take(self, rows: Value, places: Value) -> Value:
        """The rows at `places`, which has one axis and holds only valid indices."""

    def uniform(self, seed: Tensor, offset: Tensor, dims: Sequence[int]) -> Value:
        """Random numbers in [0, 1), which every engine must draw alike.

        The element at row-major place `i` is the top 53 bits of `mix(mix(mix(seed, 0), offset), i)`, where `mix(s, n)`
        is output `n` of the SplitMix64 generator with the seed `s`.
        """

    def reduce(self, fold: Fold, value: Value, dims: Sequence[int]) -> Value:
        """Folds the axes on which `dims` has 1."""

    def windows(self, image: Value, window: Window, padding: float) -> Value:
        """What each window covers, as (batch, channels, taps, positions)."""

    def unwindow(self, columns: Value, window: Window, dims: Sequence[int]) -> Value:
        """The transpose of `windows`: sums each entry into its place in an image of `dims`."""
