"""Draws batches of quads: the only part of the interface that uses OpenGL."""

from dataclasses import replace
from weakref import WeakKeyDictionary

from engine.assets.material import RenderTexture, Texture
from engine.gpu.device import Device, Rect
from engine.gpu.objects import RGBA8, Image, VertexArray
from engine.gpu.program import Shader
from engine.gpu.state import OVER, RenderState
from engine.play.ui.draw_list import Batch
from engine.play.ui.glyph_atlas import WIDTH, GlyphAtlas
from engine.play.ui.quads import QUAD
from engine.render.textures import Textures

_QUADS = Shader("ui/quad.frag", "ui/quad.vert")
_BLENDED = RenderState(blend=OVER)
"""Colours are blended as they are stored, in sRGB, as in a web page."""


class Painter:
    def __init__(self, device: Device, textures: Textures) -> None:
        self._device, self._textures = device, textures
        self._array = VertexArray(device.objects, QUAD.texels)
        self._clamped: WeakKeyDictionary[Texture, Texture] = WeakKeyDictionary()
        self._atlas: GlyphAtlas | None = None
        self._glyphs: Image | None = None

    def draw(
        self, batches: list[Batch], atlas: GlyphAtlas, window: tuple[int, int], scene: tuple[Image, Rect] | None
    ) -> None:
        """`scene` is the main camera's depths and viewport, if any widget hides behind them."""
        device = self._device
        self._upload(atlas)
        program = device.use(_QUADS, OCCLUSION=bool(scene))
        program.set(window=window)
        if scene:
            device.bind("scene_depth", scene[0])
            program.set(viewport=scene[1])
        device.set_state(_BLENDED)
        device.bind("coverage_map", self._glyphs)
        device.bind("picture", None)
        for quads, texture in batches:
            if texture:
                self._textures.bind_as("picture", self._without_wrapping(texture), is_color=False)
            device.draw_generated(self._array, 6, quads)

    def _upload(self, atlas: GlyphAtlas) -> None:
        if atlas is not self._atlas:
            self._atlas, self._glyphs = atlas, None
        bands = atlas.paint()
        if bands and (self._glyphs is None or self._glyphs.size[1] != len(atlas.texels)):
            self._glyphs = Image(self._device.objects, (WIDTH, len(atlas.texels)), RGBA8, smooth=True)
            self._glyphs.write(atlas.texels)
        elif self._glyphs:
            for band in bands:
                self._glyphs.write(atlas.texels[band], band.start)

    def _without_wrapping(self, texture: Texture) -> Texture:
        """Or each edge would be blended with the opposite one."""
        if isinstance(texture, RenderTexture):
            return texture
        if texture not in self._clamped:
            self._clamped[texture] = replace(texture, wrap_u="clamp", wrap_v="clamp")
        return self._clamped[texture]
