"""What is shown over a level. Its words are all made at the start and then shown or hidden, which costs nothing."""

from engine import App, Bar, Image, Panel, Text, Transform
from game_sample.art.textures import gem_icon
from game_sample.controls import Rebound, movement_label
from game_sample.heist.components import LIT, Lamp, Stolen, Thief, Watcher
from game_sample.heist.levels import Level

GOLD, RED, BLUE = "#ffcc55", "#ff5a4a", "#7fa8ff"
_METER = (280, 12)
_SECONDS_TO_READ = 20


class Hud:
    def __init__(self, app: App, level: Level, thief: int) -> None:
        self._app, self._thief = app, app.get(thief, Thief)
        # A dot over the thief shows through trees and walls.
        self._dot = Panel((10, 10), anchor="world", corner=5)
        app.spawn(Transform((0, 2.1, 0), parent=thief), self._dot)
        self._danger = Panel(color=(0.5, 0, 0, 0))
        app.spawn(self._danger)
        app.spawn(Panel((320, 66), anchor="bottom", offset=(0, -16), color=(0, 0, 0.006, 0.65), corner=12))
        self.meter = Bar(0, anchor="bottom", offset=(0, -30), size=_METER, background=(1, 1, 1, 0.12))
        app.spawn(self.meter)
        app.spawn(Panel((3, 22), anchor="bottom", offset=(0, -25), color="white", corner=0))
        self._states = {
            color: Text(word, anchor="bottom", offset=(0, -50), size=21, bold=True, color=color, visible=color == BLUE)
            for word, color in (("Hidden", BLUE), ("Lit", GOLD), ("Seen!", RED))
        }
        self._gems = [
            Image(gem_icon(), anchor="top_right", offset=(-24 - 48 * number, 20), size=(42, 42), color=(1, 1, 1, 0.25))
            for number, _ in enumerate(level.cells("$"))
        ]
        self._leave = Text("The north gate is open", anchor="top", offset=(0, 26), color="#50ffc0", visible=False)
        self._keys = Text(anchor="bottom_left", offset=(20, -18), size=15, color=(1, 1, 1, 0.7))
        lesson = Text(level.lesson, anchor="top_left", offset=(24, 60), size=20, width=520)
        for widget in (*self._states.values(), *self._gems, self._leave, self._keys, lesson):
            app.spawn(widget)
        app.spawn(Text(level.name, anchor="top_left", offset=(24, 18), size=30, bold=True, color=GOLD))
        app.after(_SECONDS_TO_READ, lambda: setattr(lesson, "visible", False))
        self._name_keys(Rebound())
        app.on(Rebound)(self._name_keys)
        app.on(Stolen)(self._count)
        app.on_update(self._show, late=True)

    def _name_keys(self, event: Rebound) -> None:
        use, retry, pause = map(self._app.input.label, ("use", "retry", "pause"))
        self._keys.text = f"{movement_label(self._app)}  move     {use}  put out\n{retry}  retry     {pause}  pause"
        for _, _, prompt in self._app.each(Lamp, Text):
            prompt.text = f"{use}  Put out"

    def _show(self, dt: float) -> None:
        watchers = [watcher for _, watcher in self._app.each(Watcher)]
        color = RED if any(watcher.sees_thief for watcher in watchers) else GOLD if self._thief.is_lit else BLUE
        for its_color, word in self._states.items():
            word.visible = its_color == color
        self._dot.color = color
        # The mark in the middle of the meter is where being lit begins.
        goal = min(self._thief.brightness / (2 * LIT), 1)
        self.meter.value, self.meter.color = self.meter.value + (goal - self.meter.value) * min(18 * dt, 1), color
        suspicion = max((watcher.suspicion for watcher in watchers), default=0)
        self._danger.color, self._danger.visible = (0.5, 0, 0, 0.15 * suspicion), suspicion > 0

    def _count(self, event: Stolen) -> None:
        gem = self._gems[event.left]
        gem.color, gem.size = "#40ffd8", (70, 70)
        self._app.tween(gem, 0.5, size=(42, 42), ease="out")
        self._leave.visible = not event.left
