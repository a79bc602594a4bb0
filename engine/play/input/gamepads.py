"""Turns pyglet's controller events into controls. All gamepads act as one."""

import math
from contextlib import suppress
from typing import Any

from engine.components.input import CONTROLS, Input

_DEAD_ZONE = 0.2
"""A stick at rest reads up to about this."""
_RENAMED = {"leftshoulder": "lb", "rightshoulder": "rb", "leftstick": "ls", "rightstick": "rs"}


class Gamepads:
    """Handles the events of a `ControllerManager` and of each of its controllers."""

    def __init__(self, controls: Input) -> None:
        self._input = controls
        self._open: list[Any] = []

    def close(self) -> None:
        for controller in self._open.copy():
            self.on_disconnect(controller)

    def on_connect(self, controller: Any) -> None:
        from pyglet.input import DeviceException

        with suppress(DeviceException):  # Another program has it, or we may not read it.
            controller.open()
            controller.push_handlers(self)
            self._open.append(controller)

    def on_disconnect(self, controller: Any) -> None:
        if controller in self._open:
            self._open.remove(controller)
            controller.remove_handlers(self)
            with suppress(OSError, KeyError):  # An unplugged device may have closed itself.
                controller.close()
        for control in CONTROLS:
            if control.startswith("pad_") or "_stick_" in control:
                self._input.report(control, 0.0)

    def on_button_press(self, controller: Any, button: str) -> None:
        self._input.report(f"pad_{_RENAMED.get(button, button)}", 1.0)

    def on_button_release(self, controller: Any, button: str) -> None:
        self._input.report(f"pad_{_RENAMED.get(button, button)}", 0.0)

    def on_trigger_motion(self, controller: Any, trigger: str, value: float) -> None:
        self._input.report("pad_lt" if trigger == "lefttrigger" else "pad_rt", min(max(value, 0.0), 1.0))

    def on_dpad_motion(self, controller: Any, vector: tuple[float, float]) -> None:
        right, up = vector
        for way, amount in (("left", -right), ("right", right), ("up", up), ("down", -up)):
            self._input.report(f"pad_{way}", float(amount > 0))

    def on_stick_motion(self, controller: Any, stick: str, vector: tuple[float, float]) -> None:
        right, up = vector
        size = max(math.hypot(right, up), _DEAD_ZONE)
        gain = (size - _DEAD_ZONE) / (1 - _DEAD_ZONE) / size
        self._input.tilt(right * gain, up * gain, stick.removesuffix("stick"))
