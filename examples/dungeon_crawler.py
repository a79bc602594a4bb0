"""The Crypt: tread on the plate to raise the gate, fight the skeletons, and take the gold from the vault."""

# ruff: noqa: F403, F405

import math
from dataclasses import dataclass
from functools import partial

import numpy as np

from engine import *

Point = tuple[float, float, float]
PLAN = [  # Wall, pillar, fire, skeleton, gate, door, plate, table, chest and hero. A cell is 2 units wide.
    "#########",
    "###.C.###",
    "###...###",
    "####D####",
    "#.......#",
    "#.o.S.o.#",
    "#S..F..S#",
    "#.o...o.#",
    "#.......#",
    "####G####",
    "##..P..##",
    "##T....##",
    "##..H..##",
    "##.....##",
    "##.....##",
    "#########",
]
TORCHES = [((5.6, 2.4, 19.1), 180), ((12.9, 2.4, 23), 90), ((3.1, 2.4, 25), -90), ((8, 2.4, 1.1), 180)]  # And yaws.
ACTIONS = {"Attack": "attack"} | {way.title(): f"move_{way}" for way in ("forward", "back", "left", "right")}
UP, random = np.array([0, 1, 0]), np.random.default_rng(7)


def masonry(color: str, rows: int, columns: int, scale: tuple[int, int]) -> Material:
    """Courses of rough blocks, with a normal map from their heights."""
    v, u = np.mgrid[0:rows:128j, 0:columns:128j] * 0.999
    u = (u + v // 1 % 2 / 2) % columns
    edge = np.minimum((0.5 - abs(u % 1 - 0.5)) / columns, (0.5 - abs(v % 1 - 0.5)) / rows)
    height = np.minimum(edge * 45, 1) + np.kron(random.random((32, 32)), np.ones((4, 4))) * 0.08
    shade = (0.35 + 0.6 * height) * random.uniform(0.7, 1, (rows, columns))[v.astype(int), u.astype(int)]
    down, right = np.gradient(height)
    grey, bumps = np.dstack([shade * 240] * 3), np.dstack([128 - 200 * right, 128 + 200 * down, 255 + 0 * down])
    texture, normals = (Texture(pixels.clip(0, 255).astype(np.uint8), scale=scale) for pixels in (grey, bumps))
    return Material(color, texture=texture, normal_texture=normals, roughness=0.75)


def noise(seconds: float, smooth: int) -> Sound:
    """A hiss that dies away. The smoother it is, the deeper."""
    hiss = np.convolve(random.uniform(-0.5, 0.5, int(seconds * 44100)), np.ones(smooth) / smooth**0.5, "same")
    return Sound(np.clip(hiss * np.linspace(1, 0, len(hiss)) ** 2, -1, 1))


def stride(name: str, seconds: float, degrees: float) -> Clip:
    limbs = {"left leg": degrees, "right leg": -degrees, "left arm": -degrees, "right arm": degrees / 2}
    keys = {limb: [(turn, 0, 0), (-turn, 0, 0), (turn, 0, 0)] for limb, turn in limbs.items()}
    return Clip(name, [Track(limb, "rotation", [0, seconds / 2, seconds], keys[limb], "cubic") for limb in keys])


WALL, FLOOR, ROOF = masonry("#b0a898", 4, 2, (1, 2)), masonry("#99948c", 2, 2, (9, 16)), masonry("#777", 4, 2, (9, 16))
WOOD, IRON, BONE = Material("#7a4e2a"), Material("#3c3c44", roughness=0.4), Material("#e6dfc8")
STEEL, GOLD = Material("#b8c2d0", metallic=0.5, roughness=0.35), Material("gold", emission="orange", metallic=0.5)
EMBER, LINTEL = Material("black", emission="#ff3000", emission_strength=4), masonry("#b0a898", 2, 2, (1, 1))
STEP, SWISH, GRIND, CRACK = noise(0.08, 60), noise(0.25, 6), noise(1.5, 200), Sound.tone(190, 0.15, end_pitch=60)
ARM = Track("right arm", "rotation", [0, 0.15, 0.3, 0.5], [(20, 0, 0), (150, 0, 20), (10, 0, -20), (10, 0, 0)], "cubic")
TWIST = Track("chest", "rotation", [0, 0.15, 0.3, 0.5], [(0, 0, 0), (8, -30, 0), (-15, 25, 0), (0, 0, 0)], "cubic")
CLIPS = [stride("idle", 2, 2), stride("walk", 0.9, 25), stride("run", 0.55, 45), Clip("swing", [ARM, TWIST])]


@dataclass
class Fighter:
    health: float
    harm: float
    strikes: tuple[str, ...]  # The layers that its blade meets.


def part(parent: int | None, at: Point, mesh: Mesh, material: Material, *more: object) -> int:
    return app.spawn(Transform(at, parent=parent), Model(mesh, material), ShadowCaster(), *more)


def figure(at: Point, skin: Material, cloth: Material, girth: float, *more: object) -> int:
    """A jointed puppet with a sword, which walks by a blend and swings on a layer."""
    root = app.spawn(Transform(at), animator := Animator(CLIPS), *more)
    chest = app.spawn(Transform((0, 0.85, 0), parent=root), Name("chest"))
    for rib in range(4):
        part(chest, (0, 0.06 + 0.15 * rib, 0), Mesh.cylinder(0.16 + 0.02 * rib, 1.8 * girth, 10), cloth)
    part(chest, (0, 0.3, 0.06), Mesh.cylinder(0.04, 0.7, 6), skin)
    head = part(chest, (0, 0.78, 0), Mesh.sphere(0.18, 12), skin)
    for side, x in (("left", -1), ("right", 1)):
        part(head, (0.07 * x, 0.02, -0.15), Mesh.sphere(0.04, 6), EMBER if skin is BONE else IRON)
        leg = app.spawn(Transform((0.11 * x, 0.85, 0), parent=root), Name(f"{side} leg"))
        part(leg, (0, -0.42, 0), Mesh.capsule(girth, 0.86, 8), skin)
        arm = app.spawn(Transform((0.3 * x, 0.55, 0), parent=chest), Name(f"{side} arm"))
        part(arm, (0, -0.28, 0), Mesh.capsule(girth * 0.8, 0.66, 8), skin)
        part(arm, (0, 0, 0), Mesh.sphere(girth * 1.5, 8), skin)
    part(arm, (0, -0.56, -0.4), Mesh.box((0.025, 0.08, 0.95)), STEEL)
    part(arm, (0, -0.56, -0.1), Mesh.box((0.05, 0.26, 0.04)), IRON)
    animator.add_blend("move", {"idle": 0, "walk": 2, "run": 4.5})
    animator.add_event("swing", 0.27, "strike")
    for name, seconds in (("walk", 0), ("walk", 0.45), ("run", 0), ("run", 0.27)):
        animator.add_event(name, seconds, "step")
    animator.play("move")
    return root


def fire(parent: int, at: Point, size: float) -> None:
    flames = Particles(rate=50, life=0.5, speed=size, size=0.22 * size, end_size=0.03, area=(0.12 * size,) * 3)
    flames.color, flames.end_color, flames.glow, flames.additive = "#ff9a30", "#c02000", 1.5, True
    app.spawn(Transform(at, parent=parent), flames)
    light = LightSource.point(color="#ffb070", intensity=12 * size, range=9 + size)
    lamp = app.spawn(Transform(at + 0.4 * size * UP, parent=parent), light)
    app.every(0.12, lambda: app.tween(light, 0.12, intensity=random.uniform(10, 14) * size), owner=lamp)


def cells(letter: str, y: float = 0) -> list[Point]:
    return [(2 * x, y, 2 * z) for z, row in enumerate(PLAN) for x, cell in enumerate(row) if cell == letter]


def build_crypt() -> None:
    part(None, (8, -0.5, 15), Mesh.box((18, 1, 32)), FLOOR, Collider())
    part(None, (8, 4.5, 15), Mesh.box((18, 1, 32)), ROOF, Collider())
    app.spawn_many(cells("#", 2), Model(Mesh.box((2, 4, 2)), WALL), ShadowCaster(), Collider())
    app.spawn_many(cells("o", 2), Model(Mesh.cylinder(0.5, 4, 10), WALL), ShadowCaster(), Collider.hull())
    app.spawn_many([(8, 3.85, z) for z in range(2, 30, 3)], Model(Mesh.box((16, 0.3, 0.3)), WOOD), ShadowCaster())
    for at, yaw in TORCHES:
        torch = app.spawn(Transform(at, (0, yaw, 0)))
        app.spawn(Transform((0, -0.2, -0.15), (-35, 0, 0), parent=torch), Model(Mesh.cylinder(0.04, 0.6, 6), WOOD))
        fire(torch, (0, 0.1, -0.36), 1)
    bowl = part(None, cells("F", 0.35)[0], Mesh.cylinder(0.55, 0.7, 10), IRON, Collider.hull())
    for coal in random.normal((0, 0.36, 0), (0.17, 0.03, 0.17), (24, 3)):
        part(bowl, coal, Mesh.sphere(0.09, 5), EMBER if random.random() < 0.5 else IRON)
    fire(bowl, (0, 0.45, 0), 2.5)
    table = app.spawn(Transform(cells("T")[0], (0, 20, 0)), Body(mass=25))  # One body of five colliders.
    part(table, (0, 0.8, 0), Mesh.box((1, 0.1, 1.7)), WOOD, Collider(layers="props"))
    for x, z in ((-0.4, -0.7), (-0.4, 0.7), (0.4, -0.7), (0.4, 0.7)):
        part(table, (x, 0.38, z), Mesh.box((0.1, 0.76, 0.1)), WOOD, Collider(layers="props"))
    hinge = HingeJoint(anchor=(-0.9, 0, 0), limits=(-100, 100))
    door = part(None, cells("D", 1.45)[0], Mesh.box((1.8, 2.8, 0.1)), WOOD, Body(mass=15, damping=2), hinge)
    for y in (-0.9, 0.9):
        part(door, (0, y, 0), Mesh.box((1.8, 0.12, 0.14)), IRON)
    app.spawn_many(cells("D", 3.5) + cells("G", 3.5), Model(Mesh.box((2, 1, 2)), LINTEL), ShadowCaster(), Collider())


def swing(entity: int, speed: float) -> None:
    arms = app.get(entity, Animator).layer("chest")
    if not arms.playing:
        arms.play_once("swing", speed=speed, fade=0.05)
        app.audio.play(SWISH, at=entity, pitch=speed, volume=0.4)


def end(title: str) -> None:
    app.time.paused = True
    app.spawn(Menu([Button("Play again", lambda: app.switch_scene(play)), Button("Quit", app.quit)], title=title))


def play() -> None:
    build_crypt()
    gate = app.spawn(Transform(cells("G", 1.5)[0]), Collider.box((2, 3, 0.2)), Body("kinematic"))
    for bar in np.linspace(-0.85, 0.85, 6):
        part(gate, (bar, 0, 0), Mesh.cylinder(0.04, 3, 6), IRON)
        part(gate, (0, bar * 1.4, 0), Mesh.box((2, 0.06, 0.05)), IRON)
    plate = part(None, cells("P")[0], Mesh.box((1.2, 0.1, 1.2)), STEEL, Collider.box(1.2, trigger=True, mask="hero"))
    chest = part(None, cells("C", 0.3)[0], Mesh.box((1.2, 0.6, 0.7)), WOOD, Collider())
    for coin in random.normal((0, 0.33, 0), (0.22, 0.04, 0.12), (30, 3)):
        part(chest, coin, Mesh.cylinder(0.08, 0.03, 8), GOLD)
    hoard = app.spawn(Transform(cells("C")[0]), Collider.sphere(1.4, trigger=True, mask="hero"))

    knight, life = Character(layers="hero"), Fighter(1, 0.34, ("default", "foes", "props"))
    hero = figure(cells("H")[0], STEEL, Material("#27509a"), 0.085, knight, life)
    for at in cells("S"):
        bar = Bar(1, anchor="world", offset=(0, -30), size=(60, 7), color="crimson", occluded=True)
        foe = Fighter(1, 0.1, ("default", "hero"))
        skeleton = figure(at, BONE, BONE, 0.04, Character(layers="foes"), Agent(hero, speed=2.2, dark=4), foe)
        app.spawn(Transform((0, 1.8, 0), parent=skeleton), Name("health"), bar)
    app.spawn(Camera(), view := FollowCamera(hero, distance=4.6, pitch=-16, height=1.5, mask="default"))
    status = [who := Text(bold=True, anchor="left"), health := Bar(color="crimson"), task := Text(size=18)]
    app.spawn(Column(status, anchor="top_left", offset=(20, 20), background="#000000a0", padding=12))
    app.spawn(keys := Text(anchor="bottom", offset=(0, -16), size=18))

    @app.on_update
    def fight(dt: float) -> None:
        knight.walk = view.heading(app.input.move) * 4.5
        feet = app.get(hero, Transform)
        if any(knight.walk):
            feet.look_at(feet.position + knight.walk)
        if app.input.pressed("attack"):
            swing(hero, 1.2)
        for skeleton, agent, transform in app.each(Agent, Transform):
            if agent.arrived:
                transform.look_at((feet.x, transform.y, feet.z))
                swing(skeleton, 0.45)
        for _, character, animator in app.each(Character, Animator):
            animator.blend = math.hypot(character.velocity[0], character.velocity[2])
        who.text, health.value, left = name.value, life.health, app.count(Agent)
        task.text = f"Skeletons left: {left}" if left else "Take the gold"
        keys.text = f"{app.input.label('attack')} strikes, a right drag looks, and Escape opens the options."
        if not left and app.physics.touching(hoard):
            end(f"{name.value} has the gold!")
        elif app.input.pressed("options"):
            show_options(True)

    @app.on(AnimationEvent)
    def step_or_strike(event: AnimationEvent) -> None:
        if event.name == "step":
            app.audio.play(STEP, at=event.entity, volume=0.3, reach=12)
            return
        fighter, pose = app.get(event.entity, Fighter), app.get(event.entity, Transform)
        blade, hand = Collider.sphere(0.4), pose.position + UP
        if hit := app.physics.shapecast(blade, hand, pose.forward, 1.3, mask=fighter.strikes):
            app.audio.play(CRACK, at=hit.point)
            app.spawn(Transform(hit.point), Particles.puff(16, color="gold", glow=4, size=0.05, speed=3, life=0.4))
            if app.has(body := app.physics.body_of(hit.entity), Fighter):
                wound(body, fighter.harm, pose.forward)
            elif app.has(body, Body):
                app.get(body, Body).push(pose.forward * 90)

    def wound(entity: int, harm: float, away: np.ndarray) -> None:
        fighter = app.get(entity, Fighter)
        fighter.health = max(0, fighter.health - harm)
        app.get(entity, Character).knock(away * 6 + 1.5 * UP)
        app.tint(entity, "#ff3020")
        app.after(0.15, lambda: app.tint(entity, "white"), owner=entity)
        if entity == hero:
            if not fighter.health:
                end(f"Here lies {name.value}")
        elif fighter.health:
            app.get(app.find("health", within=entity), Bar).value = fighter.health
        else:
            dust = Particles.puff(60, color="ivory", area=(0.4, 1.6, 0.4), gravity=(0, -3, 0), size=0.1)
            app.spawn(Transform(app.get(entity, Transform).position + UP), dust)
            app.destroy(entity)

    @app.on(Entered)
    def tread(event: Entered) -> None:
        if event.trigger == plate:
            app.remove(plate, Collider)
            app.tint(plate, "gray")
            app.tween(app.get(gate, Transform), 1.5, y=4.3)
            app.audio.play(GRIND, at=gate)


def show_options(shown: bool) -> None:
    app.time.paused = options.visible = shown


def set_quality(quality: str) -> None:
    app.graphics.resolution = app.graphics.shadow_detail = {"Low": 0.5, "Medium": 0.75, "High": 1.0}[quality]


app = App("The Crypt")
app.graphics.sky, app.graphics.bloom = Sky(zenith="#8098d0", horizon="#8098d0", floor=0.2), 0.2
app.theme.accent, app.theme.font = "#ffa640", "serif"
app.input.bind(attack=("space", "pad_x"), options=("escape", "pad_start"))
beat = np.arange(4 * 44100) * 2 * np.pi / 44100
app.audio.music(Sound(0.04 * (np.sin(55 * beat) + np.sin(82.5 * beat) * np.sin(beat / 4))))
settings = [
    name := TextField("Name", "Ada", max_length=16),
    Slider("Volume", 1, partial(setattr, app.audio, "volume")),
    Choice("Quality", ["Low", "Medium", "High"], "High", set_quality),
    Toggle("Full screen", False, partial(setattr, app, "fullscreen")),
    ScrollList([Binding(label, action) for label, action in ACTIONS.items()], height=150),
    Row([Button("Resume", lambda: show_options(False), size=(200, 52)), Button("Quit", app.quit, size=(200, 52))]),
]
options = Menu(settings, title="Options", background="#0c0806f0", layer=1, visible=False)
options.on_back = lambda: show_options(False)
app.spawn(options)
app.switch_scene(play)
if __name__ == "__main__":
    app.run()
