"""What entities must have in common to be drawn in one call, and the numbers in which they may differ."""

from __future__ import annotations

from typing import Any, NamedTuple

import numpy as np

from engine.assets.material import AlphaMode, Material, Texture
from engine.geometry.arrays import Ints
from engine.geometry.mesh import Mesh

NONE = -1
MATERIAL_FLOATS = 12
COLOR, ALPHA, TRANSMISSION, CUTOFF = slice(0, 3), 3, 7, 10
"""Places in `material_numbers`."""


def material_numbers(material: Material) -> tuple[float, ...]:
    """A material as the three vec4s that `common/model.vert` reads."""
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
    self_shadowed: bool = False
    """Whether its own triangles cast, rather than none or a proxy's."""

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
    def by_sides(self) -> bool:
        """Whether its far sides must be drawn before its near ones. A flat pane has only one."""
        return self.transparent and self.double_sided and bool(np.ptp(self.mesh.bounds, axis=0).all())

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


class Looks:
    """Gives each look that is in use a small number."""

    def __init__(self) -> None:
        self.by_number: dict[int, Look] = {}
        self.shared_material: dict[int, tuple[tuple[float, ...], ...] | None] = {}
        """The three vec4s of each seen look's material, unless its entities have had different ones."""
        self._numbers: dict[Look, int] = {}
        self._free: list[int] = []

    def __getitem__(self, number: int) -> Look:
        return self.by_number[number]

    @property
    def limit(self) -> int:
        """More than any number in use."""
        return len(self.by_number) + len(self._free)

    def number(self, look: Look | None, material: tuple[float, ...] | None = None) -> int:
        """Give the `material_numbers` too, if it is seen that way."""
        if look is None:
            return NONE
        if (number := self._numbers.get(look)) is None:
            number = self._numbers[look] = self._free.pop() if self._free else len(self.by_number)
            self.by_number[number] = look
        if material:
            vectors = material[:4], material[4:8], material[8:]
            if self.shared_material.setdefault(number, vectors) != vectors:
                self.shared_material[number] = None
        return number

    def keep_only(self, *in_use: Ints) -> None:
        used = np.zeros(self.limit + 1, bool)  # The spare one answers for NONE.
        for numbers in in_use:
            used[numbers] = True
        for number in self.by_number.keys() - used.nonzero()[0].tolist():
            del self._numbers[self.by_number.pop(number)]
            self.shared_material.pop(number, None)
            self._free.append(number)
