from dataclasses import dataclass
from typing import Generic, TypeVar

import numpy as np
import pytest

from core.arrays import flatten, restore

T = TypeVar("T")


@dataclass
class Layers:
    kernel: list[np.ndarray]
    name: str
    size: int


@dataclass
class Fitted(Generic[T]):
    model: T
    mean: np.ndarray | None = None


def test_names_are_nested_and_numbered_and_the_types_come_back():
    value = Fitted(Layers([np.zeros(2), np.ones((3, 2)).T], "sésame", 7))
    arrays = flatten(value)
    assert list(arrays) == ["model.kernel0", "model.kernel1", "model.name", "model.size"]
    again = restore(Fitted[Layers], arrays)
    assert (again.model.name, again.model.size, again.mean) == ("sésame", 7, None)
    assert [kernel.tolist() for kernel in again.model.kernel] == [[0, 0], [[1, 1, 1]] * 2]
    assert restore(Fitted[float], flatten(Fitted(0.5, np.ones(1)))).mean == [1]


def test_arrays_of_another_kind_are_refused():
    with pytest.raises(KeyError):
        restore(Layers, flatten(np.zeros(2)))
