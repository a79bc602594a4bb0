"""Thaw: walk a snowman to the ice without leaving the shade. Turn the sun, and push crates to cast new shadows."""

from engine import (
    App,
    Button,
    Camera,
    LightSource,
    Material,
    Menu,
    Mesh,
    Model,
    Particles,
    ShadowCaster,
    ShadowVolumes,
    Sky,
    Sound,
    Text,
    Transform,
)

Cell = tuple[int, int]
LEVELS = [  # @ is the snowman, * the ice, # a tower and o a crate.
    ("Keep to the shade. Q and E turn the sun.", [".....", ".##.@", "#....", ".....", ".*..."]),
    ("Crates can be pushed. They shade two tiles.", [".#...#", "..o.@.", "......", "...#.*", "......"]),
    ("Take your shade with you.", ["..o@..", "......", ".o...#", "..##*.", "#.....", "......"]),
]
STEPS = {"move_left": (-1, 0), "move_right": (1, 0), "move_forward": (0, -1), "move_back": (0, 1)}
TURNS = {"sun_left": -90, "sun_right": 90}
ACTIONS = [*STEPS, *TURNS, "undo", "restart"]
SUN_PITCH = -23  # Low enough for a crate to shade two tiles, and a tower three.
MOVE_SECONDS = 0.18
SNOW = Material("white", emission="#8fa6c4")
ICE = Material("cyan", emission="deepskyblue", emission_strength=2)
TILES = Material("#f0d29a"), Material("#e3bd80")

app = App("Thaw")
app.graphics.sky = Sky(zenith="#7f9fe8", horizon="#8a80b8", ground="#2b2d52", ambient=0.7)
app.graphics.bloom = 0.3
app.input.bind(sun_left=("q", "pad_lb"), sun_right=("e", "pad_rb"), undo=("z", "pad_b"), restart=("r", "pad_y"))


def prop(at: tuple[float, float, float], mesh: Mesh, material: Material, parent: int | None = None) -> int:
    return app.spawn(Transform(at, parent=parent), Model(mesh, material), ShadowCaster())


class Puzzle:
    """One level. Its history holds where the snowman, the crates and the sun have been, the present last."""

    def __init__(self, number: int) -> None:
        hint, rows = LEVELS[number]
        marks = {(x, z): mark for z, row in enumerate(rows) for x, mark in enumerate(row)}
        start, self.goal = (next(cell for cell in marks if marks[cell] == mark) for mark in "@*")
        crates = [cell for cell in marks if marks[cell] == "o"]
        self.number, self.history = number, [(start, crates, -90)]
        self.is_moving, self.wish = False, ""
        self.floor = {cell for cell in marks if marks[cell] != "#"}
        for (x, z), mark in marks.items():
            app.spawn(Transform((x, -0.25, z)), Model(Mesh.box((0.97, 0.5, 0.97)), TILES[(x + z) % 2]))
            if mark == "#":
                tower = prop((x, 0.55, z), Mesh.box((0.74, 1.1, 0.74)), Material("#e8e0d4"))
                prop((0, 0.64, 0), Mesh.box((0.86, 0.18, 0.86)), Material("#c4553d"), tower)
        self.crates = [prop((x, 0.43, z), Mesh.box((0.78, 0.86, 0.78)), Material("#a9692f")) for x, z in crates]
        self.snowman = prop((start[0], 0.22, start[1]), Mesh.sphere(0.25), SNOW)
        prop((0, 0.33, 0), Mesh.sphere(0.17), SNOW, self.snowman)
        prop((0, 0.54, 0), Mesh.cylinder(0.11, 0.16), Material("#223"), self.snowman)
        prop((0, 0.21, 0), Mesh.torus(0.14, 0.05), Material("red", emission="darkred"), self.snowman)
        frost = Particles(rate=10, color="cyan", size=0.08, area=(0.5, 0, 0.5), glow=3)
        app.spawn(Transform((self.goal[0], 0, self.goal[1])), Model(Mesh.cylinder(0.38, 0.06, 6), ICE), frost)

        sunlight = LightSource.sun(color="#ffe9c4", intensity=6, shadows=ShadowVolumes())
        self.sun = app.spawn(Transform(rotation=(SUN_PITCH, -90, 0)), sunlight)
        middle = (len(rows[0]) - 1) / 2, (len(rows) - 1) / 2
        eye = Transform((middle[0] + 8, 16, middle[1] + 12)).looking_at((middle[0], 0, middle[1]))
        app.spawn(eye, Camera.orthographic(len(rows) + 1.8))
        app.spawn(Text(f"{number + 1} / {len(LEVELS)}   {hint}", anchor="top", offset=(0, 16), bold=True))
        app.spawn(Text("WASD walks    Q E turn the sun    Z undoes    R restarts", anchor="bottom", offset=(0, -14)))
        app.on_update(self.listen)

    def listen(self, dt: float) -> None:
        # A key that is pressed during a move waits its turn.
        self.wish = next((action for action in ACTIONS if app.input.pressed(action)), self.wish)
        if self.is_moving:
            return
        wish, self.wish = self.wish, ""
        (x, z), crates, sun_yaw = self.history[-1]
        if wish == "restart":
            app.switch_scene(Puzzle, self.number)
        elif wish == "undo" and len(self.history) > 1:
            self.undo()
        elif turn := TURNS.get(wish):
            self.attempt((x, z), crates, sun_yaw + turn)
        elif step := STEPS.get(wish):
            ahead, beyond = (x + step[0], z + step[1]), (x + 2 * step[0], z + 2 * step[1])
            free = self.floor - set(crates)
            if ahead in free or (ahead in crates and beyond in free - {self.goal}):
                self.attempt(ahead, [beyond if crate == ahead else crate for crate in crates], sun_yaw)

    def attempt(self, place: Cell, crates: list[Cell], sun_yaw: int) -> None:
        self.history.append((place, crates, sun_yaw))
        app.audio.play(Sound.tone(330, 0.06), volume=0.3)
        self.move_pieces()

    def undo(self) -> None:
        self.history.pop()
        self.move_pieces()

    def move_pieces(self) -> None:
        place, crates, sun_yaw = self.history[-1]
        self.is_moving = True
        for entity, (x, z) in zip([self.snowman, *self.crates], [place, *crates], strict=True):
            app.tween(app.get(entity, Transform), MOVE_SECONDS, x=x, z=z)
        app.tween(app.get(self.sun, Transform), MOVE_SECONDS, rotation=(SUN_PITCH, sun_yaw, 0), then=self.judge)

    def judge(self) -> None:
        x, z = self.history[-1][0]
        if app.lighting.at((x, 0.02, z), self.sun, falloff=False, ignore=self.snowman) > 0.5:
            app.spawn(Transform((x, 0.5, z)), Particles.puff(30, color="white", drag=2))
            app.audio.play(Sound.tone(700, 0.3, end_pitch=120))
            app.after(0.3, self.undo)
        elif (x, z) == self.goal:
            app.audio.play(Sound.tone(520, 0.5, end_pitch=1040))
            following = (self.number + 1) % len(LEVELS)
            onward = Button("Next" if following else "Play again", lambda: app.switch_scene(Puzzle, following))
            title = f"Safe in {len(self.history) - 1} moves" if following else "Winter at last!"
            app.spawn(Menu([onward, Button("Quit", app.quit)], title=title))
        else:
            self.is_moving = False


app.switch_scene(Puzzle, 0)
if __name__ == "__main__":
    app.run()
