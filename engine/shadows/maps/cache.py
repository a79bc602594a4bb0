"""The images behind every shadow map. Each is made when first needed."""

from functools import cached_property

from engine.gpu.objects import DEPTH, R16, RGBA32F, Framebuffer, Image, Names

_HEIGHT_STEP, _ROW_PADDING = 1024, 48


def atlas_size(needed: tuple[int, int], largest_texture: int) -> tuple[int, int]:
    """Rounded up, so that the images are seldom made again."""
    # Rows of exactly a power of two bytes would all fall in the same few lines of a processor's cache.
    return min(needed[0] + _ROW_PADDING, largest_texture), min(
        -(-needed[1] // _HEIGHT_STEP) * _HEIGHT_STEP, largest_texture
    )


class Atlas:
    def __init__(self, names: Names, size: tuple[int, int], has_owners: bool) -> None:
        self._names, self.size, self.has_owners = names, size, has_owners

    def _depths(self) -> Framebuffer:
        owners = [Image(self._names, self.size, R16)] if self.has_owners else []
        return Framebuffer(self._names, *owners, depth=Image(self._names, self.size, DEPTH))

    def _half_size(self) -> Framebuffer:
        return Framebuffer(
            self._names, Image(self._names, (self.size[0] // 2, self.size[1] // 2), RGBA32F, smooth=True)
        )

    @cached_property
    def live(self) -> Framebuffer:
        """Depths, and whose proxy is nearest at each texel."""
        return self._depths()

    @cached_property
    def still(self) -> Framebuffer:
        """The same, of still casters alone."""
        return self._depths()

    @cached_property
    def tints(self) -> Framebuffer:
        return self._half_size()

    @cached_property
    def moments(self) -> Framebuffer:
        return self._half_size()

    @cached_property
    def half_blurred(self) -> Framebuffer:
        return self._half_size()
