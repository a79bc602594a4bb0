import copy
import re
from pathlib import Path

import numpy as np
import PIL.ImageFont
import pytest

import engine
from engine import (
    Bar,
    Binding,
    Button,
    Camera,
    Choice,
    Column,
    Grid,
    Image,
    Material,
    Menu,
    Mesh,
    Model,
    Panel,
    Row,
    ScrollList,
    Sky,
    Slider,
    Text,
    TextField,
    Theme,
    Toggle,
    Transform,
    UsageError,
)
from engine.play.ui.arrangement import Arrangement, slider_track

RED, BLUE = (np.full((2, 2, 3), color, np.uint8) for color in ((255, 0, 0), (0, 0, 255)))


@pytest.fixture(autouse=True)
def one_pixel_a_unit(app):
    app.size = 1280, 720
    app.graphics.sky = Sky(zenith="black", horizon="black", ground="black")
    app.graphics.samples = 1
    app.camera = app.spawn(Transform((0, 0, 5)), Camera())


def tap(app, names):
    for name in names.split():
        *held, key = name.split("+")
        for modifier in held:
            app.input.press(modifier)
        app.input.tap(key)
        app.step()
        app.input.release()
        app.step()


def click(app, pixel):
    app.input.move_mouse(pixel)
    tap(app, "mouse_left")


def box_of(mask):
    rows, columns = mask.nonzero()
    return columns.min(), rows.min(), np.ptp(columns) + 1, np.ptp(rows) + 1


def test_groups_nest_and_close_up_round_what_is_hidden(app):
    cells = [Panel((40, 20)), Panel((60, 30)), Panel((20, 10), anchor="bottom_right")]
    row = Row([bar := Bar(size=(50, 10)), button := Button("", size=(30, 20))], gap=4)
    app.spawn(column := Column([grid := Grid(cells, 2, gap=10), row], anchor="top_left", gap=5, padding=8))
    assert [app.area_of(cell) for cell in cells] == [(8, 13, 40, 20), (58, 8, 60, 30), (28, 48, 20, 10)]
    assert (app.area_of(bar), app.area_of(button)) == ((14.5, 68, 50, 10), (75, 63, 43, 20))
    grid.visible = False
    assert (app.area_of(cells[0]), app.area_of(row)) == (None, (8, 8, 84, 20))
    column.visible = False
    assert app.area_of(button) is None and not app.screenshot().any()


def test_a_plain_menu_knows_where_its_buttons_are(app):
    app.spawn(menu := Menu([Button("a"), Button("b", size=(400, 30))], title="T", anchor="left", offset=(9, 5)))
    title, places = menu.arrange(app.size)
    assert title == pytest.approx((9, 273, 400, 90))
    assert np.allclose([area for _, area in places], [app.area_of(button) for button in menu.buttons])


def test_children_are_drawn_where_they_lie_with_any_number_of_pictures(app):
    app.spawn(Row([icon := Button("", icon=RED, size=(100, 50)), Text("word"), image := Image(BLUE, size=(30, 40))]))
    picture = app.screenshot()
    assert box_of((picture == (0, 0, 255)).all(axis=2)) == pytest.approx(app.area_of(image), abs=0.5)
    left, top, width, height = box_of((picture == (255, 0, 0)).all(axis=2))
    assert (left + width / 2, top + height / 2) == pytest.approx(app.area_of(icon).center, abs=0.5)
    image.visible = False
    assert not (app.screenshot() == (0, 0, 255)).all(axis=2).any()


@pytest.mark.parametrize("keys", ["left right down enter", "pad_left pad_right pad_down pad_a"])
def test_settings_are_worked_by_keys_or_gamepad(app, keys):
    left, right, down, accept = keys.split()
    heard = []
    slider = Slider("s", 8, heard.append, range=(0, 10), step=2)
    app.spawn(Menu([slider, Text("words"), Toggle("t", False, heard.append), Choice("c", [*"abc"], "b", heard.append)]))
    tap(app, f"{right} {right} {left} {down} {accept} {down} {left} {left} {accept}")
    assert heard == [10, 8, True, "a", "c", "a"]


def test_a_slider_is_dragged_beyond_its_ends_and_repeats_a_held_key(app):
    app.spawn(Menu([slider := Slider("s", range=(10, 20))]))
    track = slider_track(slider, app.area_of(slider))
    app.input.move_mouse(track.center)
    app.input.press("mouse_left")
    app.step()
    assert slider.value == 15
    app.input.move_mouse((1270, 5))
    app.step()
    app.input.release()
    app.input.move_mouse(track.center)
    app.step()
    assert slider.value == 20
    app.input.press("left")
    app.run(seconds=0.3)
    assert slider.value == 19.5
    app.run(seconds=2)
    assert slider.value == 10


def test_the_selection_moves_through_a_grid_as_it_looks(app):
    app.spawn(menu := Menu([Grid([Button(text, size=(90, 40)) for text in "012345"], 3), Button("6")]))
    path = []
    for key in ("right", "down", "right", "right", "down", "down", "up"):
        tap(app, key)
        path.append(menu.selected)
    assert path == [1, 4, 5, 3, 6, 1, 6]


def test_a_list_follows_the_selection_through_all_its_rows(app):
    scrolled = ScrollList([Button(str(number)) for number in range(8)], 150)
    app.spawn(menu := Menu([Button("first"), scrolled, Button("last")]))
    for key, order in (("down", [*range(1, 10), 0]), ("up", range(9, -1, -1))):
        for expected in order:
            tap(app, key)
            assert menu.selected == expected
            if 1 <= expected <= 8:
                row, shown = app.area_of(scrolled.children[expected - 1]), app.area_of(scrolled)
                assert shown.top <= row.top <= shown.top + shown.height - row.height


def test_a_list_shows_and_answers_only_within_itself(app):
    clicks = []
    rows = [Button("", lambda n=n: clicks.append(n), size=(200, 100), color="lime", highlight="lime") for n in range(5)]
    app.spawn(scrolled := ScrollList(rows, 250, gap=0))
    app.input.move_mouse((640, 360))
    app.input.turn_wheel(-1)
    app.step()
    assert (scrolled.scroll, app.input.scroll) == (58, 0)
    assert box_of((app.screenshot() == (0, 255, 0)).all(axis=2)) == (531, 235, 200, 250)
    for y in (230, 240, 480, 490):
        click(app, (640, y))
    click(app, (746, 484))
    assert (clicks, scrolled.scroll) == ([0, 3], 250)


def test_cut_words_and_pictures_keep_their_place(app):
    stripes = np.arange(240, dtype=np.uint8).repeat(3).reshape(240, 1, 3)
    row = Row([Text("H", size=200), Image(stripes, size=(50, 240))])
    app.spawn(scrolled := ScrollList([row], 300, anchor="top_left"))
    whole, width = app.screenshot(), int(app.area_of(row).width)
    scrolled.height, scrolled.scroll = 60, 100
    cut = app.screenshot()
    assert np.abs(cut[:60, :width].astype(int) - whole[100:160, :width]).max() <= 1 and not cut[60:].any()


@pytest.mark.parametrize("in_menu", [False, True])
@pytest.mark.parametrize(
    ("cover", "shields"),
    [
        (Panel(color="black"), True),
        (Panel(), True),
        (Image(RED, size=(400, 400)), True),
        (Bar(), True),
        (Text("words", background="black"), True),
        (Button("off", enabled=False), True),
        (Column([Panel((50, 50), color="red")]), True),
        (Panel(color=(1, 0, 0, 0.2)), False),
        (Panel(visible=False), False),
        (Panel((50, 50), anchor="top"), False),
        (Image(np.zeros((9, 9, 4), np.uint8)), False),
        (Text("words"), False),
    ],
)
def test_only_what_covers_a_button_shields_it(app, cover, shields, in_menu):
    clicks, cover = [], copy.deepcopy(cover)
    button = Button("Delete", lambda: clicks.append(1))
    app.spawn(Menu([button]) if in_menu else button)
    app.spawn(cover)
    click(app, (640, 360))
    assert len(clicks) == (not shields)
    cover.layer = -1
    click(app, (640, 360))
    assert len(clicks) == 1 + (not shields)


@pytest.fixture
def field(app):
    app.spawn(Menu([field := TextField("Name", "one two", max_length=12), Button("OK")]))
    tap(app, "enter")
    return field


@pytest.mark.parametrize(
    ("keys", "value"),
    [
        ("backspace", "one twÉ"),
        ("home delete right", "nÉe two"),
        ("ctrl+backspace", "one É"),
        ("shift+left shift+left", "one tÉ"),
        ("ctrl+a", "É"),
        ("ctrl+shift+left ctrl+x home ctrl+v", "twoÉone "),
        ("ctrl+a ctrl+c end ctrl+v", "one twoone t"),
        ("pad_left pad_right pad_up pad_up", "one twcÉ"),
    ],
)
def test_a_text_field_is_edited(app, field, keys, value):
    tap(app, keys)
    app.input.write("E\u0301\n")
    app.step()
    assert field.value == value
    assert app.screenshot().any()


def test_a_text_field_keeps_its_keys_from_the_game_and_the_menu(app, field):
    seen, submitted = [], []
    app.on_update(lambda dt: seen.append(any(app.input.move) or app.input.pressed("jump") or app.input.typed))
    app.on_fixed_update(lambda dt: seen.append(app.input.pressed("jump")))
    field.on_submit = submitted.append
    app.input.write("s ")
    tap(app, "s space pad_a")
    assert submitted == ["one twos "] and not any(seen) and not field.editing
    field.editing = True
    app.input.press("backspace")
    app.run(seconds=1.5)
    assert field.value == ""
    tap(app, "escape")
    assert (field.value, field.editing) == ("one twos ", False)


def test_a_click_places_the_caret_and_a_hidden_field_lets_go(app):
    app.spawn(field := TextField("", "word"))
    area = app.area_of(field)
    click(app, (area.left + 20, area.center[1]))
    app.input.write("s")
    app.step()
    field.visible = False
    app.input.press("w")
    app.step()
    assert (field.value, field.editing, app.input.held("w")) == ("sword", False, True)


def test_a_binding_takes_the_next_control_and_shows_it(app):
    heard = []
    app.spawn(menu := Menu([Binding("Jump", "jump", heard.append), Button("b")], on_back=lambda: heard.append("back")))
    before = app.screenshot()
    tap(app, "enter escape")
    assert np.array_equal(app.screenshot(), before)
    tap(app, "enter down")
    assert (heard, menu.selected, app.input.controls("jump")) == (["down"], 0, ("down", "pad_a"))
    assert not np.array_equal(app.screenshot(), before)
    tap(app, "enter")
    menu.visible = False
    app.step()
    assert app.input.rebinding is None


def test_the_theme_restyles_all_that_has_no_style_of_its_own(app, tmp_path):
    (font := tmp_path / "own.ttf").write_bytes(PIL.ImageFont.load_default(12).font_bytes)
    app.spawn(column := Column([Text("Rg"), Bar(), own := Bar(color="#f2b84b"), Button("", size=(320, 52))]))
    app.draw()
    app.theme = Theme(accent="red", text_color="lime", control_color="blue", corner=0)
    app.theme.font, app.theme.text_size, app.theme.gap = font, 60, 30
    themed, app.theme = app.screenshot(), Theme()
    column.children = [Text("Rg", size=60, color="lime", font=font), Bar(color="red"), own, Panel((320, 52))]
    column.gap, column.children[-1].color, column.children[-1].corner = 30, "blue", 0
    assert np.array_equal(app.screenshot(), themed)


@pytest.mark.parametrize(("samples", "resolution", "has_overlay"), [(1, 1, False), (4, 0.5, True)])
def test_an_occluded_widget_hides_behind_a_wall_but_not_its_own_model(app, samples, resolution, has_overlay):
    app.size, app.graphics.samples, app.graphics.resolution = (320, 180), samples, resolution
    if has_overlay:
        app.spawn(Transform((0, 99, 0), parent=app.camera), Camera(overlay=True))
    app.spawn(Transform((2, 0, 2)), Model(Mesh.box((4, 4, 0.01))))
    app.spawn(Model(Mesh.sphere(0.4)), panel := Panel((400, 40), color="lime", corner=0, anchor="world"))
    app.spawn(Panel((40, 40), color="blue", corner=0, offset=(200, 200)))
    for panel.occluded, width in ((True, 50), (False, 100)):
        picture = app.screenshot()
        assert box_of((picture == (0, 255, 0)).all(axis=2)) == (110, 85, width, 10)
        assert (picture == (0, 0, 255)).all(axis=2).sum() == 100


@pytest.mark.parametrize("lens", [{}, {"height": 9}], ids=["perspective", "orthographic"])
def test_a_tall_character_seen_from_above_does_not_cut_its_own_name_tag(app, lens):
    app.size, app.camera = (320, 180), app.spawn(Transform((0, 12, 5)).looking_at((0, 0, 0)), Camera(**lens))
    feet = app.spawn(Transform(), Panel((120, 200), color="lime", corner=0, anchor="world", occluded=True))
    label = Panel((4, 4), anchor="world", offset=(400, 0), occluded=True)
    app.spawn(Transform((0, 1.5, 0), parent=feet), Model(Mesh.box((1, 3, 1))), label)
    app.spawn(Transform((0, 9, 0), parent=feet), Model(Mesh.plane(0.01), Material((1, 0, 0, 0.01))))  # It cuts nothing.
    roof = app.spawn(Transform((40, 6, 0)), Model(Mesh.box((9, 0.1, 9))))
    for app.get(roof, Transform).x, shown in ((40, 30 * 50), (0, 0)):
        assert (app.screenshot() == (0, 255, 0)).all(axis=2).sum() == shown


def test_a_field_that_follows_the_theme_is_read_and_tweened(app):
    app.spawn(text := Text("a"))
    app.tween(text, 1, size=48, color=(1, 1, 1, 0), ease="linear")
    app.run(seconds=0.5)
    assert (text.size, *text.color) == pytest.approx((36, 1, 1, 1, 0.5))


def test_a_still_interface_is_not_arranged_again(app, monkeypatch):
    app.spawn(Menu([Slider("s"), ScrollList([Binding("b", "jump")]), TextField("t")]), Panel(layer=-1))
    app.spawn(text := Text())
    for _ in range(2):
        app.step()
        app.draw()
    monkeypatch.setattr(Arrangement, "places", lambda *_: pytest.fail("it was arranged"))
    text.text = "changed"
    app.step()
    app.draw()


@pytest.mark.parametrize(
    ("make", "words"),
    [
        (lambda: Slider("s", range=(1, 1)), "Slider.range"),
        (lambda: Slider("s", 0, lambda: None), r"Slider.on_change is called as <lambda>\(value\)"),
        (lambda: Choice("c", []), "Choice.options"),
        (lambda: Choice("c", ["low", "high"], "hihg"), "did you mean 'high'"),
        (lambda: Row(["words"]), "each of Row.children"),
        (lambda: Row([Menu([])]), "cannot have a Menu"),
        (lambda: setattr(row := Row([]), "children", [Column([row])]), "cannot hold itself"),
        (lambda: Theme(font="fonts/own.woff"), "Theme.font"),
    ],
)
def test_mistakes_are_named(make, words):
    with pytest.raises(UsageError, match=words):
        make()


def test_the_calls_in_the_manual_s_tables_work(app):
    page = (Path(__file__).parents[2] / "docs" / "interface.md").read_text(encoding="utf-8")
    calls = re.findall(r"^\| `([A-Z]\w+\(.*?\))` \|", page, re.MULTILINE)
    for call in calls:
        app.spawn(eval(call, {**vars(engine), "pixels": RED}))
    app.step()
    assert len(calls) == 15 and app.screenshot().any()


def in_stages(*arguments):
    yield


@pytest.mark.parametrize(
    "make",
    [
        lambda then: Button("Go", then),
        lambda then: Menu([Button("Go")], on_back=then),
        lambda then: Toggle("On", False, then),
        lambda then: TextField("Name", on_submit=then),
        lambda then: Binding("Jump", "jump", then),
    ],
)
def test_a_function_that_could_not_run_is_refused_at_once(make):
    with pytest.raises(UsageError, match="would never run"):
        make(in_stages)
    with pytest.raises(UsageError, match="must take just those arguments"):
        make(lambda one, two: None)


@pytest.mark.parametrize(
    ("make", "keys"),
    [
        (lambda then: Menu([Button("Go", then)]), "enter"),
        (lambda then: Menu([Button("Go")], on_back=then), "escape"),
        (lambda then: Menu([Toggle("On", False, then)]), "enter"),
        (lambda then: Menu([TextField("Name", on_submit=then)]), "enter enter"),
        (lambda then: Menu([Binding("Jump", "jump", then)]), "enter j"),
    ],
)
def test_a_generator_behind_a_lambda_is_reported_when_it_is_called(app, make, keys):
    app.spawn(make(lambda *arguments: in_stages()))
    app.step()
    with pytest.raises(UsageError, match="in_stages would never run"):
        tap(app, keys)
