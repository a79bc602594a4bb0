"""Shares the atlas among lamps, so that neither a turn of the camera nor a far lamp changes a near one's map.

All sizes are powers of two, and are held as their exponents: levels.
"""

import numpy as np

from engine.geometry.arrays import Floats, Ints, starts_of

SMALLEST, LARGEST = 5, 10
_SLACK = 0.3
"""Levels by which a lamp's ideal size may pass a step before its map follows."""
_ROOM_TO_GROW = 0.8
"""A lamp that has given way grows back only while the atlas would stay under this share of its budget."""
_HEAD_START = 1.2
"""How much nearer than another a lamp must come to take its place."""
_NEARER_A_STEP = 2.0
"""A lamp gives up a second level before one this much nearer gives up its first."""


class LampBudget:
    def __init__(self) -> None:
        self._entities: list[int] = []
        self._wanted: Ints = np.zeros(0, int)
        self._cut: Ints = np.zeros(0, int)

    def levels(self, entities: list[int], ideal: Floats, distances: Floats, areas: Floats, budget: float) -> Ints:
        """Each lamp's level. `ideal` is what its size on the screen asks for; `areas` are texels at level 0.

        While they do not fit, the furthest give way first. The nth nearest is sure of 1 / n of the largest area.
        """
        if entities != self._entities:
            self._follow(entities)
        keeps = np.abs(ideal + 0.5 - self._wanted) <= 0.5 + _SLACK
        wanted = self._wanted = np.where(keeps, self._wanted, np.ceil(ideal).astype(int))
        full = areas * 4.0**wanted
        if full.sum() <= budget * (_ROOM_TO_GROW if self._cut.any() else 1):
            self._cut[:] = 0
            return wanted
        rank = (distances * _HEAD_START**self._cut).argsort(kind="stable").argsort()
        sure = np.maximum(LARGEST - np.ceil(np.log2(rank + 1) / 2).astype(int), SMALLEST)
        # Each step takes one lamp down a level, and so frees three quarters of what it has left.
        lamp, step = (np.arange(LARGEST) < (wanted - sure)[:, None]).nonzero()
        was_taken = step < self._cut.take(lamp)
        order = (-distances.take(lamp) * _HEAD_START**was_taken / _NEARER_A_STEP**step).argsort(kind="stable")
        freed = (0.75 * full.take(lamp) / 4.0**step).take(order)
        used = full.sum() - starts_of(freed)
        is_needed = used > np.where(was_taken.take(order), _ROOM_TO_GROW, 1) * budget
        self._cut = np.zeros_like(wanted)
        np.maximum.at(self._cut, lamp.take(order)[is_needed], step.take(order)[is_needed] + 1)
        levels: Ints = wanted - self._cut
        return levels

    def _follow(self, entities: list[int]) -> None:
        places = {entity: place for place, entity in enumerate(self._entities)}
        old = [places.get(entity, -1) for entity in entities]
        self._wanted, self._cut = np.append(self._wanted, -99)[old], np.append(self._cut, 0)[old]
        self._entities = entities
