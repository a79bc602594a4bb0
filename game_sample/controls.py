"""The game's actions, and how prompts name their keys."""

from dataclasses import dataclass

from engine import App

BINDINGS: dict[str, tuple[str, ...]] = {
    "move_forward": ("w", "up", "left_stick_up"),
    "move_left": ("a", "left", "left_stick_left"),
    "move_back": ("s", "down", "left_stick_down"),
    "move_right": ("d", "right", "left_stick_right"),
    "use": ("e", "space", "pad_a"),
    "retry": ("r", "pad_back"),
    "pause": ("escape", "pad_start"),
}
"""Until the player changes them."""


@dataclass(frozen=True)
class Rebound:
    """An event: prompts are out of date."""


def movement_label(app: App) -> str:
    """Such as "WASD", which is "ZQSD" on a French keyboard."""
    labels = [app.input.label(action) for action in BINDINGS if action.startswith("move_")]
    return ("" if all(len(label) == 1 for label in labels) else "/").join(labels)
