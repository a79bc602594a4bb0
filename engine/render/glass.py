"""The nearest transparent surface, which divides particles and shafts into those behind it and those before it."""

from engine.gpu.objects import Image
from engine.render.frame import Frame
from engine.render.model_draws import draw_depth
from engine.render.records import Batch


def nearest_glass(frame: Frame, batches: list[Batch]) -> Image | None:
    """Draws its depths. Bind the poses first."""
    target = frame.targets.single.glass_depth
    frame.device.draw_to(target)
    frame.device.clear(depth=True)
    for batch in batches:
        draw_depth(frame, batch, holes=False)
    return target.depth
