"""Agents as the rows of one table."""

from typing import Any

import numpy as np
from numpy.typing import NDArray

from engine.components.agent import Agent
from engine.components.body import Character
from engine.components.transform import Transform
from engine.components.transform_table import POSITION, ROTATION
from engine.core.checks import WholeVector
from engine.core.errors import UsageError
from engine.core.watched import unwatch, watch
from engine.geometry.arrays import Floats, grown
from engine.play.navigation.heightfield import Build
from engine.play.physics.places import Places
from engine.world.world import World

_ARM = 0.65
"""How far beyond its own radius an agent stops from an entity that it follows."""
_REMEASURE_EVERY = 30
"""In fixed steps. Characters are not watched, as physics and steering write to them in every step."""
_ROW = np.dtype(
    [
        *((name, np.intp) for name in ("entity", "slot", "build", "quarry", "node", "cursor", "asked")),
        *((name, float) for name in ("speed", "within", "dark", "radius", "height", "left")),
        *((name, float, 3) for name in ("position", "velocity", "goal", "planned", "aim")),
        *((name, bool) for name in ("turns", "steers", "has_goal", "has_route", "waits", "arrived", "blocked")),
        ("rotation", float, 4),
    ],
    align=True,
)
"""`quarry` is the entity followed, or 0. `planned` is where the goal was when the route was found, `cursor` how far
along that the agent is, and `left` the distance to go. `asked` is the step since which it has wanted a route, or 0."""


class Roster:
    """Follows agents' fields and transforms, and answers for their progress."""

    def __init__(self, world: World) -> None:
        self._world, self.places = world, Places(world.hierarchy)
        self.table: NDArray[Any] = np.zeros(0, _ROW)
        self.routes: Floats = np.zeros((0, 1, 4))
        """Points, each with the distance from it to the end. Each route is padded with its last."""
        self.builds: list[Build] = []
        self._rows: dict[int, int] = {}
        self._entities: dict[Agent, int] = {}
        self._targets: dict[int, object] = {}
        self._touched: set[int] = set()
        self._steered: set[int] = set()
        self._agents, self.characters = world.all(Agent), world.all(Character)
        world.listen(Agent, self._attached, self._detached)
        world.hierarchy.link_listeners.append(self._relinked)

    def velocity(self, agent: Agent) -> WholeVector:
        row = self._rows.get(self._entities[agent])
        return WholeVector((0.0, 0.0, 0.0) if row is None else self.table["velocity"][row].tolist())

    def has(self, agent: Agent, state: str) -> bool:
        entity = self._entities[agent]
        is_current = entity in self._rows and self._targets.get(entity) == agent.target
        return is_current and bool(self.table[state][self._rows[entity]])

    def refresh(self, now: int) -> bool:
        """Returns whether any agent has a new target or build, or has been moved by the game."""
        steered = self._agents.keys() & self.characters.keys()
        self._touched |= (steered ^ self._steered) & self._agents.keys()
        if now % _REMEASURE_EVERY == 0:
            self._touched |= steered
        self._steered, is_changed = steered, False
        for entity in sorted(self._touched):
            is_changed |= self._read(entity, now)
            self._touched.remove(entity)
        for entity, placement in self.places.moves():
            row = self.table[self._rows[entity]]
            is_changed |= not row["steers"] and row["position"].tolist() != list(placement[POSITION])
            row["position"], row["rotation"] = placement[POSITION], placement[ROTATION]
        return is_changed

    def _attached(self, entity: int, agent: Agent) -> None:
        self._entities[agent], vars(agent)["_progress"] = entity, self
        self._touched.add(entity)
        watch(agent, entity, self._touched)

    def _detached(self, entity: int, agent: Agent) -> None:
        unwatch(agent, entity, self._touched)
        self._touched.discard(entity)
        if self._entities.get(agent) == entity:
            del self._entities[agent], vars(agent)["_progress"]
        if entity in self._rows:
            row, last = self._rows.pop(entity), len(self._rows)
            self.places.remove(entity)
            self._targets.pop(entity, None)
            if entity in self.characters:
                self.characters[entity].walk = (0, 0, 0)
            if row != last:
                self.table[row], self.routes[row] = self.table[last], self.routes[last]
                self._rows[int(self.table["entity"][row])] = row
            self.table, self.routes = self.table[:last], self.routes[:last]

    def _relinked(self, entity: int) -> None:
        if entity in self._rows:  # It may have another `Transform`, or none.
            self._detached(entity, self._agents[entity])
            self._attached(entity, self._agents[entity])

    def _read(self, entity: int, now: int) -> bool:
        agent, character = self._agents[entity], self.characters.get(entity)
        target, build = agent.target, Build.of(agent, character)
        if isinstance(target, int) and target in self._world.entities and target not in self._world.hierarchy:
            raise UsageError(f"the target of an Agent needs a Transform: {self._world.describe(target)} has none")
        if entity not in self._rows:
            self._add(entity)
        if build not in self.builds:
            self.builds.append(build)
        row, quarry = self.table[self._rows[entity]], target if isinstance(target, int) else 0
        is_new = entity not in self._targets or self._targets[entity] != target
        is_changed = is_new or (self.builds[row["build"]], row["dark"]) != (build, agent.dark)
        row["speed"], row["dark"], row["turns"], row["steers"] = agent.speed, agent.dark, agent.turns, bool(character)
        row["build"], row["radius"], row["height"] = self.builds.index(build), build.radius, build.height
        row["within"] = (build.radius + _ARM if quarry else 0) if agent.within is None else agent.within
        if is_changed:
            self._targets[entity], row["quarry"], row["has_goal"] = target, quarry, target is not None
            row["arrived"] = row["blocked"] = row["waits"] = False
            row["has_route"] &= target is not None
            row["asked"] = 0 if target is None else row["asked"] or now
            if target is not None and not quarry:
                row["goal"] = target
        return bool(is_changed)

    def _add(self, entity: int) -> None:
        self._world.get(entity, Transform)
        (placement,), count = self.places.placements([entity]), len(self._rows) + 1
        self.table, self.routes = np.append(self.table, np.zeros(1, _ROW)), grown(self.routes, count)
        self._rows[entity], row = count - 1, self.table[-1]
        row["entity"], row["slot"] = entity, self.places.add(entity, placement, is_driven=True)
        row["position"], row["rotation"] = placement[POSITION], placement[ROTATION]
