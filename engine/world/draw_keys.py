"""What entities must have in common to be drawn in one call, and the numbers in which they may differ."""

from __future__ import annotations

from collections.abc import Iterable
from functools import lru_cache
from operator import attrgetter
from typing import Any, NamedTuple

import numpy as np

from engine.assets.material import AlphaMode, Material, Texture
from engine.geometry.arrays import Ints
from engine.geometry.mesh import Mesh
from engine.gpu.layouts import Layout
from engine.world.layers import DEFAULT
from engine.world.material_code import traits_of

NONE = -1
"""In place of a draw key's number."""

MATERIAL = Layout(
    "MaterialFactors",
    color="vec4",
    emission="vec3",
    transmission="float",
    metallic="float",
    roughness="float",
    alpha_cutoff="float",
    diffuse_transmission="float",
)


_factor_fields = attrgetter(
    "color",
    "emission",
    "emission_strength",
    "transmission",
    "metallic",
    "roughness",
    "alpha_cutoff",
    "diffuse_transmission",
)


def material_factors(material: Material, tint: Any) -> bytes:
    """A record of `MATERIAL`."""
    return _packed(tint, *_factor_fields(material))


@lru_cache(256)
def _packed(tint: Any, color: Any, emission: Any, strength: float, *rest: float) -> bytes:
    transmission, metallic, roughness, alpha_cutoff, diffuse_transmission = rest
    return MATERIAL.pack(
        color=(color[0] * tint[0], color[1] * tint[1], color[2] * tint[2], color[3] * tint[3]),
        emission=(emission[0] * strength, emission[1] * strength, emission[2] * strength),
        transmission=transmission,
        metallic=metallic,
        roughness=roughness,
        alpha_cutoff=alpha_cutoff,
        diffuse_transmission=diffuse_transmission,
    )


def glows(material: Material) -> bool:
    return material.emission_strength > 0 and any(material.emission)


class Textures(NamedTuple):
    color: Texture | None = None
    metallic_roughness: Texture | None = None
    normal: Texture | None = None
    occlusion: Texture | None = None
    emission: Texture | None = None


class DrawKey(NamedTuple):
    """A mesh, and all of a material that needs its own textures, state or shader."""

    mesh: Mesh
    textures: Textures = Textures()
    alpha: AlphaMode = "opaque"
    cutoff: float | None = None
    """The texture's alpha at which a cutout is solid, if nothing else has a say in that."""
    transmits: bool = False
    posed: bool = False
    proxied: bool = False
    double_sided: bool = False
    receives: bool = True
    unlit: bool = False
    glows: bool = False
    backlit: bool = False
    shader: str | None = None
    strengths: tuple[float, float] = (1.0, 1.0)
    """Of the normal and the occlusion texture."""
    self_shadowed: bool = False
    """Whether it casts, and so may shadow its own facets."""
    layers: int = DEFAULT
    is_proxy: bool = False
    displacement: float = 0.0
    """The furthest that its shader moves a vertex, in the world."""

    @staticmethod
    def of(mesh: Mesh, material: Material, is_faded: bool = False, **more: Any) -> DrawKey:
        m = material
        return DrawKey(
            mesh,
            Textures(
                m.texture, m.metallic_roughness_texture, m.normal_texture, m.occlusion_texture, m.emission_texture
            ),
            *_alpha_of(mesh, material, is_faded),
            transmits=m.transmission > 0,
            double_sided=m.double_sided,
            unlit=m.unlit,
            glows=glows(m),
            backlit=m.diffuse_transmission > 0,
            shader=m.shader,
            strengths=(m.normal_scale, m.occlusion_strength),
            displacement=m.max_displacement * traits_of(m.shader).displaces,
            **more,
        )

    @property
    def deformed(self) -> bool:
        """Whether its vertices are read from `PosedVertices`."""
        return self.posed or self.displacement > 0

    @property
    def transparent(self) -> bool:
        return self.alpha == "blend" or self.transmits

    @property
    def by_sides(self) -> bool:
        """Whether its back faces must be drawn before its front ones. A flat pane shows only one or the other."""
        return self.transparent and self.double_sided and bool(np.ptp(self.mesh.bounds, axis=0).all())

    @property
    def fits_gbuffer(self) -> bool:
        """Whether a colour, a normal, a roughness and a metalness say all that lighting needs of it."""
        traits = traits_of(self.shader)
        has_code = self.shader and (traits.paints or traits.shades or not traits.displaces)
        is_special = self.glows or self.unlit or self.backlit or self.proxied or has_code or self.textures.occlusion
        return self.receives and self.layers == DEFAULT and not (is_special or self.transparent)

    @property
    def is_premultiplied(self) -> bool:
        """Whether its colours are weighted by their alpha to be filtered, so that clear texels leave no fringe."""
        return self.alpha != "opaque" and bool(self.textures.color and self.textures.color.has_alpha)

    @property
    def clear_weight(self) -> int:
        """The weight of a clear texel, of 255: none, unless `paint` may fill it in."""
        return int(self.paints_holes and self.cutoff is None)

    @property
    def paints_holes(self) -> bool:
        """Whether its own GLSL may cut holes, or change how much of it is there."""
        traits = traits_of(self.shader)
        return (
            traits.paints and not self.is_proxy and (traits.discards or (traits.sets_alpha and self.alpha != "opaque"))
        )

    @property
    def paints_shadow(self) -> bool:
        """Whether `paint` has a say in the light that gets through it."""
        return self.paints_holes or (self.transparent and traits_of(self.shader).paints)

    @property
    def has_holes(self) -> bool:
        """Whether some texels may stop all light and others none."""
        texture = self.textures.color
        if self.paints_holes and not self.transparent:
            return True
        return not self.transmits and (
            self.alpha == "cutout" or bool(self.alpha == "blend" and texture and texture.has_alpha)
        )

    def as_caster(self) -> DrawKey:
        """Without all that shadows do not depend on, so that more casters are drawn together."""
        is_solid = self.alpha == "opaque" and not (self.transmits or self.paints_holes)
        look = () if is_solid else (Textures(self.textures.color), self.alpha, self.cutoff, self.transmits)
        shader = self.shader if self.displacement or self.paints_shadow else None
        return DrawKey(self.mesh, *look)._replace(posed=self.posed, shader=shader, displacement=self.displacement)

    def as_proxy(self, mesh: Mesh, posed: bool) -> DrawKey:
        """A proxy is solid, but sways with its model."""
        shader = self.shader if self.displacement else None
        return DrawKey(mesh, posed=posed, proxied=True, is_proxy=True, shader=shader, displacement=self.displacement)


def _alpha_of(mesh: Mesh, material: Material, is_faded: bool) -> tuple[AlphaMode, float | None]:
    """The quickest mode that looks as the material's does, and its `DrawKey.cutoff`."""
    if is_faded:  # By its model's tint.
        return "blend", None
    mode, texture, alpha = material.alpha_rule, material.texture, float(material.color[3])
    if mode == "opaque" or mesh.has_alpha or traits_of(material.shader).sets_alpha:
        return mode, None
    has_holes = bool(texture and texture.has_alpha)
    if mode == "cutout":
        if material.alpha_cutoff <= alpha * (not has_holes):
            return "opaque", None
        return mode, round(material.alpha_cutoff / max(alpha, 1e-3), 3) if has_holes else None
    if alpha < 0.98 or material.transmission or not material.alpha_cutoff or (texture and not texture.has_sharp_alpha):
        return mode, None
    return ("cutout", 0.5) if has_holes else ("opaque", None)


class DrawKeys:
    """Gives each key that is in use a small number."""

    def __init__(self) -> None:
        self.by_number: dict[int, DrawKey] = {}
        self.shared_material: dict[int, bytes | None] = {}
        """The `material_factors` of each key that is drawn, unless its entities have had different ones."""
        self._numbers: dict[DrawKey, int] = {}
        self._free: list[int] = []
        self.memos: dict[int, dict[object, Any]] = {}
        """For each key, what the renderer has worked out from it."""
        self._serials, self._count = [0], 0

    @property
    def serials(self) -> Ints:
        """By number. Unlike that, a serial is never given to another key. It is 0 for a number that is free."""
        return np.array(self._serials)

    def __getitem__(self, number: int) -> DrawKey:
        return self.by_number[number]

    @property
    def table_size(self) -> int:
        """The length of an array that any number can index. Its last entry is for NONE, which is -1."""
        return len(self.by_number) + len(self._free) + 1

    def number(self, key: DrawKey | None) -> int:
        if key is None:
            return NONE
        if (number := self._numbers.get(key)) is None:
            number = self._numbers[key] = self._free.pop() if self._free else len(self.by_number)
            self.by_number[number], self.memos[number], self._count = key, {}, self._count + 1
            self._serials += [0] * (self.table_size - len(self._serials))
            self._serials[number] = self._count
        return number

    def note_materials(self, numbers: Iterable[int], materials: Iterable[bytes]) -> None:
        """The `material_factors` that some entities are drawn with."""
        for number, material in set(zip(numbers, materials, strict=True)):
            if number != NONE and self.shared_material.setdefault(number, material) != material:
                self.shared_material[number] = None

    def keep_only(self, *in_use: Ints) -> None:
        used = np.zeros(self.table_size, bool)
        for numbers in in_use:
            used[numbers] = True
        for number in self.by_number.keys() - used.nonzero()[0].tolist():
            del self._numbers[self.by_number.pop(number)]
            self.shared_material.pop(number, None)
            del self.memos[number]
            self._serials[number] = 0
            self._free.append(number)
