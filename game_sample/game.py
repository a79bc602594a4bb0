"""The screens, and the ways from one to the next. Each is a scene, so leaving it tidies it away."""

import math
from collections.abc import Callable
from functools import partial
from importlib.util import find_spec

from engine import App, Button, Camera, Menu, Panel, Particles, Text, Transform
from game_sample.art import sounds
from game_sample.heist.components import Caught, Escaped
from game_sample.heist.heist import Heist
from game_sample.heist.hud import GOLD, RED
from game_sample.heist.levels import LEVELS
from game_sample.options import Options
from game_sample.progress import Progress
from game_sample.quality import Quality
from game_sample.showcase.courtyard import build_courtyard
from game_sample.showcase.visit import Visit

TITLE = "Moonlit Keep"
_GAME_PACKAGES = ("rapier3d", "embreex")
_MENU_LAYER = 10


def _clock(seconds: float) -> str:
    return f"{int(seconds // 60)}:{int(seconds % 60):02}"


class Game:
    def __init__(self, app: App, progress: Progress, quality: str | None = None) -> None:
        self.app, self.progress = app, progress
        self.quality = Quality(app, quality or progress.quality)
        self.heist: Heist | None = None
        self.visit: Visit | None = None
        self._missing = [package for package in _GAME_PACKAGES if find_spec(package) is None]
        app.time.fixed_dt = 1 / 30  # Drawing interpolates, so this is as smooth as 60 steps a second, at half the cost.
        self._options = Options(app, progress, self.quality)
        with app.lasting():
            app.on_update(self._switch_fullscreen, when_paused=True)

    def show_title(self) -> None:
        self._enter(self._title_scene)

    def visit_showcase(self) -> None:
        self._enter(self._showcase_scene)

    def play(self, number: int) -> None:
        """Start a level, counted from 0. Without the packages that it needs, the title says what to install."""
        self._enter(self._title_scene if self._missing else partial(self._level_scene, number))

    def _enter(self, build: Callable[[], None]) -> None:
        def scene() -> None:
            self.heist = self.visit = None
            self.app.graphics.view, self.app.show_stats = "lit", False
            build()
            self.quality.apply()
            self._warm_up()
            drawn = self.app.spawn(curtain := Panel(color="black", layer=100))
            self.app.tween(curtain, 0.5, color=(0, 0, 0, 0), when_paused=True, then=lambda: self.app.destroy(drawn))

        self.app.switch_scene(scene)

    def _warm_up(self) -> None:
        """No shader is left to compile in play. Particles have one for when all glow, and one for when some are lit."""
        self.app.warm_up()
        if self.heist:
            self.app.spawn(Transform(self.heist.thief.transform.position), Particles.puff(1, life=0.01))
            self.app.warm_up()

    def _title_scene(self) -> None:
        app = self.app
        build_courtyard(app)
        app.audio.music(sounds.dusk_music())
        app.spawn(eye := Transform(), Camera(fov=52))

        @app.on_update
        def drift(dt: float) -> None:
            eye.position = 7.2, 3.4, 3.2 + 2 * math.sin(app.time.now / 7)
            eye.look_at((-2, 1, 1.8))

        drift(0)
        app.spawn(Panel((440, 4000), anchor="left", color=(0.002, 0.002, 0.012, 0.7), corner=0))
        app.spawn(Text(TITLE, anchor="left", offset=(40, -265), size=46, bold=True, color=GOLD))
        app.spawn(Text("You are seen only when lit.", anchor="left", offset=(42, -215), size=21))
        notice = self.progress.notice
        if self._missing:
            notice = f"The showcase is ready, but the game needs more: pip install {' '.join(self._missing)}"
        app.spawn(Text(notice, anchor="bottom_right", offset=(-24, -20), size=20, width=780, color=GOLD))
        buttons = [self._level_button(number) for number in range(len(LEVELS))]
        buttons.append(self._button("Shadow showcase", self.visit_showcase))
        buttons += [self._button("Options", lambda: self._options.show(menu)), self._button("Quit", app.quit)]
        unfinished = (number for number, level in enumerate(LEVELS) if level.key not in self.progress.records)
        menu: Menu = Menu(buttons, anchor="left", offset=(40, 40), selected=next(unfinished, 0))
        app.spawn(menu)

    def _level_button(self, number: int) -> Button:
        records, level = self.progress.records, LEVELS[number]
        label = f"{number + 1}. {level.name}"
        if best := records.get(level.key):
            label += f"  {_clock(best.seconds)}{' *' if best.unseen else ''}"
        button = self._button(label, partial(self.play, number))
        button.enabled = not self._missing and (number == 0 or best is not None or LEVELS[number - 1].key in records)
        return button

    def _showcase_scene(self) -> None:
        self.visit = Visit(self.app, self.quality)
        self.app.audio.music(sounds.dusk_music())
        self._allow_pause()

    def _level_scene(self, number: int) -> None:
        app, level, retry = self.app, LEVELS[number], partial(self.play, number)
        self.heist = Heist(app, level)
        app.audio.music(sounds.night_music())
        pause = self._allow_pause(self._button("Start again", retry))

        @app.on_update
        def retry_on_key(dt: float) -> None:
            if app.input.pressed("retry"):
                retry()

        @app.on(Caught)
        def lose(event: Caught) -> None:
            app.cancel(pause)
            again = self._button("Try again", retry)
            app.after(1.0, partial(self._show_result, "Caught!", RED, event.reason, again))

        @app.on(Escaped)
        def win(event: Escaped) -> None:
            app.cancel(pause)
            self.progress.record_win(level.key, event.seconds, event.unseen)
            verdict = f"{_clock(event.seconds)}, and {'never' if event.unseen else 'nearly'} seen."
            heading, buttons = "The keep is bare!", [self._button("Play it again", retry)]
            if number + 1 < len(LEVELS):
                heading = "Got away!"
                buttons.insert(0, self._button(f"On to {LEVELS[number + 1].name}", partial(self.play, number + 1)))
            app.after(1.0, partial(self._show_result, heading, GOLD, f"{verdict}\n{self.progress.notice}", *buttons))

    def _show_result(self, heading: str, color: str, detail: str, *buttons: Button) -> None:
        app = self.app
        app.spawn(Panel(color=(0, 0, 0.004, 0.6), layer=_MENU_LAYER))
        app.spawn(Text(heading, offset=(0, -190), size=64, bold=True, color=color, layer=_MENU_LAYER))
        app.spawn(Text(detail.strip(), offset=(0, -110), width=1000, layer=_MENU_LAYER))
        leave = self._button("Title", self.show_title)
        app.spawn(Menu([*buttons, leave], offset=(0, 160), on_back=self.show_title, layer=_MENU_LAYER))

    def _allow_pause(self, *buttons: Button) -> Callable[[float], None]:
        """Returns the system that opens the menu, for cancelling."""
        app = self.app

        def set_paused(paused: bool) -> None:
            app.time.paused = menu.visible = shade.visible = paused
            menu.selected = 0

        resume = partial(set_paused, False)
        options = self._button("Options", lambda: self._options.show(menu))
        choices = [self._button("Resume", resume), *buttons, options, self._button("Title", self.show_title)]
        shade = Panel(color=(0, 0, 0.004, 0.6), visible=False, layer=_MENU_LAYER)
        menu: Menu = Menu(choices, title="Paused", on_back=resume, visible=False, layer=_MENU_LAYER)
        app.spawn(shade, menu)

        @app.on_update
        def pause(dt: float) -> None:
            if app.input.pressed("pause"):
                set_paused(True)

        return pause

    def _button(self, text: str, action: Callable[[], object]) -> Button:
        def click() -> None:
            self.app.audio.play(sounds.effects().click)
            action()

        return Button(text, click, size=(360, 50))

    def _switch_fullscreen(self, dt: float) -> None:
        if self.app.input.pressed("f11"):
            self.app.fullscreen = not self.app.fullscreen
