"""One field of a run of products and their variants: its distinct values, and who has which."""

import json
from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass
from functools import cached_property, reduce
from typing import Any

import numpy as np
from numpy.typing import NDArray

from core import fields
from core.catalogue.keys import Positions, runs
from core.filters import Bound, Condition, OneOf

Codes = NDArray[np.int32]
Mask = NDArray[np.bool_]


@dataclass(frozen=True)
class FieldColumn:
    """The `rows` that have the field, and for each the place of its value in `values`.

    The variants that have one of their own are listed in the same way. Value 0 is the empty one.
    """

    name: str
    rows: Codes
    codes: Codes
    variant_rows: Codes
    variant_codes: Codes
    encoded_values: NDArray[np.uint8]

    @classmethod
    def empty(cls, name: str) -> "FieldColumn":
        none = np.zeros(0, np.int32)
        return cls(name, none, none, none, none, encoded([""]))

    @cached_property
    def values(self) -> list[str]:
        return json.loads(self.encoded_values.tobytes())

    def rows_with(self, value: str) -> Codes:
        return self.rows[self.codes == self._code_of.get(value, -1)]

    def passing(self, conditions: Sequence[Condition]) -> Mask:
        """For each of `values`, whether it is one of those wanted and within all the bounds."""
        passing = np.ones(len(self.values), bool)
        if choices := [each for each in conditions if isinstance(each, OneOf)]:
            passing &= self._one_of([value for each in choices for value in each.values])
        if bounds := [each for each in conditions if isinstance(each, Bound)]:
            owners, numbers = self._numbers
            within = reduce(np.logical_and, (bound.holds(numbers) for bound in bounds))
            passing &= self._marked(owners[within])
        return passing

    @property
    def has_numbers(self) -> bool:
        return bool(len(self._numbers[0]))

    @cached_property
    def count(self) -> int:
        return int(max(self.codes.max(initial=0), self.variant_codes.max(initial=0)))

    @property
    def facet_names(self) -> list[str]:
        return self._facets[0]

    @cached_property
    def facet_places(self) -> dict[str, int]:
        """The place of each of `facet_names`, by its folded spelling."""
        return {fields.folded(name): place for place, name in enumerate(self.facet_names)}

    def facet_counts(self, codes: Codes) -> NDArray[np.intp]:
        """For each of `facet_names`, how many of the values have it."""
        names, lengths, members = self._facets
        tally = np.repeat(np.bincount(codes, minlength=len(lengths)), lengths)
        return np.bincount(members, tally, len(names)).astype(np.intp)

    def repeats(self, codes: Codes, owners: Codes) -> tuple[Positions, Positions]:
        """An owner and a place in `facet_names`, for each time but the first that it has that."""
        _, lengths, members = self._facets
        starts, counts = np.cumsum(lengths) - lengths, lengths[codes]
        found = members[runs(starts[codes], counts)]
        pairs = np.sort(np.repeat(owners, counts).astype(np.int64) << 32 | found)
        return np.divmod(pairs[1:][pairs[1:] == pairs[:-1]], 2**32)

    def _one_of(self, wanted: Sequence[str]) -> Mask:
        owners, hashes = self._spellings
        passing = self._marked(owners[np.isin(hashes, [hash(fields.folded(v)) for v in wanted])])
        if self.name in fields.OFFER:
            owners, numbers = self._numbers
            amounts = [fields.number(value) or 0 for value in wanted if fields.is_number(value)]
            passing |= self._marked(owners[np.isin(numbers, amounts)])
        return passing

    def _marked(self, codes: Positions) -> Mask:
        marked = np.zeros(len(self.values), bool)
        marked[codes] = True
        return marked

    def _read(self, read: Callable[[str], Iterable[Any]]) -> tuple[Positions, list[Any]]:
        """All that is read in the values, each after its value's code."""
        codes, found = [], []
        for code, value in enumerate(self.values):
            for each in read(value):
                codes.append(code)
                found.append(each)
        return np.array(codes, np.intp), found

    @cached_property
    def _spellings(self) -> tuple[Positions, NDArray[np.int64]]:
        codes, found = self._read(lambda value: map(hash, fields.spellings(self.name, value)))
        return codes, np.array(found, np.int64)

    @cached_property
    def _numbers(self) -> tuple[Positions, NDArray[np.float64]]:
        codes, found = self._read(lambda value: fields.numbers(self.name, value))
        return codes, np.array(found, np.float64)

    @cached_property
    def _facets(self) -> tuple[list[str], Positions, Positions]:
        """The names, how many of them each value has, and which."""
        places: dict[str, tuple[int, str]] = {}

        def read(value: str) -> set[int]:
            return {
                places.setdefault(fields.folded(each), (len(places), each))[0]
                for each in fields.facet_values(self.name, value)
            }

        codes, members = self._read(read)
        lengths = np.bincount(codes, minlength=len(self.values))
        return [name for _, name in places.values()], lengths, np.array(members, np.intp)

    @cached_property
    def _code_of(self) -> dict[str, int]:
        return {value: code for code, value in enumerate(self.values)}


def encoded(value: Any) -> NDArray[np.uint8]:
    return np.frombuffer(json.dumps(value).encode(), np.uint8)
