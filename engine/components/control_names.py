"""The names of keys, buttons and stick directions, and the actions that every game starts with."""

import string

WAYS = ("left", "right", "up", "down")
PUNCTUATION = {
    **{"minus": "-", "equal": "=", "comma": ",", "period": ".", "slash": "/", "backslash": "\\"},
    **{"semicolon": ";", "apostrophe": "'", "grave": "`", "bracketleft": "[", "bracketright": "]"},
}
KEYS = (
    *string.ascii_lowercase,
    *string.digits,
    *(f"f{number}" for number in range(1, 13)),
    *WAYS,
    *("space", "enter", "escape", "tab", "backspace", "shift", "ctrl", "alt"),
    *("insert", "delete", "home", "end", "pageup", "pagedown"),
    *PUNCTUATION,
)
"""Each is named for what a US keyboard has in its place."""
MOUSE = ("mouse_left", "mouse_right", "mouse_middle", "wheel_up", "wheel_down")
_GAMEPAD = (
    *(f"pad_{button}" for button in ("a", "b", "x", "y", "start", "back", "lb", "rb", "lt", "rt", "ls", "rs", *WAYS)),
    *(f"{stick}_stick_{way}" for stick in ("left", "right") for way in WAYS),
)
GAMEPAD = frozenset(_GAMEPAD)
CONTROLS = (*KEYS, *MOUSE, *_GAMEPAD)
"""The name of every key, button and stick direction."""

DEFAULT_ACTIONS: dict[str, tuple[str, ...]] = {
    "move_left": ("a", "left", "left_stick_left"),
    "move_right": ("d", "right", "left_stick_right"),
    "move_forward": ("w", "up", "left_stick_up"),
    "move_back": ("s", "down", "left_stick_down"),
    "jump": ("space", "pad_a"),
    "sprint": ("shift", "pad_ls"),
    "rise": ("e", "pad_rb"),
    "sink": ("q", "pad_lb"),
    **{f"look_{way}": (f"right_stick_{way}",) for way in WAYS},
    **{f"menu_{way}": (way, key, f"pad_{way}", f"left_stick_{way}") for way, key in zip(WAYS, "adws", strict=True)},
    "menu_accept": ("enter", "space", "pad_a"),
    "menu_back": ("escape", "pad_b"),
}

_LABELS = {
    **PUNCTUATION,
    **{"pageup": "Page up", "pagedown": "Page down"},
    **{f"mouse_{side}": f"{side.title()} click" for side in ("left", "right", "middle")},
    **{f"pad_{button}": f"Pad {button.upper()}" for button in ("a", "b", "x", "y", "lb", "rb", "lt", "rt", "ls", "rs")},
}


def plain_label(control: str) -> str:
    """What a player calls it, on a US keyboard."""
    return _LABELS.get(control) or control.replace("_", " ").capitalize()
