"""Entities that the courtyard and the keep both have."""

from engine import App, LightSource, Material, Mesh, Model, Particles, ShadowCaster, Transform
from game_sample.art import materials, props
from game_sample.art.shapes import Triple
from game_sample.quality import Sways

FIRELIGHT = "#ffab5e"


def spawn_solid(app: App, mesh: Mesh, material: Material, transform: Transform | None = None) -> int:
    """A model that casts."""
    return app.spawn(transform or Transform(), Model(mesh, material), ShadowCaster())


def spawn_tree(app: App, transform: Transform, color: str, cards: int, *, solid: bool = False) -> int:
    """A `solid` one casts a shadow to hide in; any other, a dappled one."""
    tree = spawn_solid(app, props.trunk(), materials.PAINT, transform)
    # Lanterns are carried below the leaves, so they can do without a map for them.
    leaves = Model(props.crown(color, cards), materials.foliage())
    app.spawn(Transform(parent=tree), leaves, ShadowCaster(cutouts="skip"), Sways(materials.BREEZE))
    if solid:
        spawn_solid(app, props.thicket(color), materials.PAINT, Transform(parent=tree))
    return tree


def spawn_banner(app: App, transform: Transform) -> None:
    app.add(spawn_solid(app, props.banner(), materials.cloth(), transform), Sways(materials.RIPPLE))


def spawn_lantern(app: App, transform: Transform, light: LightSource) -> int:
    """The entity has the light and the glowing glass. Neither that nor the cage casts, as the light is inside them."""
    lantern = app.spawn(transform, light, Model(props.lantern_glass(), materials.flame()))
    app.spawn(Transform(parent=lantern), Model(props.lantern_cage(), materials.IRON))
    return lantern


def spawn_fireflies(app: App, middle: Triple, area: Triple, rate: float) -> int:
    swarm = Particles(rate=rate, burst=round(2 * rate), life=4, speed=0.25, spread=180, area=area, size=0.07)
    swarm.color, swarm.glow, swarm.additive = "#ffe27a", 3, True
    return app.spawn(Transform(middle), swarm)
