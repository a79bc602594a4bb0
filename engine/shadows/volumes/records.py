"""What the three volume systems hand each other."""

from typing import NamedTuple

from engine.components.techniques import ShadowVolumes
from engine.geometry.arrays import Floats, Ints
from engine.geometry.mesh import Mesh
from engine.gpu.device import Rect
from engine.gpu.objects import Image, VertexArray
from engine.gpu.program import Shader
from engine.render.records import LightInView


class CasterGroup(NamedTuple):
    """Casters whose volumes, for one light, are drawn alike."""

    rows: Ints
    mesh: Mesh | None
    """Whose edges the GPU is to search; None if the CPU has found them."""
    side: int = 0
    zfail: bool = False
    capped: bool = False
    posed: bool = False
    proxied: bool = False
    edges: Floats | None = None
    """From the CPU: (n, 2, 4), each end's position in its mesh, and its caster's row."""
    caps: Floats | None = None
    """The same, for triangles."""
    edge_ranges: tuple[Ints, Ints] | None = None
    """The first and the count of each run of `edges` to draw, if they are from the cache."""
    cap_ranges: tuple[Ints, Ints] | None = None


class LightSilhouettes(NamedTuple):
    light: LightInView
    settings: ShadowVolumes
    end: Floats
    """The plane where volumes may end, or zeros."""
    groups: list[CasterGroup]
    may_overflow: bool
    """Whether 256 volumes may overlap, which would wrap the stencil round to no shadow."""


class Silhouettes(NamedTuple):
    """A record: for each volume light in view, the casters that matter, and their edges if the CPU found them."""

    lights: list[LightSilhouettes]


class VolumeDraw(NamedTuple):
    """One call's worth of volumes' sides, or of their caps."""

    casters: CasterGroup
    shader: Shader
    """With the fragment stage that counts."""
    is_caps: bool
    pieces: Image
    """A table of edges or triangles."""
    piece_count: int
    corners: int
    """Vertices that each piece turns into."""
    instances: Floats | None


class LightVolumes(NamedTuple):
    light: LightInView
    settings: ShadowVolumes
    block: bytes
    """Its `Volume` uniforms."""
    scissor: Rect
    draws: list[VolumeDraw]
    may_overflow: bool


class ExtrudedVolumes(NamedTuple):
    """A record: each volume light's draws. There is none in a frame with no such light in view."""

    lights: list[LightVolumes]
    caster_table: Image
    """Every caster's matrix and bounds, by row."""
    row_array: VertexArray
    """Gives each instance of a draw its row."""
