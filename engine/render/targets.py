"""The images that frames of one size are drawn to. Each is made when a pass first needs it."""

from functools import cached_property

from engine.gpu.objects import (
    DEPTH,
    DEPTH_STENCIL,
    R32F,
    RG32F,
    RGBA8,
    RGBA16F,
    RGBA32F,
    SRGBA8,
    Format,
    Framebuffer,
    GLObjects,
    Image,
)


class Attachments:
    """Images of one size and sample count, which share a depth and stencil buffer."""

    def __init__(self, objects: GLObjects, size: tuple[int, int], samples: int) -> None:
        self._objects, self.size, self.samples = objects, size, samples
        self._masks: dict[str, list[Framebuffer]] = {}

    @cached_property
    def depth(self) -> Image:
        return Image(self._objects, self.size, DEPTH_STENCIL, self.samples)

    def _with_depth(self, format: Format, is_picture: bool = False) -> Framebuffer:
        image = Image(self._objects, self.size, format, self.samples, smooth=is_picture, normalized=is_picture)
        return Framebuffer(self._objects, image, depth=self.depth)

    def _in_halves(self, format: Format) -> Framebuffer:
        layers = Image(self._objects, self.size, format, self.samples, layers=2)
        return Framebuffer(self._objects, layers, layers, depth=self.depth)

    @cached_property
    def color(self) -> Framebuffer:
        """Tone-mapped, with the glow for the bloom in alpha."""
        return self._with_depth(SRGBA8, is_picture=True)

    @cached_property
    def linear_color(self) -> Framebuffer:
        return self._with_depth(RGBA16F, is_picture=True)

    @cached_property
    def view_depth(self) -> Framebuffer:
        """Units along the view, of a camera and its overlays together."""
        return Framebuffer(self._objects, Image(self._objects, self.size, R32F, normalized=True))

    @cached_property
    def depth_only(self) -> Framebuffer:
        return Framebuffer(self._objects, depth=self.depth)

    @cached_property
    def gbuffer(self) -> Framebuffer:
        """What `common/gbuffer.glsl` describes."""
        return self._with_depth(RGBA32F) if self.samples == 1 else self._in_halves(RG32F)

    @cached_property
    def facets(self) -> Framebuffer:
        """Of several samples, only the first word of each half."""
        return self._in_halves(R32F)

    @cached_property
    def count(self) -> Framebuffer:
        """A float for each sample, to count shadows in where eight bits of stencil will not do."""
        return self._with_depth(R32F)

    @cached_property
    def scratch(self) -> Framebuffer:
        return Framebuffer(self._objects, Image(self._objects, self.size, RG32F))

    @cached_property
    def half_size(self) -> Framebuffer:
        """Four floats for every second pixel of every second row."""
        return Framebuffer(self._objects, Image(self._objects, (self.size[0] // 2 + 1, self.size[1] // 2 + 1), RGBA32F))

    @cached_property
    def half_blurred(self) -> Framebuffer:
        return Framebuffer(self._objects, Image(self._objects, self.size, RG32F))

    @cached_property
    def wedge_sums(self) -> Framebuffer:
        """What `volumes/wedge.frag` adds up."""
        return self._with_depth(RGBA32F)

    @cached_property
    def glass_depth(self) -> Framebuffer:
        """Of the nearest transparent surface."""
        return Framebuffer(self._objects, depth=Image(self._objects, self.size, DEPTH))

    def masks(self, kind: str, count: int) -> list[Framebuffer]:
        """At least `count` framebuffers, on the slices of one array of RGBA bytes."""
        if len(self._masks.get(kind, ())) < count:
            image = Image(self._objects, self.size, RGBA8, self.samples, count)
            self._masks[kind] = [Framebuffer(self._objects, image, depth=self.depth, layer=i) for i in range(count)]
        return self._masks[kind]


class Targets:
    """`scene` has the samples that were asked for. `single` has one, for soft effects; it may be the same.

    Nothing in them outlasts a camera's picture, so cameras of one size share them.
    """

    def __init__(self, objects: GLObjects, size: tuple[int, int], samples: int) -> None:
        self.size, self.samples = size, samples
        self.scene = Attachments(objects, size, samples)
        self.single = self.scene if samples == 1 else Attachments(objects, size, 1)
