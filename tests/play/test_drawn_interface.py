import copy
import math

import numpy as np
import PIL.ImageFont
import pytest

from engine import (
    App,
    Bar,
    Button,
    Camera,
    GnomonWarning,
    Image,
    LoadError,
    Menu,
    Panel,
    Sky,
    Text,
    Texture,
    Transform,
    UsageError,
)
from engine.play.ui.fonts import Fonts
from engine.play.ui.glyph_atlas import WIDTH, GlyphAtlas
from engine.play.ui.layout import Layout
from engine.play.ui.overlay import Overlay
from engine.play.ui.typesetting import Style, typeset


def darken(app):
    app.graphics.sky = Sky(zenith="black", horizon="black", ground="black")
    app.graphics.samples = 1
    app.spawn(Transform((0, 0, 5)), Camera.orthographic(9))
    return app


@pytest.fixture
def dark(app):
    return darken(app)


@pytest.fixture
def font_file(tmp_path):
    """Pillow's own font, which has only Latin letters."""
    (path := tmp_path / "own.ttf").write_bytes(PIL.ImageFont.load_default(12).font_bytes)
    return path


@pytest.fixture
def laid_out(monkeypatch):
    """The widgets that are laid out, as they are."""
    widgets, marks = [], Layout.marks
    monkeypatch.setattr(Layout, "marks", lambda self, one, *more: widgets.append(one) or marks(self, one, *more))
    return widgets


def ink(app):
    """The red of all that is drawn, cut to its edges."""
    picture = app.screenshot()[..., 0]
    rows, columns = (picture > 127).nonzero()
    return picture[rows.min() : rows.max() + 1, columns.min() : columns.max() + 1]


def draws(app):
    app.draw()
    return app.renderer._device.draws - app.renderer.stats.draws


def plain(color):
    return Texture(np.full((2, 2, 3), color, np.uint8))


def lines_of(text, **style):
    paragraph = typeset(text, Style(20, (0, 0), **style), Fonts())
    counts = {}
    for run, _, y in paragraph.runs:
        counts[y] = counts.get(y, 0) + len(run.glyphs)
    return [*counts.values()]


def width_of(text, **style):
    return typeset(text, Style(20, **style), Fonts()).width


def test_lines_break_at_spaces_and_line_ends():
    assert lines_of("a bb\nccc\r\n1234\u2028e") == [3, 3, 4, 1]
    assert lines_of("mm mm mm", width=width_of("mm mm") + 1) == [4, 2]
    assert lines_of("mm mm mm", width=width_of("mm mm") - 1) == [2, 2, 2]
    assert lines_of("m12m 34\u200b56", width=1) == [4, 2, 2]
    assert width_of("mm   mm", width=width_of("mm") + 1) == width_of("mm")
    assert width_of("i\tm", tab=70) == 70 + width_of("m")


def test_a_combining_accent_sits_on_its_letter(dark):
    dark.spawn(text := Text("\xe9", size=200))
    whole = ink(dark)
    text.text = "e\u0301"
    assert np.array_equal(ink(dark), whole)


@pytest.mark.parametrize("anchor", ["left", "center", "right"])
def test_lines_are_aligned_to_the_anchor(dark, anchor):
    dark.spawn(Text("HHHHHH\nHH", size=120, anchor=anchor, shadow=False))
    is_inked = ink(dark) > 127
    first, last = is_inked[2].nonzero()[0], is_inked[-2].nonzero()[0]
    spare = first[-1] - first[0] - (last[-1] - last[0])
    assert last[0] - first[0] == pytest.approx(spare * Text(anchor=anchor).pivot[0], abs=1)


@pytest.mark.parametrize("from_file", [False, True])
def test_letters_of_any_size_are_upright_sharp_and_in_proportion(dark, font_file, from_file):
    dark.spawn(text := Text("L", size=90, shadow=False, font=font_file if from_file else None))
    dark.size = 1280, 720
    small = ink(dark)
    dark.size = 2560, 1440
    for text.size in (50, 177, 400):
        large = ink(dark)
        assert large.shape == pytest.approx(np.multiply(small.shape, 2 * text.size / 90), rel=0.04)
        assert large[-3, -3] == large[2, 2] == 255 and large[2, -3] == 0
        across = large[len(large) // 2]
        assert ((across > 20) & (across < 235)).sum() <= 3


def test_a_font_file_is_used_made_bold_and_filled_in(dark, font_file):
    dark.size = 1280, 720
    dark.spawn(text := Text("Rg", size=60, shadow=False))
    system, text.font = ink(dark), font_file
    own, text.bold = ink(dark), True
    left, top, right, bottom = PIL.ImageFont.truetype(font_file, 60).getmask("Rg").getbbox()
    assert own.shape == pytest.approx((bottom - top, right - left), abs=2) and own.shape != system.shape
    assert ink(dark).sum() > 1.2 * own.sum()
    text.text = "\u0416\u03a9"
    filled_in, text.font = ink(dark), None
    assert np.array_equal(ink(dark), filled_in)


def test_a_mark_sits_on_its_letter_in_a_font_file(font_file):
    (run, _, _), *others = typeset("q\u0301", Style(40, font=str(font_file)), Fonts()).runs
    assert len(run.glyphs) == 1 and not others


def test_a_bad_font_file_is_refused_where_it_is_named(tmp_path):
    (tmp_path / "words.ttf").write_text("not a font")
    for name in ("words.ttf", "absent.otf"):
        with pytest.raises(LoadError, match=name):
            Text(font=str(tmp_path / name))
    with pytest.raises(UsageError, match=r"Text\.font"):
        Text(font=tmp_path)


def test_an_unknown_font_is_the_sans_serif_with_a_warning():
    with pytest.warns(GnomonWarning, match="No Such Family"):
        assert width_of("Words", font="No Such Family") == width_of("Words")


def test_odd_text_and_far_places_draw_without_complaint(dark, font_file):
    for font in (None, font_file):
        dark.spawn(Text("\0\x1b\ufeff\U0010ffff\u0301 \U0001f600", font=font, offset=(0, 9999)))
    dark.spawn(Text("far", offset=(1e300, 0)), Bar(offset=(0, -1e300)), Image(plain(255), offset=(1e300, 1e300)))
    dark.spawn(Transform((1e30, 0, 0)), Bar(anchor="world"))
    assert not dark.screenshot().any()
    dark.spawn(Panel((1e300, 1e300), color="white"))
    assert dark.screenshot().min() == 255


def test_a_box_has_sharp_sides_and_round_corners(dark):
    dark.spawn(Panel((401, 401), color="white", corner=0, offset=(1, 1)))
    assert set(np.unique(dark.screenshot())) == {0, 255}
    dark.spawn(Panel((400, 400), color="red", corner=999))
    assert (255 - dark.screenshot()[40:140, 110:210, 1]).sum() / 255 == pytest.approx(math.pi * 50**2, rel=0.002)


def test_an_image_s_edges_do_not_wrap_round(dark):
    dark.spawn(Image(np.array([[(255, 0, 0), (0, 0, 255)]], np.uint8), size=(1280, 720)))
    assert dark.screenshot()[90, [0, -1]].tolist() == [[255, 0, 0], [0, 0, 255]]


def test_only_a_change_of_picture_costs_a_draw(dark):
    red, blue = plain((255, 0, 0)), plain((0, 0, 255))
    for size in range(10, 40):
        dark.spawn(Text("a", size=size, background="red"), Bar(anchor="world"), Image(red), Button("b"))
    assert draws(dark) == 1
    dark.spawn(Image(blue, size=(80, 80)))
    dark.spawn(Image(red, size=(40, 40)))
    assert draws(dark) == 3
    assert dark.screenshot()[90, [152, 160]].tolist() == [[0, 0, 255], [255, 0, 0]]


def test_only_what_changed_is_laid_out(dark, laid_out):
    dark.spawn(place := Transform(), Bar(anchor="world"), text := Text("a"))
    dark.spawn(menu := Menu([button := Button("b")]), twin := copy.copy(text))
    dark.step()
    dark.draw()
    for subject, field, value, expected in [
        (place, "x", 1, []),
        (text, "text", "c", [text]),
        (twin, "text", "d", [twin]),
        (button, "text", "e", [menu]),
        (menu, "buttons", [other := Button("f")], [menu]),
        (button, "text", "g", []),
        (other, "enabled", False, [menu]),
    ]:
        laid_out.clear()
        setattr(subject, field, value)
        dark.step()
        dark.draw()
        assert laid_out == expected


def test_a_button_lights_up_under_the_pointer_wherever_it_moves(dark):
    dark.spawn(button := Button("", color="blue", highlight="red"))

    def color_at(x):
        dark.step()
        return dark.screenshot()[90, x].tolist()

    assert color_at(160) == [0, 0, 255]
    dark.input.move_mouse((160, 90))
    assert color_at(160) == [255, 0, 0]
    button.offset = 400, 0
    assert color_at(260) == [0, 0, 255]
    dark.size = 200, 180
    assert color_at(160) == [255, 0, 0]


def test_a_pinned_widget_follows_a_parent_and_a_new_transform(dark):
    carrier = dark.spawn(Transform((2, 0, 0)))
    entity = dark.spawn(Transform((0, 1, 0), parent=carrier), Panel((40, 40), color="white", anchor="world"))
    assert dark.screenshot()[70, 200].min() == 255
    dark.remove(entity, Transform)
    with pytest.raises(UsageError, match="has no Transform"):
        dark.draw()
    dark.spawn(Transform())
    dark.add(entity, Transform((-2, 0, 0)))
    assert dark.screenshot()[[70, 90], [200, 120], 0].tolist() == [0, 255]


@pytest.mark.parametrize("dice", range(3), indirect=True)
def test_any_changes_leave_the_picture_that_a_fresh_start_draws(dark, dice):
    def pick(*choices):
        return choices[dice.integers(len(choices))]

    pictures = plain((255, 0, 0)), plain((0, 200, 90))
    values = {
        "visible": lambda: pick(True, True, False),
        "layer": lambda: pick(-1, 0, 1),
        "anchor": lambda: pick("world", "center", "top_left"),
        "offset": lambda: dice.uniform(-99, 99, 2),
        "color": lambda: (*dice.random(3), pick(0, 0.5, 1)),
        "text": lambda: pick("", "12", "34", "two words"),
        "value": dice.random,
        "picture": lambda: pick(*pictures),
    }
    entities = [dark.spawn(Transform(dice.uniform(-2, 2, 3))) for _ in range(5)]
    widgets = [Text("a", size=90), Text("b", size=50), Bar(), Panel((300, 90)), Panel()]
    widgets += [Image(picture, size=(200, 200)) for picture in pictures]
    with darken(App(size=dark.size, headless=True)) as fresh:
        twins = [fresh.spawn(copy.copy(dark.get(entity, Transform))) for entity in entities]
        for _ in range(60):
            for _ in range(pick(1, 1, 4)):
                entity, widget, action = pick(*entities), pick(*widgets), dice.random()
                if action < 0.3:
                    dark.add(entity, widget)
                elif action < 0.4 and dark.has(entity, type(widget)):
                    dark.remove(entity, type(widget))
                elif hasattr(widget, field := pick(*values)):
                    setattr(widget, field, values[field]())
            for entity, twin in zip(entities, twins, strict=True):
                for kind in (Text, Bar, Panel, Image):
                    if fresh.has(twin, kind):
                        fresh.remove(twin, kind)
                    if dark.has(entity, kind):
                        fresh.add(twin, copy.copy(dark.get(entity, kind)))
            fresh._opened()._interface = None
            assert np.array_equal(dark.screenshot(), fresh.screenshot())


def test_old_glyphs_are_cleared_out_and_those_in_use_stay(dark):
    dark.size = 1280, 720
    dark.spawn(Text("Still here", anchor="top"))
    dark.spawn(text := Text(size=400, offset=(0, 9999)))
    picture, heights = dark.screenshot(), []
    for first in range(0x100, 0x160, 8):
        text.text = "".join(map(chr, range(first, first + 8)))
        assert np.array_equal(dark.screenshot(), picture)
        heights.append(dark._opened()._interface[0].atlas.height)
    assert (np.diff(heights) < 0).any() and max(heights) <= 4096


def test_more_large_letters_than_the_atlas_holds_keep_their_size(app):
    app.spawn(Text("".join(map(chr, range(0x100, 0x140))), size=400, shadow=False))
    widths = []
    for largest_texture in (16384, 2048):
        (overlay := Overlay(app.world, app._loop.interface.styling, largest_texture)).update((1280, 720), None, None)
        ((quads, _),) = overlay.batches(None, None)
        assert overlay.atlas.height <= largest_texture and len(quads) == 64
        widths.append(np.ptp(quads["zoom"] * quads["area"][:, 0]))
    assert widths[1] == pytest.approx(widths[0], rel=0.02)


def test_glyphs_keep_their_texels_and_a_clear_border(dice):
    atlas, added = GlyphAtlas(), []
    for number in range(300):
        pixels = dice.integers(1, 256, (*dice.integers(1, 90, 2), 4), np.uint8)
        added.append((pixels, atlas.add(np.pad(pixels, ((3, 1), (2, 0), (0, 0))), 5, -9)))
        if number % 50 == 49:
            atlas.paint()
    for pixels, (area, (x, y, width, height)) in added:
        assert area == (6, -7, width, height)
        assert np.array_equal(atlas.texels[y : y + height, x : x + width], np.pad(pixels, ((1, 1), (1, 1), (0, 0))))
    wide = atlas.add(np.ones((4, 3 * WIDTH, 4), np.uint8), 0, 0)
    assert wide.source.width <= WIDTH and wide.area.width == pytest.approx(3 * WIDTH, abs=10)
