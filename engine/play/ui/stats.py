"""The figures that `App.show_stats` draws."""

from collections import Counter
from collections.abc import Mapping
from time import perf_counter

_PERIOD = 0.5
"""Seconds that figures are averaged over, so that they can be read."""


class StatsTable:
    """Times are the host's: the GPU's work shows only in the whole frame's."""

    def __init__(self) -> None:
        self.rows: list[tuple[str, str]] = []
        self._sums: Counter[str] = Counter()
        self._frames, self._since = 0, perf_counter()

    def add_frame(self, times: Mapping[str, float], counts: Mapping[str, int]) -> None:
        self._sums.update(times)
        self._frames += 1
        seconds = perf_counter() - self._since
        if seconds >= _PERIOD or not self.rows:
            self.rows = [
                ("frames a second", f"{self._frames / seconds:.0f}" if self.rows else "..."),
                *(
                    (name.removesuffix("System"), f"{total / self._frames:.2f} ms")
                    for name, total in self._sums.items()
                ),
                *((name, f"{count:,}") for name, count in counts.items()),
            ]
            self._sums, self._frames, self._since = Counter(), 0, perf_counter()
