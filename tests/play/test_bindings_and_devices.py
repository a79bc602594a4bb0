import sys
from types import SimpleNamespace
from unittest.mock import MagicMock, Mock, call

import pytest

from engine import LoadError
from engine.play.input import window as window_module
from engine.play.input.keyboard import CocoaKeyboard, Win32Keyboard, key


def test_a_rebound_press_is_hidden_and_replaces_only_its_own_device_s_control(app):
    app.input.rebind("move_forward")
    app.input.press("space")
    app.run(frames=2)
    assert not (app.input.held("jump") or app.input.held("move_forward") or app.input.rebinding)
    app.input.rebind("move_forward")
    app.input.tilt(0, 0.3, "right")
    app.step()
    app.input.gamepad(1).press("pad_rt")
    app.step()
    assert app.input.controls("move_forward") == ("space", "up", "pad_rt")
    assert not app.input.gamepad(1).held("move_forward")
    app.input.release()
    app.input.press("space")
    app.step()
    assert app.input.pressed("move_forward")


def test_bindings_are_saved_and_loaded_over_those_of_a_newer_game(app, tmp_path):
    app.input.load_bindings(path := tmp_path / "new" / "keys.json", missing_ok=True)
    app.input.bind(jump="j", left=())
    app.input.save_bindings(path)
    app.input.bind(jump="k", left="l", dash="x")
    app.input.load_bindings(path)
    assert [app.input.controls(name) for name in ("jump", "left", "dash")] == [("j",), (), ("x",)]


@pytest.mark.parametrize("text", ["", "[1]", '{"jump": "j", "fire": ["nonsense"]}', '{"jump": 3}', None])
def test_a_bad_bindings_file_changes_nothing(app, tmp_path, text):
    before, path = app.input.bindings, tmp_path / "keys.json"
    if text is not None:
        path.write_text(text)
    with pytest.raises(LoadError, match=r"keys\.json"):
        app.input.load_bindings(path)
    assert app.input.bindings == before


def test_gamepads_are_told_apart_and_keep_their_numbers(app, pads):
    first, second, third = Mock(), Mock(), Mock()
    players = app.input.keyboard, app.input.gamepad(0), app.input.gamepad(1), app.input
    for pad in (first, second):
        pads.on_connect(pad)
        pads.on_button_press(pad, "a")
    pads.on_stick_motion(second, "leftstick", (1, 0))
    pads.on_stick_motion(first, "leftstick", (0, 0))
    app.step()
    assert [player.pressed("jump") for player in players] == [False, True, True, True]
    assert [player.move[0] for player in players] == [0, 0, 1, 1]
    pads.on_disconnect(first)
    app.step()
    assert [player.held("jump") for player in players] == [False, False, True, True]
    assert app.input.gamepads == (1,)
    pads.on_connect(third)
    pads.on_button_press(third, "b")
    app.step()
    assert [player.held("pad_b") for player in players] == [False, True, False, True]


def test_windows_keys_go_by_scan_code():
    reports, left_to_pyglet = [], Mock()
    window = MagicMock(_event_handlers=dict.fromkeys((0x100, 0x101, 0x104, 0x105), left_to_pyglet))
    french = {(0x11, 1): ord("Z"), (ord("Z"), 2): ord("Z"), (0x1A, 1): 0xDD, (0xDD, 2): 1 << 31 | ord("^")}
    user32 = SimpleNamespace(MapVirtualKeyW=lambda *asked: french[asked])
    keyboard = Win32Keyboard(window, lambda *report: reports.append(report), user32)
    window.dispatch_event = lambda name, *arguments: getattr(keyboard, name)(*arguments)
    for message in (0x100, 0x100, 0x101):
        window._event_handlers[message](message, ord("Z"), 0x11 << 16)
    window._event_handlers[0x100](0x100, 0x26, 0x148 << 16)
    keyboard.on_key_press(key.UP, 0)
    assert reports == [("w", 1), ("w", 0), ("up", 1)] and left_to_pyglet.call_count == 1
    assert [keyboard.printed_on(name) for name in ("w", "bracketleft", "tab")] == ["Z", "^", None]


def test_no_key_sticks_under_command_and_either_shift_holds():
    held = {}
    keyboard = CocoaKeyboard(MagicMock(), held.__setitem__)
    for symbol in (key.LSHIFT, key.RSHIFT, key.LCOMMAND, key.V):
        keyboard.on_key_press(symbol, 0)
    for symbol in (key.LCOMMAND, key.LSHIFT):
        keyboard.on_key_release(symbol, 0)
    assert held == {"shift": 1, "ctrl": 0, "v": 0}


@pytest.fixture
def pyglet(monkeypatch, pads):
    monkeypatch.setattr(window_module, "pyglet", stand_in := MagicMock(options={}))
    return stand_in


def test_windows_serves_every_gamepad_even_without_xinput(app, pyglet, monkeypatch):
    monkeypatch.setattr(window_module, "sys", SimpleNamespace(platform="win32"))
    pyglet.input.ControllerManager.side_effect = AttributeError, Mock(get_controllers=lambda: [Mock(), Mock()])
    window = window_module.Window(MagicMock(), app.input)
    window.poll()
    assert pyglet.options["win32_disable_xinput"] and app.input.gamepads == (0, 1)
    assert pyglet.app.platform_event_loop.step.call_count == 3
    for half in "\ud83d\ude00":
        window.on_text(half)
    app.step()
    assert app.input.typed == "\U0001f600"


def test_windows_messages_are_answered_while_the_platform_s_loop_runs(app, pyglet, monkeypatch):
    monkeypatch.setattr(window_module, "sys", SimpleNamespace(platform="win32"))
    real, answered = MagicMock(_allow_dispatch_event=False), []
    pyglet.app.platform_event_loop.step = lambda timeout: answered.append(real._allow_dispatch_event)
    window_module.Window(real, app.input).poll()
    assert answered == [True]


def test_windows_waits_for_the_screen_in_a_window_too(app, pyglet, monkeypatch):
    monkeypatch.setattr(window_module, "sys", SimpleNamespace(platform="win32"))
    window_module.Window(real := MagicMock(fullscreen=False), app.input).apply(False, False, vsync=True)
    assert real.mock_calls[-2:] == [call.set_vsync(True), call.context.set_vsync(True)]


@pytest.mark.parametrize("vsync", [True, False])
def test_frames_are_capped_where_the_driver_ignores_vsync(app, pyglet, monkeypatch, vsync):
    sleeps, times = [], iter([5.0, 5.0, 5.001, 5.004, 6.0, 6.0])
    window = window_module.Window(MagicMock(fullscreen=False), app.input)
    window.apply(False, False, vsync)
    monkeypatch.setattr(window_module, "time", SimpleNamespace(perf_counter=times.__next__, sleep=sleeps.append))
    for _ in range(3):
        window.pace()
    assert sleeps == pytest.approx([0.003] * vsync)


@pytest.fixture
def darwin(pyglet, monkeypatch):
    monkeypatch.setattr(window_module, "sys", SimpleNamespace(platform="darwin"))
    monkeypatch.setattr(window_module.cocoa, "pyglet", pyglet)
    monkeypatch.setitem(sys.modules, "pyglet.libs.darwin", stand_in := MagicMock())
    stand_in.cocoapy.get_selector = str
    stand_in.menu = pyglet.app.platform_event_loop.NSApp.mainMenu().itemAtIndex_().submenu()
    stand_in.menu.indexOfItemWithTarget_andAction_ = lambda target, action: {"terminate:": 2}[action]
    return stand_in


def test_cmd_q_closes_the_window_and_not_the_process(app, darwin):
    window_module.Window(MagicMock(), app.input)
    assert darwin.menu.mock_calls[-2:] == call.itemAtIndex_(2).setAction_("windowShouldClose:").call_list()


def test_a_retina_window_comes_back_from_full_screen_at_its_own_size(app, darwin):
    window = window_module.Window(real := MagicMock(fullscreen=False, scale=2, get_size=lambda: (640, 360)), app.input)
    for fullscreen in (True, False):
        window.apply(False, fullscreen, True)
        real.fullscreen = fullscreen
    assert real.set_fullscreen.mock_calls == [call(True), call(False, width=320, height=180)]


def test_cocoa_runs_its_own_loop_on_the_macs_that_lose_events(app, pyglet, darwin):
    pyglet.app.event_loop, loop = type("CocoaAlternateEventLoop", (), {})(), pyglet.app.platform_event_loop
    loop.nsapp_start = lambda interval: pyglet.clock.schedule.call_args.args[0](0.0)
    window_module.Window(real := MagicMock(), app.input).poll()
    assert loop.mock_calls[-2:] == [call.notify(), call.nsapp_stop()] and pyglet.clock.unschedule.called
    assert real.dispatch_pending_events.called and not real.dispatch_events.called


def test_macos_events_are_taken_only_by_the_window(app, pyglet, darwin):
    window_module.Window(real := MagicMock(), app.input).poll()
    assert darwin.cocoapy.cf["CFRunLoopRunInMode"].called and real.dispatch_events.called
    assert not pyglet.app.platform_event_loop.step.called


def test_rebinding_waits_through_a_button_that_has_no_name(app, pads):
    pads.on_connect(pad := Mock())
    app.input.rebind("jump")
    for button in ("guide", "x"):
        pads.on_button_press(pad, button)
        app.step()
    assert app.input.controls("jump") == ("space", "pad_x")
