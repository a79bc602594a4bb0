"""What the three volume systems hand each other."""

from typing import NamedTuple

from engine.components.techniques import ShadowVolumes
from engine.geometry.arrays import Floats, Ints
from engine.geometry.mesh import Mesh
from engine.gpu.device import Rect
from engine.gpu.objects import Image
from engine.gpu.program import Shader
from engine.render.records import LightInView
from engine.shadows.volumes.indices import PieceIndices
from engine.shadows.volumes.silhouettes import CAP, TWICE


class FoundPieces(NamedTuple):
    """Edges or caps that the CPU has found for one light."""

    style: int
    """Of their casters, as `styles.py` has it."""
    kind: int
    """`ONCE`, `TWICE` or `CAP`, as `silhouettes.py` has them."""
    pieces: Floats
    """(n, 2 or 3, 4): each corner's position in its mesh. Beside the first is its caster's row, and beside the second
    `Pieces.outward`, or 0 if its caster is `UNSEEN`."""
    ranges: tuple[Ints, Ints]
    """The first and the count of each run of them to draw."""


class LightSilhouettes(NamedTuple):
    light: LightInView
    settings: ShadowVolumes
    end: Floats
    """The plane where volumes may end, or zeros."""
    found: list[FoundPieces]
    rows: Ints
    """The casters whose edges the GPU is to search."""
    styles: Ints
    """Theirs."""
    may_overflow: bool
    """Whether 256 volumes may overlap, which would wrap the stencil round to no shadow."""


class Silhouettes(NamedTuple):
    """A record: for each volume light in view, the casters that matter, and their edges if the CPU found them."""

    lights: list[LightSilhouettes]
    meshes: dict[int, Mesh]
    """All that may cast, by the number in a style."""


class VolumeDraw(NamedTuple):
    """One call's worth of volumes' sides, or of their caps."""

    style: int
    shader: Shader
    """With the fragment stage that counts."""
    kind: int
    pieces: Image
    """A table of edges or triangles."""
    triangles: tuple[int, ...]
    """Those that each piece turns into, by their corners."""
    piece_count: int
    """All that the CPU found, or else those in one chunk."""
    ranges: tuple[Ints, Ints] | None = None
    """For pieces that the CPU found."""
    chunks: Floats | None = None
    """For the rest: a `CHUNK` for each instance."""

    @property
    def is_caps(self) -> bool:
        return self.kind == CAP

    @property
    def multiplicity(self) -> int:
        """What each of its faces counts for."""
        return 2 if self.kind == TWICE else 1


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
    indices: PieceIndices
