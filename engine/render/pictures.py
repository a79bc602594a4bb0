"""The pictures that lighting reads. They lie below the lights in the light table, and so need no samplers."""

from typing import get_args

import numpy as np

from engine.assets.material import Texture, Wrap
from engine.assets.panorama import Panorama, resized
from engine.geometry.arrays import Floats, power_of_two_above
from engine.gpu.layouts import Layout, constants
from engine.gpu.objects import RGBA16F, RGBA32F, TABLE_WIDTH, Image, Sampler, Table
from engine.render.frame import Frame
from engine.world.light_textures import projector_of, slide_of

PROJECTOR = Layout(
    "Projector",
    right="vec3",  # The axes of a `light_textures.Projector`.
    first="int",  # Of its picture's texels, from `first_picture`.
    down="vec3",
    is_smooth="bool",
    ahead="vec3",
    is_point="bool",
    u="vec3",  # The rows of its texture's matrix.
    wrap_u="int",
    v="vec3",
    wrap_v="int",
    size="vec2",
)
_WRAPS = get_args(Wrap)
constants("Wraps", **{f"WRAP_{name.upper()}": number for number, name in enumerate(_WRAPS)})


class PicturedTable(Table):
    """A table whose last rows hold a panorama's reflections and the lights' textures, written only as they change."""

    def __init__(self, frame: Frame) -> None:
        super().__init__(frame.device.objects)
        self._sources: list[Panorama | Texture] = []
        self._starts: dict[Panorama | Texture, int] = {}
        self._pictures: list[Floats] = []
        self._written: object = None
        self.first_picture = 0
        """0 until they have been written."""

    def gather(self, frame: Frame, panorama: Panorama | None = None) -> bool:
        """Returns whether any light has a texture."""
        textures = [light.texture for light in frame.lights.sources if light.texture]
        sources: list[Panorama | Texture] = [panorama, *textures] if panorama else [*textures]
        if sources != self._sources:
            distinct = dict.fromkeys(sources)
            self._sources, self.first_picture = sources, 0
            self._pictures = [
                one._reflections if isinstance(one, Panorama) else slide_of(one).reshape(-1, 4) for one in distinct
            ]
            self._starts = dict(zip(distinct, np.cumsum([0, *map(len, self._pictures)]).tolist(), strict=False))
        return bool(textures)

    def projector(self, frame: Frame, number: int) -> bytes:
        """The `PROJECTOR` of a light that has a texture."""
        projector = projector_of(frame.world, number)
        assert projector
        texture, (right, down, ahead) = projector.texture, projector.axes.tolist()
        matrix, wraps = texture.uv_matrix.copy(), projector.wraps()
        if projector.kind == "sun":  # Its picture is placed from the eye, less the whole repeats that float32 loses.
            at_eye = projector.uvs(frame.view.eye[None])[0]
            matrix[:, 2] = np.where(np.array(wraps) == "clamp", at_eye, at_eye % 2) - matrix[:, :2].sum(axis=1) / 2
        return PROJECTOR.pack(
            right=right,
            down=down,
            ahead=ahead,
            first=self._starts[texture],
            is_smooth=texture.smooth,
            is_point=projector.kind == "point",
            u=matrix[0].tolist(),
            v=matrix[1].tolist(),
            wrap_u=_WRAPS.index(wraps[0]),
            wrap_v=_WRAPS.index(wraps[1]),
            size=slide_of(texture).shape[1::-1],
        )

    def write(self, values: Floats, first_row: int = 0) -> None:
        if self._pictures and len(values) >= self.first_picture:
            free_rows = int(power_of_two_above(len(values) // TABLE_WIDTH + 2))
            texels = np.concatenate(self._pictures)
            rows = np.pad(texels, ((0, -len(texels) % TABLE_WIDTH), (0, 0))).reshape(-1, TABLE_WIDTH, 4)
            self.image = Image(self._objects, (TABLE_WIDTH, free_rows + len(rows)), RGBA32F)
            self.image.write(np.ascontiguousarray(rows, np.float32), free_rows)
            self.first_picture = free_rows * TABLE_WIDTH
        content = first_row, values.tobytes()
        if (self.image, content) != self._written:  # Rewriting can make a GPU wait.
            super().write(values, first_row)
            self._written = self.image, content


class Backdrop:
    """A panorama at its full size, for the background."""

    def __init__(self, frame: Frame) -> None:
        smooth = dict.fromkeys(("MIN_FILTER", "MAG_FILTER"), "LINEAR")
        self._sampler = Sampler(frame.device.objects, **smooth, WRAP_S="REPEAT", WRAP_T="CLAMP_TO_EDGE")
        self._panorama: Panorama | None = None
        self._image: Image | None = None

    def bind(self, frame: Frame, panorama: Panorama) -> None:
        objects, (height, width, _) = frame.device.objects, panorama.pixels.shape
        if panorama is not self._panorama:
            size = min(width, objects.largest_texture), min(height, objects.largest_texture)
            self._panorama, self._image = panorama, Image(objects, size, RGBA16F, normalized=True)
            self._image.write(resized(panorama.pixels, size))
        frame.device.bind("backdrop", self._image, self._sampler)
