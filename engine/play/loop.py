"""One step of a game: every simulation system, in order."""

from collections import defaultdict
from collections.abc import Callable
from contextlib import nullcontext
from time import perf_counter

import esper

from engine.components.graphics import Graphics
from engine.components.input import Input
from engine.components.particles import Particles
from engine.components.transform import Transform
from engine.play.audio.mixer import Audio
from engine.play.clock import Clock, Pace
from engine.play.interpolation import Interpolation
from engine.play.lighting import Lighting
from engine.play.navigation.navigation import Navigation
from engine.play.physics.physics import Physics
from engine.play.scenes import Scenes
from engine.play.schedule import Schedule
from engine.play.tween_system import TweenSystem
from engine.play.ui.interaction import InterfaceSystem
from engine.systems.simulation.animation import AnimationSystem
from engine.systems.simulation.camera_rigs import CameraRigSystem
from engine.systems.simulation.particles import ParticleSystem
from engine.world import esper_hooks
from engine.world.world import World


class Loop:
    """Holds the simulation's parts, and runs them. None of them touches OpenGL or a device."""

    def __init__(
        self,
        world: World,
        window_size: Callable[[], tuple[int, int]],
        listener: Callable[[], Transform | None],
        graphics: Callable[[], Graphics],
    ) -> None:
        self._world = world
        self.tweens = TweenSystem(world)
        self.clock, self.input, self.schedule = Clock(), Input(), Schedule(world.entities, self.tweens)
        self.pace = Pace(self.clock)
        self.scenes = Scenes(world, self.schedule)
        self.interpolation = Interpolation(world.hierarchy)
        self.physics = Physics(world, self.schedule)
        self.lighting = Lighting(world, graphics)
        self.navigation = Navigation(world, self.lighting)
        self.audio = Audio(world, listener)
        self.interface = InterfaceSystem(world, self.input, window_size)
        self.particles = ParticleSystem()
        self._animation = AnimationSystem(world, self.schedule.emit)
        self._rigs = CameraRigSystem(world, self.input, self.physics.clearance)
        self._next_scene: Callable[[], object] | None = None
        self.busy = self._was_paused = False
        self._lap_start = 0.0
        self.times: defaultdict[str, float] | None = None
        """While this is a dict, each step puts its systems' milliseconds in it."""

    def step(self, real_dt: float) -> None:
        self.busy = True
        try:
            self._run_systems(real_dt)
        finally:
            self.busy = False
        if self._next_scene:
            self._enter_scenes()

    def _run_systems(self, real_dt: float) -> None:
        world, clock, schedule, lap = self._world, self.clock, self.schedule, self._lap
        if self.times is not None:
            self.times.clear()
            self._lap_start = perf_counter()
        world.bury_dead()
        self.input.begin_frame()
        in_menu = self.interface.open_menu is not None
        self.interface.process(real_dt)
        paused, (dt, fixed_steps) = clock.paused, clock.advance(real_dt)
        self.pace.note(0, 0.0)
        self._rigs.steer(real_dt, paused, in_menu)
        lap("input")

        with self.tweens.stepping(dt, real_dt, paused):
            schedule.run(schedule.timed, dt, real_dt, paused)
        if schedule.updates:
            schedule.run(schedule.updates, dt, real_dt, paused)
        world.bury_dead()
        if not paused and esper_hooks.processors():
            esper.process(dt)
        lap("game")

        if paused:
            self.input.skip_fixed_steps()
        else:
            self._animation.process(dt)
            lap("animation")
            if schedule.fixed or self.physics.in_use or self.navigation.in_use:
                self._run_fixed_steps(fixed_steps)
            else:
                self.input.skip_fixed_steps()
                self.interpolation.forget()
        if schedule.late:
            schedule.run(schedule.late, dt, real_dt, paused)
            lap("game")

        # These follow things to where they will be drawn, which also spares the picture placing the world again.
        with self.interpolation.showing(clock.blend if self._rigs.tracking or world.all(Particles) else 1):
            if self._rigs.tracking:
                self._rigs.process(dt)
                lap("cameras")
            if not paused:
                self.particles.process(dt)
                lap("particles")
        self.audio.advance(real_dt, clock.paused, self._was_paused)
        self._was_paused = clock.paused
        lap("audio")
        # A player must always be able to get the mouse back, but closing a menu with Escape should not lose it.
        if self.input.captured and self.input.pressed("escape") and not (in_menu or self.interface.open_menu):
            self.input.captured = False

    def _run_fixed_steps(self, count: int) -> None:
        dt, start = self.clock.fixed_dt, perf_counter()
        for left in reversed(range(count)):
            # A frame that ends on a fixed step shows it as it is, and the next frame starts a new one.
            is_shown = not left and self.clock.blend < 1
            self.interpolation.forget()
            with self.interpolation.recording() if is_shown else nullcontext():
                self.input.begin_fixed_step()
                try:
                    self.schedule.run(self.schedule.fixed, dt, dt)
                    self._lap("game")
                    if self.navigation.in_use:
                        self.navigation.process(dt)
                        self._lap("navigation")
                    if self.physics.in_use:
                        self.physics.process(dt)
                        self._lap("physics")
                finally:
                    self.input.end_fixed_step()
        self.pace.note(count, perf_counter() - start)

    def _lap(self, name: str) -> None:
        if self.times is not None:
            start, self._lap_start = self._lap_start, perf_counter()
            self.times[name] += 1000 * (self._lap_start - start)

    def switch_scene(self, build: Callable[[], object]) -> None:
        """At once, unless a step or another scene's building is under way: then when that has finished."""
        self._next_scene = build
        if not self.busy:
            self._enter_scenes()

    def rehearse(self) -> None:
        """Place the cameras and let bursts out, in no time, so that a frame shows what the next step's will."""
        self._rigs.process(0.0)
        self.particles.process(0.0)

    def _enter_scenes(self) -> None:
        self.busy = True
        try:
            while build := self._next_scene:
                self._next_scene = None
                self.scenes.end()
                self.particles.clear()
                self.audio.end_scene()
                self.interpolation.forget()
                self.input.skip_fixed_steps()
                self.clock.paused, self.clock.scale = False, 1.0
                self.input.captured = self._rigs.wants_mouse
                build()
        finally:
            self.busy = False
        self._animation.process(0.0)  # The scene is drawn before its first step.
        self._rigs.process(0.0)
