"""What entities must have in common to be drawn in one call, and the numbers in which they may differ."""

from __future__ import annotations

from collections.abc import Hashable
from typing import Any, Generic, NamedTuple, TypeVar

from engine.assets.material import AlphaMode, Material, Texture
from engine.geometry.mesh import Mesh

T = TypeVar("T", bound=Hashable)

MATERIAL_FLOATS = 12
COLOR, ALPHA, TRANSMISSION, CUTOFF = slice(0, 3), 3, 7, 10
"""Places in `material_numbers`."""


def material_numbers(material: Material) -> tuple[float, ...]:
    """A material as the three vec4s that `model.vert` reads."""
    m: Any = material  # Its colours are tuples of floats once they have been checked.
    (red, green, blue), glow = m.emission, m.emission_strength
    return (*m.color, red * glow, green * glow, blue * glow, m.transmission, m.metallic, m.roughness, m.alpha_cutoff, 0)


class Look(NamedTuple):
    """A mesh, and all of a material that needs its own textures, state or shader."""

    mesh: Mesh
    textures: tuple[Texture | None, ...] = (None,) * 5
    """In the order of `TEXTURE_SLOTS`."""
    alpha: AlphaMode = "opaque"
    transmits: bool = False
    posed: bool = False
    proxied: bool = False
    double_sided: bool = False
    receives: bool = True
    unlit: bool = False
    glows: bool = False
    shader: str | None = None
    strengths: tuple[float, float] = (1.0, 1.0)
    """Of the normal and the occlusion texture."""

    @staticmethod
    def of(mesh: Mesh, material: Material, posed: bool, receives: bool, proxied: bool) -> Look:
        m = material
        textures = m.texture, m.metallic_roughness_texture, m.normal_texture, m.occlusion_texture, m.emission_texture
        strengths = m.normal_scale, m.occlusion_strength
        surface = m.double_sided, receives, m.unlit, m.emission_strength > 0 and any(m.emission), m.shader, strengths
        return Look(mesh, textures, m.alpha_rule, m.transmission > 0, posed, proxied, *surface)

    @property
    def transparent(self) -> bool:
        return self.alpha == "blend" or self.transmits

    @property
    def is_plain(self) -> bool:
        """Whether a colour, a normal, a roughness and a metalness say all that lighting needs of it."""
        return self.receives and not (self.glows or self.unlit or self.proxied or self.shader or self.textures[3])

    @property
    def has_holes(self) -> bool:
        """Whether some texels stop all light and others none: cutouts, and leaf cards marked as blended."""
        texture = self.textures[0]
        return not self.transmits and (
            self.alpha == "cutout" or bool(self.alpha == "blend" and texture and texture.has_alpha)
        )

    def as_caster(self) -> Look:
        """Without all that shadows do not depend on, so that more casters are drawn together."""
        if self.alpha == "opaque" and not self.transmits:
            return Look(self.mesh, posed=self.posed)
        return Look(self.mesh, (self.textures[0], None, None, None, None), self.alpha, self.transmits, self.posed)


class Registry(Generic[T]):
    """Gives each value a small number for as long as anything holds it."""

    def __init__(self) -> None:
        self.by_number: dict[int, T] = {}
        self._entries: dict[T, list[int]] = {}
        self._free: list[int] = []

    def __getitem__(self, number: int) -> T:
        return self.by_number[number]

    @property
    def limit(self) -> int:
        """More than any number in use."""
        return len(self.by_number) + len(self._free)

    def hold(self, value: T) -> int:
        entry = self._entries.get(value)
        if entry is None:
            entry = self._entries[value] = [self._free.pop() if self._free else len(self.by_number), 0]
            self.by_number[entry[0]] = value
        entry[1] += 1
        return entry[0]

    def release(self, *values: T | None) -> None:
        for value in values:
            if value is not None:
                entry = self._entries[value]
                entry[1] -= 1
                if not entry[1]:
                    del self._entries[value], self.by_number[entry[0]]
                    self._free.append(entry[0])
