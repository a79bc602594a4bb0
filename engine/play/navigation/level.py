"""The level as walkers see it."""

from engine.play.navigation.grid import Grid
from engine.play.navigation.heightfield import Build
from engine.play.navigation.obstacles import Obstacles
from engine.play.navigation.search import Brightness, Search
from engine.world.world import World


class Level:
    """Keeps a grid for each build of walker."""

    def __init__(self, world: World, brightness: Brightness) -> None:
        self._obstacles, self._brightness = Obstacles(world), brightness
        self._searches: dict[Build, Search] = {}
        self.version = 0
        """Counts the times that colliders have changed where anyone can stand."""

    def refresh(self) -> None:
        gone, come = self._obstacles.refresh()
        if gone or come:
            self.version += sum(search.grid.change(gone, come) for search in self._searches.values())

    def search(self, build: Build) -> Search:
        if build not in self._searches:
            self._searches[build] = Search(Grid(self._obstacles, build), self._brightness)
        return self._searches[build]
