"""Many strings of bytes in two arrays, so that they can be mapped from a file."""

from collections.abc import Iterator, Sequence
from itertools import pairwise
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray


class Blobs(NamedTuple):
    starts: NDArray[np.int64]
    data: NDArray[np.uint8]

    @classmethod
    def of(cls, items: Sequence[bytes]) -> "Blobs":
        return cls(np.cumsum([0, *map(len, items)], dtype=np.int64), np.frombuffer(b"".join(items), np.uint8))

    def at(self, number: int) -> bytes:
        return self.data[self.starts[number] : self.starts[number + 1]].tobytes()

    def each(self) -> Iterator[bytes]:
        data = self.data.tobytes()
        return (data[start:stop] for start, stop in pairwise(self.starts.tolist()))
