"""What a game with a loop of its own needs of macOS, beyond what pyglet's window does."""

import ctypes
from typing import Any

import pyglet


def start() -> None:
    """Give the game its menu bar and the focus, and make Cmd-Q close the window instead of ending the process."""
    from pyglet.libs.darwin import cocoapy

    loop = pyglet.app.platform_event_loop
    if not _needs_own_loop():
        loop.start()
    if (bar := loop.NSApp.mainMenu()) and bar.numberOfItems() and (menu := bar.itemAtIndex_(0).submenu()):
        place = menu.indexOfItemWithTarget_andAction_(None, cocoapy.get_selector("terminate:"))
        if place >= 0:  # The window's delegate answers this, as it does for the close button.
            menu.itemAtIndex_(place).setAction_(cocoapy.get_selector("windowShouldClose:"))


def poll(window: Any) -> None:
    """Serve gamepads, and hand the window its events."""
    if _needs_own_loop():
        _run_until_idle()
        window.dispatch_pending_events()
    else:
        _run_sources()
        window.dispatch_events()


def _needs_own_loop() -> bool:
    """On the Macs where asking for events one by one loses some, pyglet leaves the loop to Cocoa. So must a game."""
    return type(pyglet.app.event_loop).__name__ == "CocoaAlternateEventLoop"


def _run_until_idle() -> None:
    loop = pyglet.app.platform_event_loop

    def stop(dt: float) -> None:
        loop.notify()  # Cocoa stops only after an event.
        loop.nsapp_stop()

    pyglet.clock.schedule(stop)
    try:
        loop.nsapp_start(0)
    finally:
        pyglet.clock.unschedule(stop)


def _run_sources() -> None:
    """The platform's loop would serve gamepads too, but it also takes events from the window, one a frame."""
    from pyglet.libs.darwin import cocoapy

    run = cocoapy.cf["CFRunLoopRunInMode"]
    run.argtypes, run.restype = (ctypes.c_void_p, ctypes.c_double, ctypes.c_bool), ctypes.c_int32
    run(cocoapy.kCFRunLoopDefaultMode, 0.0, False)
