"""The window, the gamepads and the speakers of a game that is not headless."""

from __future__ import annotations

import atexit
from typing import TYPE_CHECKING, Any

from engine.play.input.window import Window
from engine.play.loop import Loop

if TYPE_CHECKING:
    from engine.play.audio.speakers import Speakers


class Devices:
    """`window.poll` goes before a step, and `follow` after it."""

    def __init__(self, window: Any, loop: Loop) -> None:
        self.window, self._loop = Window(window, loop.input), loop
        self._speakers: Speakers | None = None
        atexit.register(self.close)  # For a program that never closes its app.

    def follow(self, fullscreen: bool, vsync: bool) -> None:
        loop = self._loop
        self.window.apply(loop.input.captured and not loop.interface.open_menu, fullscreen, vsync)
        voices = loop.audio.voices
        if voices and not self._speakers:  # Importing pyglet.media opens the audio device.
            from engine.play.audio.speakers import Speakers

            self._speakers = Speakers()
            atexit.unregister(self.close)
            atexit.register(self.close)  # Again, so as to come before pyglet closes the audio driver.
        if self._speakers:
            self._speakers.play(voices)

    def close(self) -> None:
        atexit.unregister(self.close)
        self.window.close()
        if self._speakers:
            self._speakers.close()
