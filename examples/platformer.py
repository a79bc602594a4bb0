"""Sky Hop: gather the rings on a chain of floating islands, then reach the flag."""

import math
from dataclasses import dataclass

import numpy as np

from engine import (
    App,
    Body,
    Button,
    Camera,
    Character,
    Collider,
    Entered,
    FollowCamera,
    LightSource,
    Material,
    Menu,
    Mesh,
    Model,
    Particles,
    ShadowCaster,
    Sky,
    Sound,
    Text,
    Transform,
)

Point = tuple[float, float, float]
ISLANDS: list[tuple[float, float, float, float]] = [  # The middle of its top, and its radius.
    (0, 0, 0, 3),
    (0, 0.6, -6.5, 1.8),
    (4, 1.4, -10.5, 1.6),
    (4, 1.4, -23, 3.2),
    (-2, 1.4, -27, 1.5),
    (-2, 6, -33, 2.6),
]
RINGS = [(0, 1.5, -6.5), (4, 2.3, -10.5), (4, 2.3, -16), (6, 2.3, -23), (-2, 6, -27)]
GRASS, ROCK, WOOD = Material("#6fb548"), Material("#8a6a58"), Material("#c98f4e")
GOLD = Material("gold", emission="orange", emission_strength=1.5)


@dataclass
class Ring:
    degrees_a_second: float = 160


app = App("Sky Hop")
app.graphics.sky = Sky(zenith="#3f7fd6", horizon="#ffe0c2", ground="#4f9be8", ambient=0.6)
app.graphics.bloom = 0.3
app.spawn(Transform().looking_at((-1, -4, -1.5)), LightSource.sun(color="#fff0d8"))


def prop(at: Point, mesh: Mesh, material: Material, *more: object, parent: int | None = None) -> int:
    return app.spawn(Transform(at, parent=parent), Model(mesh, material), ShadowCaster(), *more)


def build_scenery() -> None:
    for x, y, z, radius in ISLANDS:
        prop((x, y - 0.25, z), Mesh.cylinder(radius, 0.5), GRASS, Collider.hull())
        root = prop((x, y - 0.5 - radius * 0.6, z), Mesh.cone(radius * 0.95, radius * 1.2, 7), ROCK)
        app.get(root, Transform).rotate_x(180)
    for x, y, z in [(-2.1, 0, -1), (2.2, 0, 0.4), (-3.7, 6, -34)]:
        prop((x, y + 0.5, z), Mesh.cylinder(0.15, 1), ROCK, Collider())
        for tier in range(3):
            prop((x, y + 1.3 + 0.5 * tier, z), Mesh.cone(0.9 - 0.2 * tier, 1.1, 8), Material("#2f7d4a"))
    random = np.random.default_rng(3)
    clouds = np.repeat(random.uniform((-45, -16, -80), (45, -9, 0), (24, 3)), 5, axis=0)
    puffs = clouds + random.normal(0, (1.8, 0.2, 0.8), clouds.shape)
    app.spawn_many(puffs, Model(Mesh.sphere(1.5, 12), Material("white", emission="#777")), scales=(1.3, 0.6, 1))


def play() -> None:
    build_scenery()
    for place in RINGS:
        ring = prop(place, Mesh.torus(0.35, 0.09, 24), GOLD, Collider.sphere(0.6, trigger=True), Ring())
        app.get(ring, Transform).rotate_x(90)
    ferry = prop((4, 1.2, -13.7), Mesh.box((2.4, 0.4, 2.4)), WOOD, Body("kinematic"))
    sweeper = prop((4, 1.8, -23), Mesh.box((6, 0.3, 0.3)), Material("crimson"), Body("kinematic"))
    spring = prop((-2, 1.5, -27), Mesh.cylinder(0.8, 0.2), Material("hotpink"), Collider(trigger=True))
    flag = prop((-2, 7.5, -33), Mesh.cylinder(0.06, 3), WOOD, Collider.sphere(1.2, trigger=True))
    prop((0.6, 1, 0), Mesh.box((1.2, 0.8, 0.04)), Material("crimson"), parent=flag)

    player = app.spawn(Transform((0, 0, 1)), hero := Character(height=1.1))
    figure = prop((0, 0.55, 0), Mesh.capsule(0.35, 1.1), Material("tomato"), parent=player)
    prop((0, 0.2, -0.24), Mesh.box((0.46, 0.16, 0.24)), Material("#223"), parent=figure)
    feet = app.get(player, Transform)
    checkpoint = feet.position.copy()
    app.spawn(Camera(), view := FollowCamera(player, distance=9, pitch=-22))
    app.spawn(score := Text(anchor="top_left", offset=(24, 18), size=30, bold=True))
    app.spawn(Text("WASD runs, Space jumps. Bring every ring to the flag.", anchor="bottom", offset=(0, -20)))
    started = app.time.now

    @app.on_fixed_update
    def move_platforms(dt: float) -> None:
        app.get(ferry, Transform).z = -16.1 + 2.4 * math.cos(app.time.now - started)
        app.get(sweeper, Transform).rotate_y(50 * dt)

    @app.on_update
    def run_and_jump(dt: float) -> None:
        hero.walk = view.heading(app.input.move) * 5.5
        if np.any(hero.walk):
            app.get(figure, Transform).look_at(np.add(hero.walk, (0, 0.55, 0)))
        if app.input.pressed("jump") and hero.jump(8, grace=0.12):
            app.audio.play(Sound.tone(260, 0.15, end_pitch=520), volume=0.4)
        for x, y, z, radius in ISLANDS:
            if hero.grounded and math.dist(feet.position, (x, y, z)) < radius:
                checkpoint[:] = x, y + 0.1, z + radius - 0.5
        if feet.y < -8:
            feet.position, hero.velocity = checkpoint, (0, 0, 0)
            app.audio.play(Sound.tone(400, 0.4, end_pitch=90))

    @app.on_update
    def spin_and_count_rings(dt: float) -> None:
        for _, ring, transform in app.each(Ring, Transform):
            transform.rotate_y(ring.degrees_a_second * dt)
        score.text = f"Rings {len(RINGS) - app.count(Ring)} / {len(RINGS)}    {app.time.now - started:.1f} s"

    @app.on(Entered)
    def touch(event: Entered) -> None:
        if event.entity != player:
            return
        if event.trigger == spring:
            hero.velocity = (0, 16, 0)
            app.audio.play(Sound.tone(150, 0.35, end_pitch=900))
        elif app.has(event.trigger, Ring):
            app.spawn(Transform(app.get(event.trigger, Transform).position), Particles.puff(color="gold", glow=3))
            app.audio.play(Sound.tone(990, 0.2, end_pitch=1480))
            app.destroy(event.trigger)
        elif event.trigger == flag and not app.count(Ring):
            app.time.paused = True
            buttons = [Button("Play again", lambda: app.switch_scene(play)), Button("Quit", app.quit)]
            app.spawn(Menu(buttons, title=f"You made it in {app.time.now - started:.1f} s"))


app.physics.gravity = (0, -20, 0)
app.switch_scene(play)
if __name__ == "__main__":
    app.run()
