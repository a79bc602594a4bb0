"""One attempt at a level: what is spawned, which systems run in what order, and how it ends."""

import math

from engine import App, Camera, Collider, Entered, FollowCamera, LightSource, Particles, Transform
from game_sample.art.sounds import effects
from game_sample.heist.components import Caught, Escaped, Fire, Gate, Stolen, Treasure
from game_sample.heist.furnishing import furnish
from game_sample.heist.hud import Hud
from game_sample.heist.levels import Level, place
from game_sample.heist.thief import ThiefSystems
from game_sample.heist.walls import build_ground, build_walls
from game_sample.heist.watchers import WatcherSystems


class Heist:
    """Emits `Caught` or `Escaped`, once."""

    def __init__(self, app: App, level: Level) -> None:
        self._app, self.level = app, level
        self.seconds = self._sensed_at = 0.0
        self.outcome: Caught | Escaped | None = None
        build_ground(app, level)
        build_walls(app, level)
        furnish(app, level)
        self.thief = thief = ThiefSystems(app, place(*next(level.cells("@"))))
        self._watchers = WatcherSystems(app, thief)
        self.hud = Hud(app, level, thief.entity)
        self._view = FollowCamera(thief.entity, distance=16, pitch=-56, lag=0.25, sensitivity=0, avoid_walls=False)
        app.spawn(Camera(fov=42, near=1, far=60), self._view)

        # The rules run in fixed steps, so they are the same at any frame rate.
        self._rules = (self._keep_time, thief.move, thief.put_out_lamps, thief.steal, self._watchers.patrol)
        for rule in self._rules:
            app.on_fixed_update(rule)
        app.on_update(self._sense, late=True)
        app.on_update(self._enliven)
        app.on(Stolen)(self._open_gate)
        app.on(Entered)(self._leave)
        app.on(Caught)(self._end)
        app.on(Escaped)(self._end)
        thief.measure_light()  # The first query builds the level's tree of rays.

    def _keep_time(self, dt: float) -> None:
        self.seconds += dt

    def _sense(self, dt: float) -> None:
        """Seeing needs rays, so it waits for the rules to move something, and comes at most once a frame."""
        if since := self.seconds - self._sensed_at:
            self._sensed_at = self.seconds
            self.thief.measure_light()
            self._watchers.watch(since)

    def _enliven(self, dt: float) -> None:
        for _, _, transform in self._app.each(Treasure, Transform):
            transform.rotate_y(70 * dt)
        flicker = 1 + 0.06 * math.sin(11 * self.seconds) + 0.04 * math.sin(23 * self.seconds)
        for _, fire, light in self._app.each(Fire, LightSource):
            light.intensity = fire.intensity * flicker

    def _open_gate(self, event: Stolen) -> None:
        if event.left:
            return
        app = self._app
        app.audio.play(effects().gate)
        for _, gate, beacon in app.each(Gate, Particles):
            gate.is_open, beacon.rate = True, 30
            app.remove(gate.bars, Collider)
            app.tween(app.get(gate.bars, Transform), 1.4, y=-2.4)

    def _leave(self, event: Entered) -> None:
        app = self._app
        at_open_gate = app.has(event.trigger, Gate) and app.get(event.trigger, Gate).is_open
        if at_open_gate and event.entity == self.thief.entity and not self.outcome:
            app.emit(Escaped(self.seconds, unseen=not self._watchers.ever_noticed))

    def _end(self, outcome: Caught | Escaped) -> None:
        app, self.outcome = self._app, outcome
        for system in (*self._rules, self._sense):
            app.cancel(system)
        has_won = isinstance(outcome, Escaped)
        self.thief.halt("cheer" if has_won else "caught")
        self._watchers.halt()
        app.audio.play(effects().victory if has_won else effects().alarm)
        app.tween(self._view, 1.0, distance=11, pitch=-65 if has_won else -50)
