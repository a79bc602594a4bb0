"""How buttons, sliders and the other controls look."""

from engine.assets.material import Texture
from engine.components.control_names import GAMEPAD
from engine.components.input import Input
from engine.components.widget_controls import Binding, Button, Choice, Control, Slider, TextField, Toggle
from engine.components.widgets import Area
from engine.play.ui.arrangement import Arrangement, grown, slider_track, value_area
from engine.play.ui.marks import Box, Bytes, Clipped, Mark, Picture, Words, encoded, faded
from engine.play.ui.text_editing import text_start

_WHITE, _DARK = (255, 255, 255, 255), (20, 22, 28, 255)
_DISABLED = 90 / 255


def _is_light(color: Bytes) -> bool:
    return 0.3 * color[0] + 0.6 * color[1] + 0.1 * color[2] > 140


class ControlMarks:
    """Those of one control."""

    def __init__(self, arrangement: Arrangement, control: Control, area: Area, highlighted: bool) -> None:
        theme = arrangement.theme
        self._arrangement, self._control, self._area = arrangement, control, area
        self._is_lit = control.enabled and (highlighted or (isinstance(control, TextField) and control.editing))
        self._size, self._corner = arrangement.label_size(control), theme.corner * arrangement.scale
        self._fill = encoded(
            theme._of(control.highlight if self._is_lit and type(control) is Button else control.color)
        )
        self._strength = 1.0 if control.enabled else _DISABLED
        ink, is_light = encoded(theme.text_color), _is_light(self._fill)
        self._ink = faded(ink if _is_light(ink) != is_light else _DARK if is_light else _WHITE, self._strength)
        self._accent = faded(encoded(theme._of(control.highlight)), self._strength)

    def marks(self, controls: Input) -> list[Mark]:
        control, area = self._control, self._area
        if isinstance(control, Button):
            return [Box(area, self._corner, self._fill), *self._button(control)]
        rim = max(round(2 * self._arrangement.scale), 1) * self._is_lit
        marks: list[Mark] = [Box(area, self._corner, self._accent)] if rim else []
        marks.append(Box(grown(area, -rim), max(self._corner - rim, 0), self._fill))
        part = value_area(control, area)
        margin = area.left + area.width - part.left - part.width
        marks.append(self._words(control.text, area.left + margin, 0.0, self._ink))
        match control:
            case Slider():
                marks += self._slider(control, part)
            case Toggle():
                marks += self._toggle(control, part)
            case Choice():
                arrows = (("<", part.left, 0.0), (">", part.left + part.width, 1.0))
                marks += [self._words(*arrow, self._accent) for arrow in arrows]
                marks.append(self._words(control.value, part.center[0], 0.5, self._ink))
            case TextField():
                marks += self._text_field(control, part)
            case Binding():
                marks += self._binding(control, part, controls)
        return marks

    def _words(self, text: str, x: float, across: float, color: Bytes) -> Words:
        return Words(self._arrangement.line(text, self._size, (across, 0.5)), x, self._area.center[1], color)

    def _strip(self, left: float, width: float, share: float) -> Area:
        """With that share of the control's height."""
        _, top, _, height = self._area
        return Area(left, top + height * (1 - share) / 2, width, height * share)

    def _button(self, button: Button) -> list[Mark]:
        area = self._area
        words = self._words(button.text, area.center[0], 0.5, self._ink)
        if not isinstance(icon := button.icon, Texture):
            return [words]
        zoom = 0.64 * min(area.height / icon.size[1], area.width / icon.size[0])
        width, height = icon.size[0] * zoom, icon.size[1] * zoom
        gap = self._size / 2 if button.text else 0
        place = Area(words.x - (width + gap + words.paragraph.width) / 2, words.y - height / 2, width, height)
        return [Picture(place, icon, faded(_WHITE, self._strength)), words._replace(x=words.x + (width + gap) / 2)]

    def _slider(self, slider: Slider, part: Area) -> list[Mark]:
        (least, most), (left, _, width, height) = slider.range, slider_track(slider, self._area)
        filled, knob = width * min(max((slider.value - least) / (most - least), 0), 1), 0.42 * height
        decimals = 6 if slider.step else 0 if most - least >= 20 else 2
        number = f"{slider.value:.0%}" if (least, most) == (0, 1) else f"{round(slider.value, decimals) + 0.0:g}"
        return [
            Box(self._strip(left, width, 0.13), height, faded(self._ink, 0.22)),
            Box(self._strip(left, filled, 0.13), height, self._accent),
            Box(self._strip(left + filled - knob / 2, knob, 0.42), height, self._ink),
            self._words(number, part.left + part.width, 1.0, self._ink),
        ]

    def _toggle(self, toggle: Toggle, part: Area) -> list[Mark]:
        height = part.height
        track = self._strip(part.left + part.width - 1.1 * height, 1.1 * height, 0.56)
        knob = self._strip(track.left + (0.61 if toggle.value else 0.07) * height, 0.42 * height, 0.42)
        return [
            Box(track, height, self._accent if toggle.value else faded(self._ink, 0.22)),
            Box(knob, height, self._ink),
        ]

    def _text_field(self, field: TextField, part: Area) -> list[Mark]:
        well = self._strip(part.left, part.width, 0.74)
        left = text_start(self._arrangement, field, self._area)
        ink = self._ink if field.value else faded(self._ink, 0.4)
        marks: list[Mark] = [self._words(field.value or field.placeholder, left, 0.0, ink)]
        if field.editing:
            start, caret = (self._arrangement.line(field.value[:end], self._size).width for end in field._ends())
            selection = self._strip(left + min(start, caret), abs(caret - start), 0.56)
            thickness = max(round(self._size / 12), 1)
            marks = [Box(selection, 0, faded(self._accent, 0.4)), *marks]
            marks.append(Box(self._strip(left + caret, thickness, 0.56), 0, self._accent))
        return [Box(well, self._corner / 2, faded(self._ink, 0.1)), *(Clipped(mark, well) for mark in marks)]

    def _binding(self, binding: Binding, part: Area, controls: Input) -> list[Mark]:
        right = part.left + part.width
        if controls.rebinding == binding.action:
            return [self._words("Press a key...", right, 1.0, self._accent)]
        marks: list[Mark] = []
        first_of_each = {control in GAMEPAD: control for control in reversed(controls.controls(binding.action))}
        for _, control in sorted(first_of_each.items()):
            label = self._arrangement.line(controls._label_of(control), round(0.85 * self._size) or 1, (0.5, 0.5))
            width = max(label.width + self._size, 0.7 * part.height)
            cap = self._strip(right - width, width, 0.7)
            marks += [Box(cap, self._corner / 2, faded(self._ink, 0.14)), Words(label, *cap.center, self._ink)]
            right -= width + self._size / 3
        return marks
