from unittest.mock import Mock

import pytest

from engine import Button, Menu, Sound


def states(app, name):
    app.step()
    return app.input.pressed(name), app.input.held(name), app.input.released(name)


def test_an_action_is_pressed_held_and_released(app):
    app.input.bind(fire=("mouse_left", "pad_rt"))
    app.input.press("pad_rt")
    assert [states(app, "fire") for _ in range(2)] == [(True, True, False), (False, True, False)]
    app.input.release("fire")
    assert [states(app, "fire") for _ in range(2)] == [(False, False, True), (False, False, False)]
    app.input.tap("fire")
    assert [states(app, "mouse_left") for _ in range(2)] == [(True, True, False), (False, False, True)]


def test_a_press_shorter_than_a_frame_is_not_lost(app):
    app.input.press("space")
    app.input.release()
    assert states(app, "jump") == (True, False, True)


def test_an_action_may_take_the_name_of_a_key(app):
    app.input.bind(left=("a", "left"))
    app.input.press("a")
    assert states(app, "left") == (True, True, False)


@pytest.mark.parametrize("dt", [1 / 500, 1 / 60, 1 / 9])
def test_fixed_steps_see_each_press_and_motion_once(app, dt):
    presses, motion = [], []
    app.on_fixed_update(
        lambda dt: (presses.append(app.input.pressed("jump")), motion.append(app.input.mouse_motion[0]))
    )
    app.step(dt)
    app.input.tap("jump")
    app.input.move_mouse(by=(7, 0))
    for _ in range(20):
        app.step(dt)
    assert (sum(presses), sum(motion)) == (1, 7)


def test_moving_diagonally_is_no_faster_and_sticks_are_gradual(app):
    app.input.press("w")
    app.input.press("d")
    app.step()
    assert app.input.move == pytest.approx((0.5**0.5, 0.5**0.5))
    app.input.release()
    app.input.tilt(-0.3, 0.4)
    app.step()
    assert app.input.move == (-0.3, 0.4)


def test_gamepad_events_become_controls(app, pads):
    pads.on_connect(pad := Mock())
    pads.on_button_press(pad, "leftshoulder")
    pads.on_trigger_motion(pad, "righttrigger", 0.75)
    pads.on_dpad_motion(pad, (0, -1))
    pads.on_stick_motion(pad, "leftstick", (0.1, 0.1))
    pads.on_stick_motion(pad, "rightstick", (0, 0.6))
    app.step()
    names = ("pad_lb", "pad_rt", "pad_down", "move_right", "look_up")
    assert [app.input.value(name) for name in names] == pytest.approx([1, 0.75, 1, 0, 0.5])
    pads.on_disconnect(pad)
    app.step()
    assert not any(map(app.input.value, names))


@pytest.fixture
def clicks():
    return []


@pytest.fixture
def menu(app, clicks):
    buttons = [Button(text, lambda text=text: clicks.append(text), enabled=text != "b") for text in "abc"]
    app.spawn(menu := Menu(buttons, title="Title", on_back=lambda: clicks.append("back")))
    return menu


def tap(app, *names):
    for name in names:
        app.input.tap(name)
        app.run(frames=2)


@pytest.mark.parametrize("names", [("down", "enter", "escape"), ("pad_down", "pad_a", "pad_b")])
def test_a_menu_is_worked_by_keys_or_gamepad_and_skips_what_is_disabled(app, menu, clicks, names):
    down, accept, back = names
    tap(app, accept, down, accept, down, accept, back)
    assert clicks == ["a", "c", "a", "back"]


@pytest.mark.parametrize("size", [(320, 180), (1920, 1080), (600, 900)])
def test_a_menu_is_worked_by_the_mouse_at_any_size(app, menu, clicks, size):
    app.size = size
    scale = min(size[0] / 1280, size[1] / 720)
    for below_middle in (109, 45, -19, 300):
        app.input.move_mouse((size[0] / 2, size[1] / 2 + below_middle * scale))
        tap(app, "mouse_left")
    assert clicks == ["c", "a"]


def test_a_menu_hides_its_presses_from_the_game_and_works_in_a_pause(app, menu, clicks):
    jumps = []
    app.on_update(lambda dt: jumps.append(app.input.pressed("jump")))
    app.on_fixed_update(lambda dt: jumps.append(app.input.pressed("jump")))
    tap(app, "space")
    app.time.paused = True
    tap(app, "space")
    assert (clicks, jumps) == (["a", "a"], [False] * 4)


def test_only_the_top_menu_listens(app, menu, clicks):
    app.spawn(over := Menu([Button("sure?", lambda: clicks.append("sure"))]))
    tap(app, "enter")
    over.visible = False
    tap(app, "enter")
    assert clicks == ["sure", "a"]


def test_a_lone_button_is_clicked_where_it_is_anchored(app, clicks):
    app.spawn(Button("x", lambda: clicks.append("x"), anchor="bottom_right", offset=(-40, -40), size=(80, 40)))
    for pixel in ((300, 165), (315, 165), (160, 90)):
        app.input.move_mouse(pixel)
        tap(app, "mouse_left")
    assert clicks == ["x"]


def test_escape_frees_the_mouse_unless_it_works_a_menu(app, menu):
    app.input.captured = True
    menu.on_back = lambda: setattr(menu, "visible", False)
    tap(app, "escape")
    assert app.input.captured
    tap(app, "escape")
    assert not app.input.captured


@pytest.mark.parametrize(
    ("events", "shifted"), [("+shift +t -t -shift", True), ("+shift -shift +t", False), ("+t +shift", False)]
)
def test_a_chord_goes_by_the_order_within_a_frame(app, events, shifted):
    for event in events.split():
        (app.input.press if event[0] == "+" else app.input.release)(event[1:])
    app.step()
    assert app.input.pressed("t")
    assert app.input.pressed("t", holding="shift") == shifted


def test_the_mouse_the_stick_and_a_voice_s_place_have_arithmetic(app):
    app.input.move_mouse((10, 20), by=(1, 2))
    app.input.press("move_forward")
    app.step()
    assert app.input.move * 4 == (0, 4)
    assert app.input.mouse - app.input.mouse_motion * 2 == (8, 16)
    assert app.audio.play(Sound.tone(), at=(1, 2, 3)).at * 2 == (2, 4, 6)
