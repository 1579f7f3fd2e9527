"""The state of a generator: a key, and the counter of the next word."""

import threading
from typing import Any, Self

import numpy as np
from numpy.random.bit_generator import ISpawnableSeedSequence

from cudarray._fallback import map_nested

_PERIOD = 1 << 64
_NAME = "Philox2x32"


def _as_python(value: Any) -> Any:
    return value.tolist() if hasattr(value, "tolist") else value


def _seed_sequence(seed: Any) -> Any:
    if isinstance(seed, np.random.SeedSequence):
        return seed
    if isinstance(seed, np.random.Generator):
        seed = seed.bit_generator
    if isinstance(seed, np.random.BitGenerator):
        seed = seed.random_raw(2)
    elif isinstance(seed, np.random.RandomState):
        seed = seed.randint(1 << 32, size=4)
    return np.random.SeedSequence(map_nested(_as_python, seed))


class Stream:
    """The sequence Philox2x32-10(key, counter), in the role of NumPy's bit generators.

    `seed` is anything that SeedSequence takes, or one of NumPy's generators to draw a seed from.
    """

    def __init__(self, seed: Any = None) -> None:
        self.seed_seq: ISpawnableSeedSequence = _seed_sequence(seed)
        key, low, high = self.seed_seq.generate_state(3).tolist()
        self._key: int = key
        self._counter: int = high << 32 | low
        self._lock = threading.Lock()

    def reserve(self, count: int) -> tuple[int, int]:
        """Moves past `count` words, and returns the key and the counter of the first."""
        with self._lock:
            start = self._counter
            self._counter = (start + count) % _PERIOD
            return self._key, start

    def advance(self, delta: int) -> Self:
        """Skips `delta` words, or goes back if it is negative."""
        self.reserve(int(delta))
        return self

    def spawn(self, n_children: int) -> list[Self]:
        """New streams that are independent of this one and of each other."""
        with self._lock:
            return [type(self)(child) for child in self.seed_seq.spawn(n_children)]

    @property
    def state(self) -> dict[str, Any]:
        """Where the stream is. Assigning it goes back there."""
        key, counter = self.reserve(0)
        return {"bit_generator": _NAME, "state": {"key": key, "counter": counter}}

    @state.setter
    def state(self, state: dict[str, Any]) -> None:
        if not isinstance(state, dict):
            raise TypeError(f"state must be a dict, not {type(state).__name__}")
        if state.get("bit_generator") != _NAME:
            raise ValueError(f"state must be that of {_NAME}, not {state.get('bit_generator')}")
        key, counter = np.uint32(state["state"]["key"]), np.uint64(state["state"]["counter"])
        with self._lock:
            self._key, self._counter = int(key), int(counter)

    def __reduce__(self) -> tuple[Any, ...]:
        return type(self), (self.seed_seq,), (None, {"state": self.state})
