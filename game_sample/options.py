"""The options screen. Each change takes effect at once, and is saved with the progress."""

from functools import partial

from engine import App, Binding, Button, Choice, Menu, Panel, Row, ScrollList, Slider, Text
from game_sample.art.sounds import effects
from game_sample.controls import BINDINGS, Rebound
from game_sample.heist.hud import GOLD
from game_sample.progress import Progress
from game_sample.quality import CHOICES, Quality

_LAYER = 20
# Escape cancels a rebinding, so it could never be given back to "pause", which is left out.
_ACTIONS = {
    "move_forward": "Up",
    "move_left": "Left",
    "move_back": "Down",
    "move_right": "Right",
    "use": "Put out a lamp",
    "retry": "Retry",
}


class Options:
    """Puts the saved volumes and bindings into effect as it is made."""

    def __init__(self, app: App, progress: Progress, quality: Quality) -> None:
        self._app, self._progress, self._quality = app, progress, quality
        self._notice = Text(anchor="bottom", offset=(0, -6), size=16, width=1200, color=GOLD, layer=_LAYER)
        self._apply()

    def show(self, over: Menu) -> None:
        """Take the place of a menu until the player goes back."""
        app, progress = self._app, self._progress

        def back() -> None:
            for entity in entities:
                app.destroy(entity)
            over.visible = True

        bindings = [Binding(name, action, partial(self._rebound, action)) for action, name in _ACTIONS.items()]
        controls = [
            Slider("Volume", progress.volume, self._set_volume, step=0.05),
            Slider("Music", progress.music, self._set_music, step=0.05),
            Choice("Quality", CHOICES, self._quality.choice, self._set_quality),
            Text("Controls", anchor="left", size=20),
            ScrollList(bindings, height=250),
            Row([Button("Back", back, size=(220, 50)), Button("Reset controls", self._reset, size=(220, 50))]),
        ]
        menu = Menu(controls, title="Options", background="#080a14f0", on_back=back, layer=_LAYER)
        entities = [app.spawn(widget) for widget in (Panel(color=(0, 0, 0.004, 0.5), layer=_LAYER), menu, self._notice)]
        over.visible = False

    def _apply(self) -> None:
        app, progress = self._app, self._progress
        app.audio.volume, app.audio.music_volume = progress.volume, progress.music
        app.input.bind(**BINDINGS | progress.bindings)
        app.emit(Rebound())

    def _keep(self) -> None:
        self._apply()
        self._progress.save()
        self._notice.text = self._progress.notice

    def _set_volume(self, volume: float) -> None:
        self._progress.volume = volume
        self._keep()
        self._app.audio.play(effects().click)

    def _set_music(self, volume: float) -> None:
        self._progress.music = volume
        self._keep()

    def _set_quality(self, choice: str) -> None:
        self._progress.quality = self._quality.choice = choice
        self._quality.apply()
        self._keep()

    def _rebound(self, action: str, control: str) -> None:
        """Another action that had the control gets the one that was given up, so that no key does two things."""
        before, bound = BINDINGS | self._progress.bindings, self._app.input.controls(action)
        freed = next((one for one in before[action] if one not in bound), control)
        after = {name: tuple(freed if one == control else one for one in its) for name, its in before.items()}
        after[action] = bound
        self._progress.bindings = {name: its for name, its in after.items() if its != BINDINGS[name]}
        self._keep()

    def _reset(self) -> None:
        self._progress.bindings = {}
        self._keep()
