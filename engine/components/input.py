"""What the player is doing: `App.input`."""

import itertools
import json
import math
import os
from collections.abc import Callable, Iterable
from pathlib import Path
from typing import ClassVar

from engine.assets.files import write_atomically
from engine.components.control_names import CONTROLS, DEFAULT_ACTIONS, GAMEPAD, WAYS, plain_label
from engine.components.input_state import HELD_FROM, Changes, InputState, on_pad
from engine.core import checks
from engine.core.callbacks import call, callback
from engine.core.errors import LoadError, UsageError, shown, suggestion
from engine.core.watched import Checked

_control, _amount, _finite = checks.one_of(*CONTROLS), checks.number(0, 1), checks.number()
_text, _pad_number, _given_control = checks.instance(str), checks.whole(0), callback("control")
_THEMSELVES: dict[str, tuple[str, ...]] = {name: (name,) for name in CONTROLS}


class Controls(Checked):
    """One player's device, or all of them. Wherever a name is asked for, give an action or a control such as "space".

    `press`, `release`, `tap` and `tilt` play the game from a script. What they do shows in the next step.
    """

    def __init__(self, state: InputState, actions: dict[str, tuple[str, ...]], pad: int | None) -> None:
        self._state, self._actions, self._pad = state, actions, pad

    def controls(self, name: str) -> tuple[str, ...]:
        """The controls that an action is bound to, of those that this device has."""
        return tuple(control for control in self._bound(name) if (control in GAMEPAD) == (self._pad is not None))

    def _bound(self, name: str) -> tuple[str, ...]:
        try:
            return self._actions[name] if name in self._actions else _THEMSELVES[name]
        except (KeyError, TypeError):
            hint = suggestion(str(name).lower(), [*CONTROLS, *self._actions])
            raise UsageError(f"there is no action or control {name!r}: {hint}") from None

    def _sources(self, name: str) -> tuple[str, ...]:
        """Those controls, as the state names them."""
        controls = self.controls(name)
        return controls if self._pad is None else tuple(on_pad(control, self._pad) for control in controls)

    def pressed(self, name: str, *, holding: str | None = None) -> bool:
        """Whether it went down just now. Per-frame and fixed-step systems each see every press once.

        With `holding`, such as "shift", only if that was down at the moment, though it may have come up since.
        """
        now = self._state.now
        if holding is None:
            return not now.pressed.isdisjoint(self._sources(name))
        chords = itertools.product(now.pressed.intersection(self._sources(name)), self._sources(holding))
        return not now.chords.isdisjoint(chords)

    def held(self, name: str) -> bool:
        """Whether it is down."""
        return self.value(name) >= HELD_FROM

    def released(self, name: str) -> bool:
        """Whether it came up just now."""
        return not self._state.now.released.isdisjoint(self._sources(name)) and not self.held(name)

    def value(self, name: str) -> float:
        """How far it is down, from 0 to 1. Only sticks and triggers are ever in between."""
        values = self._state.values
        return max([values.get(source, 0.0) for source in self._sources(name)], default=0.0)

    def axis(self, negative: str, positive: str) -> float:
        """One less the other, from -1 to 1."""
        return self.value(positive) - self.value(negative)

    @property
    def move(self) -> checks.WholeVector:
        """Right and forward from the "move_" actions (WASD, arrows, left stick), together no longer than 1."""
        right, forward = self.axis("move_left", "move_right"), self.axis("move_back", "move_forward")
        size = max(math.hypot(right, forward), 1.0)
        return checks.WholeVector((right / size, forward / size))

    def press(self, name: str, amount: float = 1.0) -> None:
        """Hold a control, or an action's first control, until `release`."""
        for control in self.controls(name)[:1]:
            self._state.report(control, _amount("amount", amount), self._pad or 0)

    def release(self, *names: str) -> None:
        """Let go of these, or with no names of everything."""
        for control in [control for name in names for control in self.controls(name)] if names else CONTROLS:
            for pad in self._pads_with(control):
                self._state.report(control, 0.0, pad)

    def _pads_with(self, control: str) -> Iterable[int]:
        return (self._pad or 0,) if (control in GAMEPAD) == (self._pad is not None) else ()

    def tap(self, name: str) -> None:
        """Hold for one step."""
        self.press(name)
        self._state.tapped += [(control, self._pad or 0) for control in self.controls(name)[:1]]

    def tilt(self, right: float, up: float, stick: str = "left") -> None:
        """Hold the "left" or "right" stick there."""
        stick = checks.one_of("left", "right")("stick", stick)
        right, up = checks.vector("the tilt", (right, up), 2)
        size = max(math.hypot(right, up), 1.0)
        for way, amount in zip(WAYS, (-right, right, up, -up), strict=True):
            self._state.report(f"{stick}_stick_{way}", max(amount / size, 0.0), self._pad or 0)


class Desktop:
    """What only a real window knows. This one serves where there is none."""

    def __init__(self) -> None:
        self._clipboard = ""

    def printed_on(self, key: str) -> str | None:
        """The character on the key in that place, if the layout is known."""
        return None

    def paste(self) -> str:
        return self._clipboard

    def copy(self, text: str) -> None:
        self._clipboard = text


class Input(Controls):
    """Keys, mouse and gamepads, all together. A key is named for its place, by what a US keyboard has there."""

    captured: bool
    """Hide the pointer and keep it in the window, for mouse look. An open `Menu` suspends this, and Escape ends it."""

    field_checks: ClassVar[dict[str, checks.Check]] = {"captured": checks.flag}

    def __init__(self) -> None:
        super().__init__(InputState(), dict(DEFAULT_ACTIONS), None)
        self.captured = False
        self._desktop = Desktop()
        self._connected: set[int] = set()
        self._listener: Callable[[str | None], object] | None = None
        self._rebinding: str | None = None
        self._revision = 0
        """Counts changes to what a `Binding` shows."""

    def controls(self, name: str) -> tuple[str, ...]:
        """The controls that an action is bound to."""
        return self._bound(name)

    _sources = Controls._bound

    def _pads_with(self, control: str) -> Iterable[int]:
        return self._state.pads if control in GAMEPAD else (0,)

    # Players

    def gamepad(self, number: int) -> Controls:
        """One gamepad alone, counted from 0. It is at rest while none is plugged in with that number."""
        return Controls(self._state, self._actions, _pad_number("the gamepad's number", number))

    @property
    def keyboard(self) -> Controls:
        """The keys and the mouse's buttons, without any gamepad."""
        return Controls(self._state, self._actions, None)

    @property
    def gamepads(self) -> tuple[int, ...]:
        """The numbers of those that are plugged in. Each keeps its own, and a new one takes the lowest that is free."""
        return tuple(sorted(self._connected))

    # Bindings

    def bind(self, /, **actions: str | Iterable[str]) -> None:
        """Name actions, or change them: `bind(fire=("mouse_left", "pad_rt"), use="e")`."""
        checked = {}
        for action, given in actions.items():
            controls = tuple(given) if isinstance(given, Iterable) and not isinstance(given, str) else (given,)
            checked[action] = tuple(_control(f"a control of {action!r}", one) for one in controls)
        self._actions.update(checked)
        self._revision += 1

    @property
    def bindings(self) -> dict[str, tuple[str, ...]]:
        """A copy of every action's controls, which suits JSON. `bind(**bindings)` puts them back."""
        return dict(self._actions)

    def save_bindings(self, path: str | os.PathLike[str]) -> None:
        """Write them as JSON. An older file stays whole until the new one is."""
        (file := Path(path)).parent.mkdir(parents=True, exist_ok=True)
        write_atomically(file, json.dumps(self._actions, indent=1).encode())

    def load_bindings(self, path: str | os.PathLike[str], *, missing_ok: bool = False) -> None:
        """Bind what `save_bindings` wrote. Actions that the file lacks are kept, and a bad file changes none."""
        try:
            saved = json.loads(Path(path).read_bytes())
            if not isinstance(saved, dict):
                raise UsageError(f"it has {shown(saved)} in place of actions and their controls")
            self.bind(**saved)
        except (OSError, ValueError, RecursionError) as error:
            if not (missing_ok and isinstance(error, FileNotFoundError)):
                cause = getattr(error, "strerror", None) or error
                raise LoadError(f"cannot read the bindings {path}: {cause}") from None

    def label(self, name: str) -> str:
        """What is printed on a control, or on an action's first: "w" is "Z" on a French keyboard."""
        return "".join(map(self._label_of, self._bound(name)[:1]))

    def _label_of(self, control: str) -> str:
        printed = self._desktop.printed_on(control)
        return (printed.upper() if len(printed.upper()) == 1 else printed) if printed else plain_label(control)

    def next_control(self, then: Callable[[str | None], object] | None) -> None:
        """Call `then(control)` with the next one that is pressed, or with None for Escape. The game does not see it.

        With None for `then`, stop waiting.
        """
        self._listener, self._rebinding = _given_control("then", then), None
        self._revision += 1

    def rebind(self, action: str, then: Callable[[str], object] | None = None) -> None:
        """Bind the next control that is pressed, and call `then(control)`. Escape leaves the action as it was.

        It takes the place of the action's first key or mouse button, or of its first gamepad control if it is one.
        """
        self._bound(action)
        _given_control("then", then)

        def take(control: str | None) -> None:
            if control:
                bound = self._bound(action)
                replaced = next((one for one in bound if (one in GAMEPAD) == (control in GAMEPAD)), None)
                controls = [control if one == replaced else one for one in bound]
                self.bind(**{action: dict.fromkeys([*controls, control])})
                if then:
                    call(then, control)

        self.next_control(take)
        self._rebinding = action

    @property
    def rebinding(self) -> str | None:
        """The action that waits for a control."""
        return self._rebinding

    # The mouse, and text

    @property
    def mouse(self) -> checks.WholeVector:
        """The pointer, in pixels from the top left."""
        return checks.WholeVector(self._state.mouse)

    @property
    def mouse_motion(self) -> checks.WholeVector:
        """Pixels that the mouse has just moved, right and down, captured or not."""
        return checks.WholeVector(self._state.now.motion)

    @property
    def scroll(self) -> float:
        """Notches that the wheel has just turned, away from the player."""
        return self._state.now.scroll

    @property
    def typed(self) -> str:
        """The characters that have just been typed, unless a `TextField` took them."""
        return "".join(stroke.text for stroke in self._state.now.strokes)

    @property
    def clipboard(self) -> str:
        """The text on the system's clipboard. A headless app has one of its own."""
        return self._desktop.paste()

    @clipboard.setter
    def clipboard(self, text: str) -> None:
        self._desktop.copy(_text("the clipboard", text))

    def move_mouse(self, to: checks.Vector | None = None, *, by: checks.Vector | None = None) -> None:
        """Put the pointer at a pixel, or move the mouse `by` so many, or report both."""
        state = self._state
        x, y = state.coming_mouse
        if to is not None:
            to_x, to_y = checks.vector("the pixel", to, 2)
            state.coming_mouse, by = (to_x, to_y), (to_x - x, to_y - y) if by is None else by
        right, down = checks.vector("the motion", by, 2)
        if to is None and not self.captured:
            state.coming_mouse = x + right, y + down
        state.gathering().add(Changes(motion=(right, down)))

    def turn_wheel(self, notches: float) -> None:
        """Turn the wheel, away from the player if positive."""
        self._state.gathering().scroll += _finite("notches", notches)
        if notches:
            self.tap("wheel_up" if notches > 0 else "wheel_down")

    def write(self, text: str) -> None:
        """Type these characters, as a script would. No key goes down."""
        self._state.report_text(_text("the text", text))

    # The rest is for the engine's own loop, window and menus.

    def report(self, control: str, value: float, pad: int = 0) -> None:
        """Queue a control's new value, even if an action has taken its name."""
        self._state.report(control, value, pad)

    def begin_frame(self) -> None:
        """Take in all that has been reported since the last frame."""
        state = self._state
        state.begin_frame()
        if (listener := self._listener) and (pressed := [one.control for one in state.now.strokes if one.control]):
            state.hide(pressed)
            self.next_control(None)
            call(listener, None if pressed[0] == "escape" else pressed[0])

    def begin_fixed_step(self) -> None:
        """Show what no fixed step has seen yet, until `end_fixed_step`."""
        self._state.begin_fixed_step()

    def end_fixed_step(self) -> None:
        """Show the frame's changes again."""
        self._state.end_fixed_step()

    def skip_fixed_steps(self) -> None:
        """Forget what was kept for them."""
        self._state.skip_fixed_steps()

    def consume(self, name: str) -> bool:
        """`pressed`, and hide the press from whoever asks later."""
        if was_pressed := self.pressed(name):
            self._state.consume(self._bound(name))
        return was_pressed
