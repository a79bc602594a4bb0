"""Animation, physics, queries, the interface and sound."""

import math

import numpy as np

import engine
from benchmarks import art
from benchmarks.features.staging import CRATE, bobbing, each_frame, lamplit, props, sizes, spread
from engine import Collider, Material, Mesh, Model, ShadowCaster, Transform

# Animation


def _walkers(app, count):
    coat = Material("teal")
    return [art.figure(app, place, coat)[1].play("walk", time=place[0]) for place in spread(count, 0)]


@sizes(10, 300)
def skins(app, count):
    """Skinned walkers"""
    _walkers(app, count)


@sizes(10, 300)
def fades(app, count):
    """The same, each fading to another clip every two seconds"""

    def choose(pair, now):
        pair[1].play("run" if (now / 4 + pair[0] / count) % 1 < 0.5 else "walk", fade=0.25)

    each_frame(app, list(enumerate(_walkers(app, count))), choose)


@sizes(10, 300)
def morphs(app, count):
    """Animated morphs"""
    ball = Mesh.sphere(0.5, 16)
    mesh = Mesh(**ball.arrays(), morph_positions=[ball.positions * axis for axis in np.eye(3)])
    clip = engine.Clip("throb", [engine.Track(None, "weights", [0, 1, 2], np.eye(3))])
    for entity in props(app, count, mesh=mesh):
        app.add(entity, engine.Morph(np.zeros(3)), engine.Animator([clip]).play("throb"))


@sizes(100, 5000)
def tweens(app, count):
    """Transforms in tweens of a few seconds, one after another"""

    def hop(transform, seconds):
        goals = {"y": 2 - transform.y, "rotation": (0, transform.yaw + 90, 0)}
        app.tween(transform, seconds, then=lambda: hop(transform, 3), **goals)

    for index, entity in enumerate(props(app, count)):
        hop(app.get(entity, Transform), 3 * index / count)


@sizes(30, 1000)
def colour_tweens(app, count):
    """Colours in tweens"""
    for place in spread(count):
        app.spawn(Transform(place), Model(CRATE, material := Material("red")))
        app.tween(material, 60, color="blue")


@sizes(100, 5000)
def timers(app, count):
    """Timers that each emit an event every second or two"""
    app.on(float)(lambda event: None)
    for index in range(count):
        app.every(1 + index / count, lambda: app.emit(1.0))


@sizes(10, 300)
def emitters(app, count):
    """Emitters of 50 particles a second"""
    app.spawn_many(spread(count), engine.Particles(rate=50, life=0.5))


# Physics and queries


@sizes(50, 1500)
def bodies(app, count):
    """Bouncing bodies"""
    ball = Model(Mesh.sphere(0.25, 12)), ShadowCaster(), Collider.sphere(bounce=1), engine.Body()
    app.spawn_many(spread(count, 2), *ball)


@sizes(5, 100)
def characters(app, count):
    """Characters that walk among 500 colliders and 100 triggers"""
    props(app, 500, Collider())
    app.spawn_many(spread(100, 1), Collider.sphere(1, trigger=True))
    people = [app.spawn(Transform(place), engine.Character()) for place in spread(count, 0.6)]
    each_frame(app, people, lambda one, now: setattr(one, "walk", (math.sin(now), 0, 2)), engine.Character)


@sizes(5, 50)
def agents(app, count):
    """Skinned agents with blends and bars, who chase a player round 40 walls"""
    app.spawn_many(spread(40, 1), Model(Mesh.box((3, 2, 0.5))), ShadowCaster(), Collider())
    player, coat = app.spawn(place := Transform((15, 0, 0))), Material("teal")
    app.on_update(
        lambda dt: setattr(place, "position", (15 * math.cos(app.time.now / 3), 0, 15 * math.sin(app.time.now / 3)))
    )
    chasers = []
    for start in spread(count, 0):
        transform, animator = art.figure(app, start, coat)
        animator.add_blend("move", {"walk": 1, "run": 3})
        agent, bar = engine.Agent(player), engine.Bar(anchor="world", size=(40, 5))
        chasers.append((agent, animator.play("move"), bar))
        entity = next(entity for entity, one in app.world.all(Transform).items() if one is transform)
        app.add(entity, agent, bar)

    def show(chaser, now):
        agent, animator, bar = chaser
        animator.blend, bar.value = math.hypot(*agent.velocity), now % 1

    each_frame(app, chasers, show)


@sizes(100, 10_000)
def follow_camera(app, count):
    """Colliders round a player who is steered by input and followed by the camera"""
    props(app, count, Collider())
    player = app.spawn(Transform((0, 0.6, 0)), character := engine.Character())
    app.camera = app.spawn(engine.Camera(), view := engine.FollowCamera(player))
    app.input.press("move_forward")
    app.on_update(lambda dt: setattr(character, "walk", view.heading(app.input.move)))


@sizes(10, 300)
def raycasts(app, count):
    """Calls of `raycast` and of `within`, among 2,000 colliders"""
    props(app, 2000, Collider())
    each_frame(app, spread(count, 3).tolist(), lambda place, now: app.physics.raycast(place, (0.3, -1, 0)))
    each_frame(app, spread(count, 1).tolist(), lambda place, now: app.physics.within(place, 1))


@sizes(3, 100)
def picks(app, count):
    """Calls of `project` and of `pick`, among 2,000 colliders"""
    props(app, 2000, Collider())
    each_frame(app, spread(count).tolist(), lambda place, now: app.pick(app.project(place)))


@sizes(30, 3000)
def light_points(app, count):
    """Points given to `lighting.at_points`, under 4 lamps"""
    lamplit(app, 4, "map")
    each_frame(app, [spread(count, 0.1)], lambda points, now: app.lighting.at_points(points))


@sizes(5, 200)
def sight_lines(app, count):
    """Calls of `lighting.between`"""
    bobbing(app, props(app, 300)[::10])
    each_frame(app, spread(count, 0.4).tolist(), lambda place, now: app.lighting.between(place, (0, 2, 0)))


# The interface and sound


@sizes(5, 200)
def texts(app, count):
    """Texts that change"""
    labels = app.spawn_many(spread(count), engine.Text("", anchor="world", size=16))
    each_frame(app, labels, lambda one, now: setattr(one, "text", f"{now:.2f} s"), engine.Text)


@sizes(10, 500)
def bars(app, count):
    """Bars that change, over props"""
    meters = props(app, count, engine.Bar(anchor="world", size=(40, 5)))
    each_frame(app, meters, lambda one, now: setattr(one, "value", now % 1), engine.Bar)


@sizes(5, 200)
def widgets(app, count):
    """Panels, each with an image and a button"""
    icon = art.foliage(np.random.default_rng(0), 32).texture
    for offset in (16 * spread(count)[:, ::2]).tolist():
        app.spawn(engine.Panel(size=(90, 50), offset=offset))
        app.spawn(engine.Image(icon, offset=offset))
        app.spawn(engine.Button("Buy", lambda: None, offset=offset))


@sizes(3, 12)
def menu(app, count):
    """Buttons of a menu that is stepped through"""
    app.spawn(engine.Menu([engine.Button(f"Slot {index}", lambda: None) for index in range(count)], title="Load"))
    app.every(0.1, lambda: app.input.tap("menu_down"))


@sizes(3, 30)
def voices(app, count):
    """Sounds that follow props"""
    for entity in props(app, count):
        app.audio.play(engine.Sound.tone(), at=entity, loop=True, reach=100)
