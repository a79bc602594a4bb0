"""Runs all tweens: those of transforms in one batch, and the others one by one.

Tweens and timers act in the order that they were made. So the batch is worked out at once, but is written to the
transforms in stretches, each just before any of the game's code that comes after it.
"""

from collections import deque
from collections.abc import Callable, Container, Iterator
from contextlib import contextmanager
from functools import partial
from itertools import filterfalse
from operator import attrgetter
from typing import Any

import numpy as np

from engine.components.transform import Transform
from engine.components.transform_journal import note_writes
from engine.components.transform_table import POSITION, ROTATION, SCALE, TABLE, WIDTH
from engine.core.callbacks import call
from engine.core.errors import UsageError
from engine.geometry.arrays import Bools, Floats, Ints
from engine.geometry.rotations import slerp
from engine.play.schedule import ROUNDING
from engine.play.tweens import EASES, Tween
from engine.world.world import World

_PARTS = {"position": POSITION, "rotation": ROTATION, "scale": SCALE} | {
    axis: slice(column, column + 1) for column, axis in enumerate("xyz", POSITION.start)
}
_FIELDS, _EASES = list(_PARTS), list(EASES.values())
_OWN_EASE = -1
_LANE = np.dtype(
    [
        *((name, np.intp) for name in ("order", "field", "ease", "owner")),
        *((name, float) for name in ("elapsed", "seconds")),
        ("cells", np.intp, 4),
        ("start", float, 4),
        ("end", float, 4),
        *((name, bool) for name in ("when_paused", "live")),
    ],
    align=True,
)
"""One field of one tween. A field of under four numbers repeats them, so all lanes are alike."""
_PADDINGS = {field: np.arange(4) % (part.stop - part.start) for field, part in _PARTS.items()}


class TweenSystem:
    def __init__(self, world: World) -> None:
        self._entities = world.entities
        self._count = 0
        self._live: dict[int, Tween] = {}
        """By order, like `_singles`."""
        self._singles: dict[int, Tween] = {}
        self._holders: dict[tuple[int, str], Tween] = {}
        """By the subject's id and the field."""
        self._batch = _Batch(self._live, self._entities)
        self._waiting: deque[Tween] = deque()
        """Those that still have something to do in this step."""
        self._seconds: tuple[float | None, float] = 0.0, 0.0

    def __iter__(self) -> Iterator[Tween]:
        return iter(list(self._live.values()))

    def start(self, tween: Tween, lasting: bool) -> None:
        """It first moves in the next step."""
        tween.order, tween.lasting, tween.on_release = self._count, lasting, self._released
        self._live[tween.order] = tween
        self._count += 1
        for field in tween.ends:
            if older := self._holders.get((id(tween.subject), field)):
                older.release(field)  # Two tweens must not fight over it.
            self._holders[id(tween.subject), field] = tween
        if type(tween.subject) is Transform and tween.ends.keys() <= _PARTS.keys() and not self._is_orphan(tween):
            self._batch.add(tween, tween.subject)
        else:
            self._singles[tween.order] = tween

    def _released(self, tween: Tween, field: str) -> None:
        del self._holders[id(tween.subject), field]
        if tween.order not in self._singles:
            self._batch.remove(tween.order, field)
        if tween.done:
            del self._live[tween.order]
            self._singles.pop(tween.order, None)

    def catching_up(self) -> Callable[[], None]:
        """For a timer that is made now to call before its function, so that the older tweens have moved by then."""
        return partial(self._run_until, self._count)

    @contextmanager
    def stepping(self, dt: float, real_dt: float, paused: bool) -> Iterator[None]:
        """Goes round the step's timers."""
        self._seconds = None if paused else dt, real_dt
        ending = [self._live[order] for order in self._batch.advance(*self._seconds) if order in self._live]
        self._waiting = deque(sorted([*self._singles.values(), *ending], key=attrgetter("order")))
        yield
        self._run_until(self._count)

    def _is_orphan(self, tween: Tween) -> bool:
        return tween.owner is not None and tween.owner not in self._entities

    def _run_until(self, order: int) -> None:
        waiting = self._waiting
        while waiting and waiting[0].order < order:
            if self._is_orphan(tween := waiting.popleft()):
                tween.done = True
            if tween.done or (dt := self._seconds[tween.when_paused]) is None:
                continue
            if tween.order not in self._singles:
                self._batch.write_until(tween.order + 1)
                tween.done = True
                call(tween.function)
            else:
                if isinstance(tween.subject, Transform) or tween.ends_within(dt):
                    self._batch.write_until(tween.order)
                tween.advance(dt)
        self._batch.write_until(order)


class _Batch:
    """The lanes of transforms' tweens, oldest first."""

    def __init__(self, tweens: dict[int, Tween], entities: Container[int]) -> None:
        self._tweens, self._entities = tweens, entities
        self._lanes = np.zeros(0, _LANE)
        self._orders: Ints = np.zeros(0, np.intp)
        self._added: dict[tuple[int, str], tuple[Any, ...]] = {}
        self._values: Floats = np.zeros((0, 4))
        self._moving = np.zeros(0, bool)
        self._written = 0
        """How many lanes are done with in this step."""

    def add(self, tween: Tween, transform: Transform) -> None:
        ease = _EASES.index(tween.ease) if tween.ease in _EASES else _OWN_EASE
        for field, (start, end) in tween.ends.items():
            padding = _PADDINGS[field]
            numbers = transform.row * WIDTH + _PARTS[field].start + padding, start.take(padding), end.take(padding)
            codes = tween.order, _FIELDS.index(field), ease, tween.owner or 0
            self._added[tween.order, field] = *codes, 0, tween.seconds, *numbers, tween.when_paused, True

    def remove(self, order: int, field: str) -> None:
        if self._added.pop((order, field), None) is None:
            lane, fields = int(self._orders.searchsorted(order)), self._lanes["field"]
            while _FIELDS[fields[lane]] != field:
                lane += 1
            self._lanes["live"][lane] = self._moving[lane] = False

    def advance(self, dt: float | None, real_dt: float) -> list[int]:
        """Work out this step's values; `dt` is None in a pause. Returns the orders of the tweens that end."""
        if not len(self._lanes) and not self._added:
            return []
        if not (live := self._lanes["live"]).all():
            self._lanes = self._lanes.compress(live)
        if self._added:
            self._lanes = np.concatenate([self._lanes, np.array(list(self._added.values()), _LANE)], dtype=_LANE)
            self._added.clear()
        lanes, self._written = self._lanes, len(self._lanes)
        self._orders, self._moving = lanes["order"].copy(), lanes["when_paused"] | (dt is not None)
        lanes["elapsed"] += np.where(lanes["when_paused"], real_dt, dt or 0.0)
        ending = self._moving & (lanes["elapsed"] >= lanes["seconds"] - ROUNDING)
        shares, start, end = self._shares(self._moving & ~ending), lanes["start"], lanes["end"]
        self._values = start + (end - start) * shares[:, None]
        self._values[ending] = end[ending]
        if len(turns := (lanes["field"] == _FIELDS.index("rotation")).nonzero()[0]):
            self._values[turns] = slerp(start[turns], end[turns], shares[turns])
        self._written = 0
        return list(dict.fromkeys(self._orders[ending].tolist()))

    def _shares(self, under_way: Bools) -> Floats:
        """How far along each lane is: 1, unless it is under way."""
        shares, lanes = np.ones(len(self._lanes)), self._lanes
        for ease in np.bincount(lanes["ease"][under_way] - _OWN_EASE).nonzero()[0] + _OWN_EASE:
            own = (under_way & (lanes["ease"] == ease)).nonzero()[0]
            spent = lanes["elapsed"][own] / lanes["seconds"][own]
            if ease != _OWN_EASE:
                shares[own] = _EASES[ease](spent)
            else:
                eases = [self._tweens[order].ease for order in self._orders[own].tolist()]
                shares[own] = [function(t) for function, t in zip(eases, spent.tolist(), strict=True)]
                if not np.isfinite(shares).all():
                    raise UsageError("a tween's `ease` must return a finite number")
        return shares

    def write_until(self, order: int) -> None:
        """Move the transforms of the tweens before that one, if they have not moved in this step."""
        if self._written < len(self._orders) and self._orders[self._written] < order:
            stretch = slice(self._written, int(self._orders.searchsorted(order)))
            self._stop_orphans(stretch)
            moving, self._written = self._moving[stretch], stretch.stop
            cells = self._lanes["cells"][stretch].compress(moving, axis=0)
            TABLE.reshape(-1)[cells] = self._values[stretch].compress(moving, axis=0)
            note_writes(cells[:, 0] // WIDTH)

    def _stop_orphans(self, stretch: slice) -> None:
        owners = self._lanes["owner"][stretch]
        if gone := list(filterfalse(self._entities.__contains__, owners[owners != 0].tolist())):
            for order in self._orders[stretch][np.isin(owners, gone)].tolist():
                if order in self._tweens:
                    self._tweens[order].cancel()
