"""What is down, and what has changed in each frame and fixed step. `Input` gives it names."""

from collections.abc import Iterable
from dataclasses import dataclass, field
from typing import NamedTuple

from engine.components.control_names import GAMEPAD

HELD_FROM = 0.5


def on_pad(control: str, pad: int) -> str:
    """The name that one gamepad's control is kept under. The plain name is the furthest down of them all."""
    return f"{control}@{pad}"


class Stroke(NamedTuple):
    """A control that went down, or else some text that was typed."""

    control: str
    text: str = ""
    shift: bool = False
    shortcut: bool = False
    """Ctrl without Alt: on Windows the two together are AltGr, which types."""


@dataclass
class Changes:
    """What has happened over one frame, or since the last fixed step."""

    pressed: set[str] = field(default_factory=set)
    released: set[str] = field(default_factory=set)
    chords: set[tuple[str, str]] = field(default_factory=set)
    """Each press, with each control that was down at that moment."""
    strokes: list[Stroke] = field(default_factory=list)
    """In order."""
    motion: tuple[float, float] = (0.0, 0.0)
    scroll: float = 0.0

    def add(self, later: "Changes") -> None:
        self.pressed |= later.pressed
        self.released |= later.released
        self.chords |= later.chords
        self.strokes += later.strokes
        self.motion = self.motion[0] + later.motion[0], self.motion[1] + later.motion[1]
        self.scroll += later.scroll


NOTHING = Changes()


class InputState:
    """Reports wait in a queue, and show from the next `begin_frame`."""

    def __init__(self) -> None:
        self.values: dict[str, float] = {}
        """As the game sees them: without what is hidden."""
        self.true_values: dict[str, float] = {}
        self.mouse = self.coming_mouse = (0.0, 0.0)
        self.tapped: list[tuple[str, int]] = []
        self.pads: set[int] = set()
        """All that have ever reported."""
        self._hidden: set[str] = set()
        self._queue: list[tuple[str, float, int] | str] = []
        self.now = self._coming = self._frame = self._unticked = NOTHING

    def report(self, control: str, value: float, pad: int = 0) -> None:
        """Queue a control's new value. `pad` counts only for a gamepad's controls."""
        self.gathering()
        self._queue.append((control, value, pad))
        if control in GAMEPAD:
            self.pads.add(pad)

    def report_text(self, text: str) -> None:
        self.gathering()
        self._queue.append(text)

    def gathering(self) -> Changes:
        if self._coming is NOTHING:
            self._coming = Changes()
        return self._coming

    def begin_frame(self) -> None:
        """Take in all that has been reported since the last frame."""
        if self._coming is NOTHING and self._frame is NOTHING:
            return
        changes = self._frame = self.now = self._coming
        for event in self._queue:
            if isinstance(event, str):
                changes.strokes.append(Stroke("", event))
                continue
            control, value, pad = event
            if control in GAMEPAD:
                self._set(on_pad(control, pad), value)
                value = max(self.true_values.get(on_pad(control, one), 0.0) for one in self.pads)
            if self._set(control, value):
                shift, ctrl, alt = map(self.is_down, ("shift", "ctrl", "alt"))
                changes.strokes.append(Stroke(control, "", shift, ctrl and not alt))
        tapped, self.tapped, self._queue = self.tapped, [], []
        self.mouse, self._coming = self.coming_mouse, NOTHING
        for control, pad in tapped:
            self.report(control, 0.0, pad)
        if changes is not NOTHING:
            if self._unticked is NOTHING:
                self._unticked = Changes()
            self._unticked.add(changes)

    def is_down(self, control: str) -> bool:
        """Hidden or not."""
        return self.true_values.get(control, 0.0) >= HELD_FROM

    def _set(self, control: str, value: float) -> bool:
        """Whether that presses it."""
        was_down, is_down, changes = self.is_down(control), value >= HELD_FROM, self._frame
        self.true_values[control] = value
        if control in self._hidden:
            if not is_down:
                self._hidden.remove(control)
            return False
        self.values[control] = value
        if was_down != is_down:
            (changes.pressed if is_down else changes.released).add(control)
            if is_down:
                changes.chords |= {(control, other) for other, down in self.values.items() if down >= HELD_FROM}
        return is_down and not was_down

    def begin_fixed_step(self) -> None:
        """Show what no fixed step has seen yet, until `end_fixed_step`."""
        self.now, self._unticked = self._unticked, NOTHING

    def end_fixed_step(self) -> None:
        """Show the frame's changes again."""
        self.now = self._frame

    def skip_fixed_steps(self) -> None:
        """Forget what was kept for them."""
        self._unticked = NOTHING

    def _aliases(self, controls: Iterable[str]) -> set[str]:
        names = set(controls)
        return names | {on_pad(control, pad) for control in names & GAMEPAD for pad in self.pads}

    def consume(self, controls: Iterable[str]) -> None:
        """Hide their presses from whoever asks later."""
        names = self._aliases(controls)
        for changes in (self._frame, self._unticked):
            changes.pressed -= names

    def consume_wheel(self) -> None:
        self.consume(("wheel_up", "wheel_down"))
        self._frame.scroll = self._unticked.scroll = 0.0

    def hide(self, controls: Iterable[str]) -> None:
        """Hide all of them until they come up, and what was typed."""
        names = self._aliases(controls)
        for changes in (self._frame, self._unticked):
            changes.pressed -= names
            changes.released -= names
            changes.strokes = [stroke for stroke in changes.strokes if stroke.control and stroke.control not in names]
        self._hidden.update(filter(self.is_down, names))
        self.values.update(dict.fromkeys(names, 0.0))
