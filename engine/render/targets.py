"""The images that a frame of one size is drawn to. Each is made when a pass first needs it."""

from functools import cached_property

from engine.gpu.objects import (
    DEPTH,
    DEPTH_STENCIL,
    R32F,
    RG32F,
    RGBA8,
    RGBA32UI,
    SRGBA8,
    Format,
    Framebuffer,
    Image,
    Names,
)


class Layers:
    """Images of one size and sample count, which share a depth and stencil buffer."""

    def __init__(self, names: Names, size: tuple[int, int], samples: int) -> None:
        self._names, self.size, self.samples = names, size, samples
        self._masks: dict[str, list[Framebuffer]] = {}

    @cached_property
    def _depth(self) -> Image:
        return Image(self._names, self.size, DEPTH_STENCIL, self.samples)

    def _with_depth(self, format: Format) -> Framebuffer:
        is_picture = format == SRGBA8
        image = Image(self._names, self.size, format, self.samples, smooth=is_picture, stretched=is_picture)
        return Framebuffer(self._names, image, depth=self._depth)

    @cached_property
    def picture(self) -> Framebuffer:
        """Tone-mapped colour, with the glow for the bloom in alpha."""
        return self._with_depth(SRGBA8)

    @cached_property
    def depth_only(self) -> Framebuffer:
        return Framebuffer(self._names, depth=self._depth)

    @cached_property
    def surface(self) -> Framebuffer:
        """What `common/gbuffer.glsl` describes; or, if it is multisampled, only depth and owner as floats."""
        return self._with_depth(RGBA32UI if self.samples == 1 else RG32F)

    @cached_property
    def count(self) -> Framebuffer:
        """A float for each sample, to count shadows in where eight bits of stencil will not do."""
        return self._with_depth(R32F)

    @cached_property
    def scratch(self) -> Framebuffer:
        return Framebuffer(self._names, Image(self._names, self.size, R32F))

    @cached_property
    def glass_depth(self) -> Framebuffer:
        """Of the nearest transparent surface."""
        return Framebuffer(self._names, depth=Image(self._names, self.size, DEPTH))

    def masks(self, kind: str, layers: int) -> list[Framebuffer]:
        """At least `layers` framebuffers, on the layers of one array of RGBA bytes."""
        if len(self._masks.get(kind, ())) < layers:
            image = Image(self._names, self.size, RGBA8, self.samples, layers)
            self._masks[kind] = [Framebuffer(self._names, image, depth=self._depth, layer=i) for i in range(layers)]
        return self._masks[kind]


class Targets:
    """`scene` has the samples that were asked for. `single` has one, for soft effects; it may be the same."""

    def __init__(self, names: Names, size: tuple[int, int], samples: int) -> None:
        self.size, self.samples = size, samples
        self.scene = Layers(names, size, samples)
        self.single = self.scene if samples == 1 else Layers(names, size, 1)
