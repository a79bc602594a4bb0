"""Turns pyglet's controller events into controls."""

import math
from contextlib import suppress
from typing import Any

from engine.components.control_names import GAMEPAD
from engine.components.input import Input

_DEAD_ZONE = 0.2
"""A stick at rest reads up to about this."""
_RENAMED = {"leftshoulder": "lb", "rightshoulder": "rb", "leftstick": "ls", "rightstick": "rs"}


class Gamepads:
    """Handles the events of a `ControllerManager` and of each of its controllers."""

    def __init__(self, controls: Input) -> None:
        self._input = controls
        self._numbers: dict[Any, int] = {}
        """Of the controllers that are open."""

    def __len__(self) -> int:
        return len(self._numbers)

    def _report(self, controller: Any, control: str, value: float) -> None:
        if control in GAMEPAD:  # pyglet also reports the guide button, which is the system's.
            self._input.report(control, value, self._numbers.get(controller, 0))

    def close(self) -> None:
        for controller in list(self._numbers):
            self.on_disconnect(controller)

    def on_connect(self, controller: Any) -> None:
        from pyglet.input import DeviceException

        with suppress(DeviceException):  # Another program has it, or we may not read it.
            controller.open()
            controller.push_handlers(self)
            free = min(set(range(len(self) + 1)) - set(self._numbers.values()))
            self._input._connected.add(self._numbers.setdefault(controller, free))

    def on_disconnect(self, controller: Any) -> None:
        if controller in self._numbers:
            number = self._numbers.pop(controller)
            self._input._connected.discard(number)
            self._input.gamepad(number).release()
            controller.remove_handlers(self)
            with suppress(OSError, KeyError):  # An unplugged device may have closed itself.
                controller.close()

    def on_button_press(self, controller: Any, button: str) -> None:
        self._report(controller, f"pad_{_RENAMED.get(button, button)}", 1.0)

    def on_button_release(self, controller: Any, button: str) -> None:
        self._report(controller, f"pad_{_RENAMED.get(button, button)}", 0.0)

    def on_trigger_motion(self, controller: Any, trigger: str, value: float) -> None:
        self._report(controller, "pad_lt" if trigger == "lefttrigger" else "pad_rt", min(max(value, 0.0), 1.0))

    def on_dpad_motion(self, controller: Any, vector: tuple[float, float]) -> None:
        right, up = vector
        for way, amount in (("left", -right), ("right", right), ("up", up), ("down", -up)):
            self._report(controller, f"pad_{way}", float(amount > 0))

    def on_stick_motion(self, controller: Any, stick: str, vector: tuple[float, float]) -> None:
        right, up = vector
        size = max(math.hypot(right, up), _DEAD_ZONE)
        gain = (size - _DEAD_ZONE) / (1 - _DEAD_ZONE) / size
        pad = self._input.gamepad(self._numbers.get(controller, 0))
        pad.tilt(right * gain, up * gain, stick.removesuffix("stick"))
