"""Guards and searchlights: where they go, what they see, and when they raise the alarm."""

import numpy as np

from engine import Agent, Animator, App, Text, Transform
from game_sample.art.sounds import effects
from game_sample.heist.components import LIT, Caught, Crate, Guard, Search, Searchlight, Watcher
from game_sample.heist.hud import RED
from game_sample.heist.levels import place
from game_sample.heist.steering import ground_distance, turned, yaw_between, yaw_of
from game_sample.heist.thief import ThiefSystems

SIGHT, HALF_VIEW = 13.0, 60.0
"""How far a guard sees, in metres, and how many degrees to each side."""
_EYES = (0, 1.5, 0)
_TOUCH = 0.7
_PACE, _TURNING = 1.4, 170.0
_WARY = 0.25
"""The suspicion above which a guard stops to stare, and will come to search."""
_SEARCHING_PACE, _SECONDS_TO_LOOK = 2.0, 3.0
_SECONDS_TO_FORGET = 3.0


class WatcherSystems:
    def __init__(self, app: App, thief: ThiefSystems) -> None:
        self._app, self._thief = app, thief
        self.ever_noticed = False
        app.every(0.55, self._tramp)

    def patrol(self, dt: float) -> None:
        app = self._app
        for entity, guard, watcher in app.each(Guard, Watcher):
            transform = app.get(entity, Transform)
            if watcher.sees_thief and watcher.suspicion > _WARY:
                clip = self._stare(entity, guard, transform, dt)
            elif app.has(entity, Search):
                clip = self._search(entity, guard, dt)
            else:
                clip = self._follow_round(guard, transform, dt)
            transform.rotation = 0, guard.yaw, 0
            app.get(entity, Animator).play(clip, fade=0.25)
        for _, searchlight, transform in app.each(Searchlight, Transform):
            transform.rotate_y(searchlight.degrees_a_second * dt)

    def _stare(self, entity: int, guard: Guard, transform: Transform, dt: float) -> str:
        """This and the two below return the clip that suits what he did."""
        app, way = self._app, self._thief.transform.position - transform.position
        guard.yaw = turned(guard.yaw, yaw_of(way), 2 * _TURNING * dt)
        if app.has(entity, Search):
            app.get(entity, Search).looked, app.get(entity, Agent).target = 0, None
        else:
            app.add(entity, Search(left_at=np.array(transform.position)), Agent(turns=False))
        return "alert"

    def _search(self, entity: int, guard: Guard, dt: float) -> str:
        search, agent = self._app.get(entity, Search), self._app.get(entity, Agent)
        if agent.target is None:
            agent.target, agent.speed = self._app.get(entity, Watcher).last_seen_at, _SEARCHING_PACE
        elif search.looked >= _SECONDS_TO_LOOK:
            if agent.arrived:
                self._app.remove(entity, Search)
                self._app.remove(entity, Agent)
        elif agent.arrived or agent.blocked:
            search.looked += dt
            guard.yaw += 360 * dt / _SECONDS_TO_LOOK
            if search.looked >= _SECONDS_TO_LOOK:
                agent.target, agent.speed = search.left_at, _PACE
            return "alert"
        if ground_distance(velocity := np.array(agent.velocity)) > 0.1:
            guard.yaw = turned(guard.yaw, yaw_of(velocity), 2 * _TURNING * dt)
        return "idle" if agent.blocked else "walk"

    def _follow_round(self, guard: Guard, transform: Transform, dt: float) -> str:
        stop = guard.stops[guard.next_stop]
        way = np.subtract(place(stop.column, stop.row), transform.position)
        if (distance := ground_distance(way)) < 1e-6:
            guard.waited += dt
            if stop.facing is not None:
                guard.yaw = turned(guard.yaw, stop.facing, _TURNING * dt)
            if guard.waited >= stop.seconds:
                guard.next_stop, guard.waited = (guard.next_stop + guard.way) % len(guard.stops), 0
            return "idle" if stop.seconds else "walk"
        guard.yaw = turned(guard.yaw, yaw_of(way), _TURNING * dt)
        if abs(yaw_between(guard.yaw, yaw_of(way))) < 30:
            ahead = transform.position + way / distance * 0.9
            if any(ground_distance(crate.position - ahead) < 1.1 for _, _, crate in self._app.each(Crate, Transform)):
                guard.way = -guard.way
                guard.next_stop = (guard.next_stop + guard.way) % len(guard.stops)
            else:
                transform.position += way / distance * min(_PACE * dt, distance)
        return "walk"

    def halt(self) -> None:
        for _, agent in self._app.each(Agent):
            agent.target = None
        for entity, _, watcher in self._app.each(Guard, Watcher):
            self._app.get(entity, Animator).play("alert" if watcher.sees_thief else "idle", fade=0.25)

    def _tramp(self) -> None:
        for entity, _, animator in self._app.each(Guard, Animator):
            if animator.playing == "walk":
                self._app.audio.play(effects().boot, at=entity, reach=28)

    def watch(self, dt: float) -> None:
        app = self._app
        for entity, watcher, transform in app.each(Watcher, Transform):
            distance = ground_distance(self._thief.transform.position - transform.position)
            is_guard = app.has(entity, Guard)
            bumped = is_guard and distance < _TOUCH
            watcher.sees_thief = bumped or (self._guard_sees(entity) if is_guard else self._beam_finds(entity))
            if watcher.sees_thief:
                if not watcher.suspicion:
                    app.audio.play(effects().noticed)
                self.ever_noticed, watcher.last_seen_at = True, np.array(self._thief.transform.position)
                seconds_to_be_sure = 0.5 + 0.08 * distance if is_guard else 0.6
                watcher.suspicion = min(watcher.suspicion + dt / seconds_to_be_sure, 1)
            else:
                watcher.suspicion = max(watcher.suspicion - dt / _SECONDS_TO_FORGET, 0)
            sign = app.get(entity, Text)
            sign.visible = watcher.suspicion > 0 or app.has(entity, Search)
            if watcher.suspicion == 1:
                sign.text, sign.color = "!", RED
                app.tween(sign, 1.0, offset=(0, 1.7 * sign.offset[1]))  # The camera is about to close in.
                seen = "A guard saw you in the light." if is_guard else "The searchlight found you."
                app.emit(Caught("You walked into a guard." if bumped else seen))
                return

    def _guard_sees(self, entity: int) -> bool:
        thief, at = self._thief, self._app.get(entity, Transform).position
        way = thief.transform.position - at
        return (
            thief.state.is_lit
            and ground_distance(way) < SIGHT
            and abs(yaw_between(self._app.get(entity, Guard).yaw, yaw_of(way))) < HALF_VIEW
            and self._app.lighting.between(at + _EYES, thief.body_points()[-1], ignore=(entity, thief.entity)) > 0.05
        )

    def _beam_finds(self, entity: int) -> bool:
        thief, beam = self._thief, self._app.get(entity, Searchlight).beam
        if not thief.state.is_lit:
            return False
        colors = self._app.lighting.colors(thief.body_points(), beam, ignore=thief.entity)
        return bool(colors.max(axis=1).mean() >= LIT)
