"""Smooth outlines. A point is the complex number x + yj, so multiplying turns and scales it."""

from collections.abc import Sequence
from functools import cache
from typing import Any

import numpy as np
from numpy.typing import NDArray

Points = NDArray[np.complexfloating[Any, Any]]

STEPS = 8
_T = np.arange(STEPS) / STEPS
_BEZIER = np.stack([(1 - _T) ** 3, 3 * _T * (1 - _T) ** 2, 3 * _T**2 * (1 - _T), _T**3])


def unit(vectors: Points) -> Points:
    return vectors / (np.abs(vectors) + 1e-9)


def spline(knots: Sequence[complex] | Points) -> Points:
    """A smooth open curve through the knots, with STEPS points to each span."""
    z = np.asarray(knots, complex)
    spans = z[1:] - z[:-1]
    heading, reach = unit(spans), np.abs(spans) / 3
    tangent = unit(np.concatenate([heading[:1], heading[:-1] + heading[1:], heading[-1:]]))
    handles = [z[:-1], z[:-1] + tangent[:-1] * reach, z[1:] - tangent[1:] * reach, z[1:]]
    return np.append(np.array(handles).T @ _BEZIER, z[-1])


@cache
def trace(path: str) -> Points:
    """The curve through knots written as "x,y x,y! x,y", where "!" marks a corner."""
    runs: list[list[complex]] = [[]]
    for knot in path.split():
        point = complex(*map(float, knot.rstrip("!").split(",")))
        runs[-1].append(point)
        if knot.endswith("!"):
            runs.append([point])
    return np.concatenate([spline(run) for run in runs])


def facing(points: Points, side: int) -> Points:
    """The points as they are for side 1, and mirrored about x = 0 for side -1."""
    return points if side > 0 else -points.conj()


def pair(points: Points) -> list[Points]:
    return [points, facing(points, -1)]


def symmetric(half: Points) -> Points:
    return np.concatenate([half, facing(half, -1)[::-1]])


def oval(centre: complex, rx: float, ry: float | None = None) -> Points:
    angle = np.linspace(0, 2 * np.pi, 28)
    return centre + rx * np.cos(angle) + 1j * (ry or rx) * np.sin(angle)


def between(first: Points, second: Points) -> Points:
    """The outline enclosed by two curves that run the same way."""
    return np.concatenate([first, second[::-1]])


def offset(line: Points, distance: float | NDArray[np.float64]) -> Points:
    steps = np.concatenate([line[1:2] - line[:1], line[2:] - line[:-2], line[-1:] - line[-2:-1]])
    return line + 1j * unit(steps) * distance


def ribbon(line: Points, width: float) -> Points:
    return between(offset(line, width / 2), offset(line, -width / 2))


def leaf(start: complex, end: complex, width: float, bow: float = 0) -> Points:
    """A stroke pointed at both ends; `bow` bends it sideways by that share of its length."""
    t = np.linspace(0, 1, 13)
    arch, span = np.sin(np.pi * t), end - start
    spine = start + span * (t + 1j * bow * arch)
    swell = 0.5j * width * arch * span / abs(span)
    return between(spine + swell, spine - swell)


def spaced(line: Points, count: int) -> Points:
    """`count` points at even distances along the line."""
    along = np.append(0, np.cumsum(np.abs(np.diff(line))))
    return np.interp(np.linspace(0, along[-1], count), along, line)
