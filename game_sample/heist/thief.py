"""The player: running, pushing, putting out lamps, stealing, and being lit."""

import numpy as np

from engine import Animator, App, Bar, Character, LightSource, Model, Particles, Text, Transform
from game_sample.art.figures import dress_thief
from game_sample.art.props import CRATE_SIDE
from game_sample.art.shapes import Array, Triple
from game_sample.art.sounds import effects
from game_sample.heist.components import Crate, Lamp, Stolen, Thief, Treasure
from game_sample.heist.hud import GOLD
from game_sample.heist.steering import ground_distance, turned, yaw_of

SPEED, _PUSHING_SPEED = 4.0, 1.8
_LAMP_REACH, _TREASURE_REACH = 1.8, 1.7
_SECONDS_TO_STEAL = 1.1
_BODY = np.array([(0, 0.2, 0), (0, 0.5, 0), (0, 0.85, 0)])
"""Where the light is measured, from the feet."""


class ThiefSystems:
    def __init__(self, app: App, start: Triple) -> None:
        self._app = app
        self.state, self.transform = Thief(), Transform(start)
        self.character = Character(radius=0.3, height=1.3, step=0.15)
        self.entity = app.spawn(self.transform, self.character, self.state)
        dress_thief(app, self.entity)
        self.animator = app.get(self.entity, Animator)
        self._scraping = app.audio.play(effects().scrape, loop=True, volume=0)
        app.every(0.25, self._tread)

    def body_points(self) -> Array:
        points: Array = self.transform.world_position + _BODY
        return points

    def move(self, dt: float) -> None:
        right, forward = self._app.input.move
        way, is_moving = np.array([right, 0, -forward]), bool(right or forward)
        is_pushing = is_moving and self._faces_crate(way)
        self.character.walk = way * (_PUSHING_SPEED if is_pushing else SPEED)
        self._scraping.volume = float(is_pushing and ground_distance(np.array(self.character.velocity)) > 0.2)
        if is_moving:
            self.state.yaw = turned(self.state.yaw, yaw_of(way), 900 * dt)
            self.transform.rotation = 0, self.state.yaw, 0
        self.animator.play("push" if is_pushing else "run" if is_moving else "idle", fade=0.12)

    def _faces_crate(self, way: Array) -> bool:
        """Crates never turn, so their sides lie along the axes."""
        hands = self.transform.position + 0.55 * way
        crates = self._app.each(Crate, Transform)
        return any(abs(crate.position - hands)[::2].max() < CRATE_SIDE / 2 for _, _, crate in crates)

    def _tread(self) -> None:
        if self.animator.playing == "run":
            self._app.audio.play(effects().footstep)

    def halt(self, clip: str) -> None:
        """Stand facing the camera."""
        self.character.walk, self._scraping.volume = (0, 0, 0), 0
        self.animator.play(clip, fade=0.15)
        self._app.tween(self.transform, 0.3, rotation=(0, 180, 0))

    def measure_light(self) -> None:
        # The strongest channel counts, or red and blue glass would make good cover.
        colors = self._app.lighting.colors(self.body_points(), ignore=self.entity)
        self.state.brightness = float(colors.max(axis=1).mean())

    def put_out_lamps(self, dt: float) -> None:
        app = self._app
        for entity, lamp, prompt in app.each(Lamp, Text):
            at = app.get(entity, Transform).position
            prompt.visible = lamp.burning and ground_distance(at - self.transform.position) < _LAMP_REACH
            if prompt.visible and app.input.pressed("use"):
                lamp.burning = False
                app.tween(app.get(entity, LightSource), 0.25, intensity=0)
                app.tween(app.get(entity, Model).material, 0.5, emission_strength=0.02)
                app.spawn(Transform(at), Particles.puff(14, color="#8890a8a0", speed=0.6, size=0.3, gravity=(0, 1, 0)))
                app.audio.play(effects().snuff)

    def steal(self, dt: float) -> None:
        app = self._app
        for entity, treasure, meter in app.each(Treasure, Bar):
            at = app.get(entity, Transform).position
            meter.visible = ground_distance(at - self.transform.position) < _TREASURE_REACH
            meter.value = treasure.taken = treasure.taken + dt / _SECONDS_TO_STEAL if meter.visible else 0
            if treasure.taken >= 1:
                app.spawn(Transform(at), Particles.puff(40, color=GOLD, glow=3, additive=True, speed=3, drag=2))
                app.audio.play(effects().treasure)
                app.destroy(entity)
                app.emit(Stolen(left=app.count(Treasure)))
