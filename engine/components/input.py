"""What the player is doing: `App.input`."""

import itertools
import math
import string
from collections.abc import Iterable
from dataclasses import dataclass, field
from typing import ClassVar

from engine.core import checks
from engine.core.errors import UsageError, suggestion
from engine.core.watched import Checked

_WAYS = ("left", "right", "up", "down")
KEYS = (
    *string.ascii_lowercase,
    *string.digits,
    *(f"f{number}" for number in range(1, 13)),
    *_WAYS,
    *("space", "enter", "escape", "tab", "backspace", "shift", "ctrl", "alt"),
    *("insert", "delete", "home", "end", "pageup", "pagedown"),
    *("minus", "equal", "comma", "period", "slash", "backslash", "semicolon", "apostrophe", "grave"),
    *("bracketleft", "bracketright"),
)
CONTROLS = (
    *KEYS,
    *("mouse_left", "mouse_right", "mouse_middle", "wheel_up", "wheel_down"),
    *(f"pad_{button}" for button in ("a", "b", "x", "y", "start", "back", "lb", "rb", "lt", "rt", "ls", "rs", *_WAYS)),
    *(f"{stick}_stick_{way}" for stick in ("left", "right") for way in _WAYS),
)
"""The name of every key, button and stick direction."""

_DEFAULT_ACTIONS = {
    "move_left": ("a", "left", "left_stick_left"),
    "move_right": ("d", "right", "left_stick_right"),
    "move_forward": ("w", "up", "left_stick_up"),
    "move_back": ("s", "down", "left_stick_down"),
    "jump": ("space", "pad_a"),
    "sprint": ("shift", "pad_ls"),
    "rise": ("e", "pad_rb"),
    "sink": ("q", "pad_lb"),
    **{f"look_{way}": (f"right_stick_{way}",) for way in _WAYS},
    "menu_up": ("up", "w", "pad_up", "left_stick_up"),
    "menu_down": ("down", "s", "pad_down", "left_stick_down"),
    "menu_accept": ("enter", "space", "pad_a"),
    "menu_back": ("escape", "pad_b"),
}
_HELD_FROM = 0.5
_control, _amount, _finite = checks.one_of(*CONTROLS), checks.number(0, 1), checks.number()


@dataclass
class _Changes:
    """What has happened over one frame, or since the last fixed step."""

    pressed: set[str] = field(default_factory=set)
    released: set[str] = field(default_factory=set)
    chords: set[tuple[str, str]] = field(default_factory=set)
    """Each press, with each control that was down at that moment."""
    motion: tuple[float, float] = (0.0, 0.0)
    scroll: float = 0.0

    def add(self, later: "_Changes") -> None:
        self.pressed |= later.pressed
        self.released |= later.released
        self.chords |= later.chords
        self.motion = self.motion[0] + later.motion[0], self.motion[1] + later.motion[1]
        self.scroll += later.scroll


_NOTHING = _Changes()


class Input(Checked):
    """Keys, mouse and gamepads. Wherever a name is asked for, give an action or a control such as "space".

    `press`, `release`, `tap`, `tilt`, `move_mouse` and `turn_wheel` play the game from a script. The window calls the
    same methods, and what they do shows in the next step.
    """

    captured: bool
    """Hide the pointer and keep it in the window, for mouse look. An open `Menu` suspends this, and Escape ends it."""

    field_checks: ClassVar[dict[str, checks.Check]] = {"captured": checks.flag}

    def __init__(self) -> None:
        self.captured = False
        self._controls: dict[str, tuple[str, ...]] = {name: (name,) for name in CONTROLS} | _DEFAULT_ACTIONS
        self._values: dict[str, float] = {}
        self._mouse = self._coming_mouse = (0.0, 0.0)
        self._queue: list[tuple[str, float]] = []
        self._tapped: list[str] = []
        self._coming = self._frame = self._unticked = self._now = _NOTHING

    def bind(self, **actions: str | Iterable[str]) -> None:
        """Name actions, or change them: `bind(fire=("mouse_left", "pad_rt"), use="e")`."""
        for action, given in actions.items():
            controls = tuple(given) if isinstance(given, Iterable) and not isinstance(given, str) else (given,)
            self._controls[action] = tuple(_control(f"a control of {action!r}", one) for one in controls)

    def controls(self, name: str) -> tuple[str, ...]:
        """The controls that an action is bound to."""
        try:
            return self._controls[name]
        except (KeyError, TypeError):
            hint = suggestion(str(name).lower(), self._controls)
            raise UsageError(f"there is no action or control {name!r}: {hint}") from None

    def pressed(self, name: str, *, holding: str | None = None) -> bool:
        """Whether it went down just now. Per-frame and fixed-step systems each see every press once.

        With `holding`, such as "shift", only if that was down at the moment, though it may have come up since.
        """
        if holding is None:
            return not self._now.pressed.isdisjoint(self.controls(name))
        chords = itertools.product(self._now.pressed.intersection(self.controls(name)), self.controls(holding))
        return not self._now.chords.isdisjoint(chords)

    def held(self, name: str) -> bool:
        """Whether it is down."""
        return self.value(name) >= _HELD_FROM

    def released(self, name: str) -> bool:
        """Whether it came up just now."""
        return not self._now.released.isdisjoint(self.controls(name)) and not self.held(name)

    def value(self, name: str) -> float:
        """How far it is down, from 0 to 1. Only sticks and triggers are ever in between."""
        return max([self._values.get(control, 0.0) for control in self.controls(name)], default=0.0)

    def axis(self, negative: str, positive: str) -> float:
        """One less the other, from -1 to 1."""
        return self.value(positive) - self.value(negative)

    @property
    def move(self) -> tuple[float, float]:
        """Right and forward from the "move_" actions (WASD, arrows, left stick), together no longer than 1."""
        right, forward = self.axis("move_left", "move_right"), self.axis("move_back", "move_forward")
        size = max(math.hypot(right, forward), 1.0)
        return right / size, forward / size

    @property
    def mouse(self) -> tuple[float, float]:
        """The pointer, in pixels from the top left."""
        return self._mouse

    @property
    def mouse_motion(self) -> tuple[float, float]:
        """Pixels that the mouse has just moved, right and down, captured or not."""
        return self._now.motion

    @property
    def scroll(self) -> float:
        """Notches that the wheel has just turned, away from the player."""
        return self._now.scroll

    def press(self, name: str, amount: float = 1.0) -> None:
        """Hold a control, or an action's first control, until `release`."""
        for control in self.controls(name)[:1]:
            self.report(control, _amount("amount", amount))

    def release(self, *names: str) -> None:
        """Let go of these, or with no names of everything."""
        everything = [*self._values, *(control for control, _ in self._queue)]
        for control in [control for name in names for control in self.controls(name)] if names else everything:
            self.report(control, 0.0)

    def tap(self, name: str) -> None:
        """Hold for one step."""
        self.press(name)
        self._tapped += self.controls(name)[:1]

    def tilt(self, right: float, up: float, stick: str = "left") -> None:
        """Hold the "left" or "right" stick there."""
        stick = checks.one_of("left", "right")("stick", stick)
        right, up = checks.vector("the tilt", (right, up), 2)
        size = max(math.hypot(right, up), 1.0)
        for way, amount in zip(_WAYS, (-right, right, up, -up), strict=True):
            self.report(f"{stick}_stick_{way}", max(amount / size, 0.0))

    def move_mouse(self, to: checks.Vector | None = None, *, by: checks.Vector | None = None) -> None:
        """Put the pointer at a pixel, or move the mouse `by` so many, or report both."""
        x, y = self._coming_mouse
        if to is not None:
            to_x, to_y = checks.vector("the pixel", to, 2)
            self._coming_mouse, by = (to_x, to_y), (to_x - x, to_y - y) if by is None else by
        right, down = checks.vector("the motion", by, 2)
        if to is None and not self.captured:
            self._coming_mouse = x + right, y + down
        self._gathering().add(_Changes(motion=(right, down)))

    def turn_wheel(self, notches: float) -> None:
        """Turn the wheel, away from the player if positive."""
        self._gathering().scroll += _finite("notches", notches)
        if notches:
            self.tap("wheel_up" if notches > 0 else "wheel_down")

    # The rest is for the engine's own loop, window and menus.

    def report(self, control: str, value: float) -> None:
        """Queue a control's new value, even if an action has taken its name."""
        self._gathering()
        self._queue.append((control, value))

    def _gathering(self) -> _Changes:
        if self._coming is _NOTHING:
            self._coming = _Changes()
        return self._coming

    def begin_frame(self) -> None:
        """Take in all that has been reported since the last frame."""
        if self._coming is _NOTHING and self._frame is _NOTHING:
            return
        changes = self._frame = self._now = self._coming
        for control, value in self._queue:
            was_held = self._values.get(control, 0.0) >= _HELD_FROM
            self._values[control] = value
            if was_held != (value >= _HELD_FROM):
                (changes.released if was_held else changes.pressed).add(control)
                if not was_held:
                    changes.chords |= {(control, other) for other, down in self._values.items() if down >= _HELD_FROM}
        tapped, self._tapped, self._queue = self._tapped, [], []
        self._mouse, self._coming = self._coming_mouse, _NOTHING
        for control in tapped:
            self.report(control, 0.0)
        if changes is not _NOTHING:
            if self._unticked is _NOTHING:
                self._unticked = _Changes()
            self._unticked.add(changes)

    def begin_fixed_step(self) -> None:
        """Show what no fixed step has seen yet, until `end_fixed_step`."""
        self._now, self._unticked = self._unticked, _NOTHING

    def end_fixed_step(self) -> None:
        """Show the frame's changes again."""
        self._now = self._frame

    def skip_fixed_steps(self) -> None:
        """Forget what was kept for them."""
        if self._unticked is not _NOTHING:
            self._unticked = _NOTHING

    def consume(self, name: str) -> bool:
        """`pressed`, and hide the press from whoever asks later."""
        was_pressed = self.pressed(name)
        for changes in (self._frame, self._unticked):
            changes.pressed.difference_update(self.controls(name))
        return was_pressed
