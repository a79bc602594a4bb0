"""Wavefront materials, read as Blender writes them."""

import math
import re
from dataclasses import replace
from pathlib import PurePosixPath
from typing import Any, NamedTuple

import numpy as np

from engine.assets.baking import WHITE, baked
from engine.assets.files import Fault, Source, Unreachable
from engine.assets.images import image_beside
from engine.assets.material import Material, Texture
from engine.assets.polygons import PLAIN
from engine.assets.text import statements
from engine.core import checks
from engine.core.errors import UsageError
from engine.geometry.arrays import Pixels

_OPTION = re.compile(r"-(\w+)((?:\s+[-+]?[\d.]+(?=\s)){1,3}|\s+\S+)\s+")
_CHANNELS = {"r": 0, "g": 1, "b": 2, "m": 3}


class _Map(NamedTuple):
    texture: Texture
    options: dict[str, list[str]]

    def channel(self, default: int = 0) -> int:
        """The one that holds its numbers, where it stands for one number."""
        return _CHANNELS.get(self.options.get("imfchan", [""])[0], default)


class MaterialLibrary:
    """Materials are made when they are first asked for, so that only images in use are read."""

    def __init__(self, source: Source) -> None:
        self._source = source
        self._entries: dict[str, tuple[PurePosixPath, dict[str, str]]] = {}
        self._materials: dict[str | None, Material] = {None: PLAIN}
        self._images: dict[str, Pixels | None] = {}
        self._complete = True

    def read(self, names: str) -> None:
        """`mtllib` parts its names with spaces, and exporters leave spaces in them."""
        for name in re.split(r"(?i)(?<=\.mtl)\s+", names.replace('"', "")):
            try:
                data = self._source.beside(name)
            except Unreachable as fault:
                self._source.warn(f"the material file {fault.cause}, so it is drawn plain: {fault.cure}")
                self._complete = False
                continue
            folder = PurePosixPath(name.replace("\\", "/")).parent
            entry: dict[str, str] = {}
            for _, keyword, rest in statements(data, repr(name)):
                if keyword == "newmtl":
                    self._entries[rest] = folder, (entry := {})
                else:
                    entry[keyword] = rest

    def __getitem__(self, name: str | None) -> Material:
        if name is not None and name not in self._materials:
            try:
                self._materials[name] = self._material(*self._entries[name]) if name in self._entries else PLAIN
            except UsageError as error:
                raise Fault(f"in the material {name!r}, {error}") from None
            if name not in self._entries and self._complete and name not in ("", "None", "(null)", "default"):
                self._source.warn(f"no material file defines {name!r}, so it is drawn plain")
        return self._materials[name]

    def _material(self, folder: PurePosixPath, entry: dict[str, str]) -> Material:
        def numbers(keyword: str, default: float, count: int = 1) -> Any:
            words = entry.get(keyword, "").partition("#")[0].split()[:count] or [str(default)]
            return np.maximum(checks.vector(keyword, words * count if len(words) == 1 else words, count), 0)

        def share(keyword: str, default: float) -> float:
            return min(float(numbers(keyword, default)[0]), 1.0)

        def mapped(*keywords: str) -> _Map | None:
            # Exporters write an empty slot as its keyword alone, or with "." for a name.
            used = (keyword for keyword in keywords if entry.get(keyword, "") not in ("", "."))
            return next((self._map(folder, entry[keyword]) for keyword in used), None)

        paint, mask, bumps = mapped("map_kd"), mapped("map_d"), mapped("norm", "map_bump", "bump")
        rough, metal = mapped("map_pr"), mapped("map_pm")
        image, normals, glow_image = (one.texture if one else None for one in (paint, bumps, mapped("map_ke")))
        if normals and np.array_equal(normals.pixels[..., 0], normals.pixels[..., 2]):
            normals = None  # The same keywords name grey maps of height.
        # An image takes the place of the colour, which some exporters then set to black.
        color = np.ones(3) if image else np.minimum(numbers("kd", 0.8, 3), 1)
        glow = np.ones(3) if glow_image else numbers("ke", 0, 3)
        strength = max(float(glow.max()), 1.0)
        opacity = share("d", 1 - share("tr", 0))
        if mask:
            image, opacity = self._masked(image, mask), opacity or 1  # As with colours, 0 leaves it to the image.
        depth = checks.vector("-bm", bumps.options.get("bm", [1])[:1], 1)[0] if bumps else 1
        return Material(
            (*color, opacity),
            alpha_mode="blend" if mask and image and not image.has_sharp_alpha else "auto",
            metallic=1 if metal else share("pm", 0),
            roughness=1 if rough else share("pr", 1 - math.sqrt(min(numbers("ns", 160)[0] / 1000, 1))),
            emission=glow / strength,
            emission_strength=strength,
            double_sided=True,
            texture=image,
            metallic_roughness_texture=self._metallic_roughness(rough, metal),
            normal_texture=normals,
            normal_scale=depth or 1,
            emission_texture=glow_image,
        )

    def _masked(self, image: Texture | None, mask: _Map) -> Texture:
        """The image, or else white, with the mask as its alpha. One that is its own mask gives its alpha."""
        is_own = image is not None and image.pixels is mask.texture.pixels
        channel = mask.channel(3 if is_own or mask.texture.has_alpha else 0)
        if image and is_own and channel == 3:
            return image
        layers = [image or replace(mask.texture, pixels=WHITE), mask.texture]
        return baked(self._source, layers, lambda color, alpha: np.dstack([color[..., :3], alpha[..., channel]]))

    def _metallic_roughness(self, rough: _Map | None, metal: _Map | None) -> Texture | None:
        if (either := rough or metal) is None:
            return None
        green, blue = (one or _Map(replace(either.texture, pixels=WHITE), {}) for one in (rough, metal))

        def combine(roughness: Pixels, metalness: Pixels) -> Pixels:
            full = np.full(roughness.shape[:2], 255, np.uint8)
            return np.dstack([full, roughness[..., green.channel()], metalness[..., blue.channel()], full])

        return baked(self._source, [green.texture, blue.texture], combine)

    def _map(self, folder: PurePosixPath, statement: str) -> _Map | None:
        options = {}
        while option := _OPTION.match(statement):
            options[option[1]], statement = option[2].split(), statement[option.end() :]
        name = str(folder / statement.strip('"').replace("\\", "/"))
        if name not in self._images:
            self._images[name] = image_beside(self._source, name)
        if (pixels := self._images[name]) is None:
            return None
        across, down = checks.vector("-s", [*options.get("s", ()), 1, 1][:2], 2)
        left, bottom = checks.vector("-o", [*options.get("o", ()), 0, 0][:2], 2)
        wrap: Any = "clamp" if options.get("clamp") == ["on"] else "repeat"
        # OBJ's v runs up the image, and ours down it.
        texture = Texture(pixels, wrap_u=wrap, wrap_v=wrap, offset=(left, 1 - down - bottom), scale=(across, down))
        return _Map(texture, options)
