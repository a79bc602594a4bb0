"""Which entities and systems belong to the scene, and so end with it."""

from collections.abc import Iterator
from contextlib import contextmanager

import esper

from engine.play.schedule import Schedule
from engine.world import esper_hooks
from engine.world.world import World


class Scenes:
    """All that is made before the first scene, or under `lasting`, stays. The rest is the scene's."""

    def __init__(self, world: World, schedule: Schedule) -> None:
        self._world, self._schedule = world, schedule
        self._begun = False
        self._entities: set[int] = set()
        self._processors: list[esper.Processor] = []

    def _all_processors(self) -> list[esper.Processor]:
        self._world.activate()
        return esper_hooks.processors()

    @contextmanager
    def lasting(self) -> Iterator[None]:
        entities, processors, was_lasting = set(self._world.entities), self._all_processors(), self._schedule.lasting
        self._schedule.lasting = True
        try:
            yield
        finally:
            self._schedule.lasting = was_lasting
            self._entities |= self._world.entities.keys() - entities
            self._processors += [one for one in self._all_processors() if one not in processors]

    def end(self) -> None:
        """Remove what is the present scene's."""
        world = self._world
        if not self._begun:
            self._begun, self._schedule.lasting = True, False
            self._entities, self._processors = set(world.entities), self._all_processors()
        self._schedule.clear(keep_lasting=True)
        for entity in [entity for entity in world.entities if entity not in self._entities]:
            world.destroy(entity)
        self._entities &= world.entities.keys()
        self._processors = [one for one in self._all_processors() if one in self._processors]
        esper_hooks.set_processors(self._processors)
        world.scene_number += 1
        world.sync()
