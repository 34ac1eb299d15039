"""Messages between two processes: a JSON note and raw arrays, so that nothing is pickled."""

import json
import socket
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np

LENGTH_BYTES = 4


@dataclass(frozen=True)
class Channel:
    """Raises ConnectionError once the other end is gone."""

    end: socket.socket

    def send(self, note: Any, arrays: Sequence[np.ndarray] = ()) -> None:
        header = json.dumps([note, [(array.shape, array.dtype.str) for array in arrays]]).encode()
        self.end.sendall(len(header).to_bytes(LENGTH_BYTES) + header)
        for array in arrays:
            self.end.sendall(array.ravel().data)

    def receive(self) -> tuple[Any, list[np.ndarray]]:
        length = int.from_bytes(self._array(LENGTH_BYTES).data)
        note, layouts = json.loads(self._array(length).tobytes())
        return note, [self._array(*layout) for layout in layouts]

    def _array(self, shape: Any, dtype: str = "uint8") -> np.ndarray:
        array = np.empty(shape, dtype)
        unfilled = array.reshape(-1).view(np.uint8).data
        while unfilled:
            if not (count := self.end.recv_into(unfilled, 0, socket.MSG_WAITALL)):
                raise ConnectionError("The other process has ended.")
            unfilled = unfilled[count:]
        return array
