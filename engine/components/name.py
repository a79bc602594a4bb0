"""What an entity is called."""

from dataclasses import dataclass
from typing import ClassVar

from engine.core import checks
from engine.core.watched import Checked


@dataclass
class Name(Checked):
    """Lets `App.find` find the entity. Loaded nodes get theirs from the file. Names need not be unique."""

    text: str

    field_checks: ClassVar[dict[str, checks.Check]] = {"text": checks.instance(str)}
