import numpy as np
import pytest

import engine
from engine import UsageError

MISTAKES = {
    "app.input.pressed('jmup')": "did you mean 'jump'",
    "app.input.bind(fire='spcae')": "did you mean 'space'",
    "app.input.held('W')": "did you mean 'w'",
    "app.paused = True": "did you mean app.time.paused",
    "app.fulscreen = True": "did you mean 'fullscreen'",
    "app.count('Coin')": "must be a type",
    "app.load('level.glb', progress=lambda share: None)": r"\(share, doing\)",
    "Character().jump(grace=-1)": "grace must be",
    "app.time.pause = True": "did you mean 'paused'",
    "app.spawn(Mesh.box())": r"write Model\(mesh\)",
    "app.spawn((1, 2, 3))": r"write Transform\(position\)",
    "app.spawn(alive, Body())": r"^an int is not a component: .*app\.load.*app\.add\(entity",
    "app.spawn('Fox.glb')": r"app\.load",
    "Model('Fox.glb')": r"app\.load\(path\)",
    "Model(alive)": r"app\.add",
    "app.lighting.at((0, 0, 0), LightSource.sun())": "the light must be an entity, .* not a LightSource$",
    "app.get(LightSource.sun(), Transform)": "an entity is wanted, .* not a LightSource$",
    "app.destroy(LightSource.sun())": "must be an entity, .* not a LightSource$",
    "FollowCamera(Transform())": "must be an entity",
    "Transform(parent=Transform())": "must be an entity",
    "Transform(list(range(99)))": "not a list of size 99$",
    "Transform().look_at((1, 0, 0), front='z')": "did you mean '.z'",
    "Body().velocity[1] = 5": "assign it whole",
    "Body().spin.y = 5": "assign it whole",
    "Character().walk[0] += 1": "assign it whole",
    "Text().offset[0] = 1": "assign it whole",
    "app.physics.gravity[1] = 0": "assign it whole",
    "app.spawn(b := Body(), Collider.sphere(1)); app.step(); b.velocity[1] = 5": "assign it whole",
    "app.spawn(Camera)": r"write Camera\(\.\.\.\)",
    "app.spawn(Text('a'), Text('b'))": "only one Text",
    "app.get(dead, Transform)": "was destroyed",
    "app.get(alive, Body)": "has no Body: it has Transform",
    "app.lighting.at((0, 0, 0), alive)": "has no LightSource",
    "app.lighting.at((0, 0, 0), ignore=dead)": "was destroyed",
    "app.lighting.at_points((0, 0, 0))": "use lighting.at",
    "app.lighting.at((0, nan, 0))": "3 finite numbers",
    "app.physics.raycast((0, 0, 0), (0, 0, 0))": "cannot be",
    "app.pick()": "no active Camera",
    "app.on_update(lambda: None)": r"is called as <lambda>\(dt\)",
    "app.on(lambda event: None)": "class of event",
    "app.after(1, None)": "leave out the",
    "app.switch_scene(lambda level: None)": "must take just those",
    "app.tween(alive, 1, y=2)": "a component, not an entity",
    "app.tween(Transform(), 1, postion=(0, 0, 0))": "did you mean 'position'",
    "app.tween(Text(), 1, text='a')": "cannot be tweened",
    "app.tween(Transform(), 1, y=1, ease='smoth')": "did you mean 'smooth'",
    "app.transforms([alive]).positions = [(0, nan, 0)]": "NaN",
    "app.transforms([alive]).positions[0, 1] = nan": "NaN",
    "app.spawn_many([(0, 0)])": r"shape \(1, 3\)",
    "app.audio.play('step.wav')": "must be a Sound",
    "Body('dinamic')": "did you mean 'dynamic'",
    "Character().walk = (1, nan, 0)": "Character.walk must be 3 finite numbers",
    "Collider.box((1, 0, 1))": "above 0",
    "Text(42)": "must be a str",
    "Text(anchor='topleft')": "did you mean 'top_left'",
    "Menu(['Play'])": "must be a Button",
    "Sound([1, 2, 3])": "floats or int16",
    "App(size=(0, 4))": "each side of size",
    "App(vsync='no')": "App.vsync must be True or False",
    "app.size = 'big'": "size .* must be 2 finite numbers",
    "app.size = (640, -1)": "each side of size",
    "app.title = None": "App.title must be a str",
    "app.fullscreen = 'no'": "App.fullscreen must be True or False",
    "app.graphics = 'high'": "App.graphics must be a Graphics",
    "app.camera = Camera()": "App.camera must be an entity",
    "app.camera = alive": "has no Camera",
    "app.camera = dead": "was destroyed",
    "app.time = 0": "cannot be replaced",
    "app.after(1, print, owner=Transform())": "owner must be an entity",
    "app.every(1, print, owner=dead)": "destroyed or never spawned",
    "app.tween(Transform(), 1, y=1, owner=999)": "destroyed or never spawned",
    "app.after(1, print, when_paused='no')": "True or False",
    "app.on_update(lambda dt: (yield))": "would never run",
    "app.on_fixed_update(type('System', (), {'__call__': lambda self, dt: (yield)})())": "would never run",
    "async def wait(event): ...\napp.on(Entered)(wait)": "would never run",
    "app.switch_scene(lambda: (yield))": "would never run",
    "app.after(1, (lambda: (yield))())": "would never run",
    "def cutscene(): yield\napp.after(0, lambda: cutscene()); app.step()": "cutscene would never run",
    "app.navigation = None": "cannot be replaced",
    "app.warm_up(lambda share: None)": r"\(share, doing\)",
    "app.close(); app.switch_scene(print)": "has been closed",
    "app.spawn_many([(0, 0, 0), (1, 1)])": "positions must be an array of numbers",
    "app.spawn_many([(0, 0, 0)] * 2, scales=[1, (1, 2, 3)])": "scales must be an array of numbers",
    "Morph('smile')": "Morph.weights must be an array of numbers",
    "Skin(alive, [])": "Skin.joints must be a list of entities",
    "app.audio.play(Sound.tone(), True)": "must be an entity",
    "app.tween(Text(), 1, layer=5)": "only whole numbers",
    "def cutscene(): yield\napp.tween(Transform(), 0, x=1, then=lambda: cutscene()); app.step()": "would never run",
    "Material((1.0, 0.5, 1.5))": "channels from 0 to 1",
    "Material((1.0, nan, 1.0, 1.0))": "4 finite numbers",
    "app.children(dead)": "was destroyed",
    "app.hide(Model(Mesh.box()))": "an entity is wanted",
    "app.tint(alive, 'rde')": "did you mean 'red'",
}


@pytest.mark.parametrize(("line", "message"), MISTAKES.items())
def test_a_mistake_is_reported_at_its_own_line(app, line, message):
    alive, dead = app.spawn(), app.spawn()
    app.destroy(dead)
    with pytest.raises(UsageError, match=message):
        exec(line, {**vars(engine), "app": app, "alive": alive, "dead": dead, "nan": np.nan})


def test_a_game_may_keep_its_own_attributes_on_the_app(app):
    app.score = 3
    assert app.score == 3


def test_no_handler_is_given_an_entity_that_an_earlier_one_destroyed(app):
    class Died(engine.Exited):
        """A game's own event."""

    ground, seen = app.spawn(engine.Transform((0, -1, 0)), engine.Collider.box((9, 1, 9))), []
    bullet = app.spawn(engine.Body(), engine.Collider.sphere(0.2))
    app.on(engine.Collided)(lambda event: app.destroy(bullet))
    app.on(Died)(lambda event: app.destroy(event.entity))
    app.on(object)(seen.append)
    app.run(seconds=1)
    app.emit(Died(ground, ground))
    assert not app.exists(bullet)
    assert seen == [Died(ground, ground)]


def test_a_closed_app_does_not_save_its_empty_world_over_a_level(app, tmp_path):
    app.spawn(engine.Model(engine.Mesh.box()))
    app.save(path := tmp_path / "level.glb")
    saved = path.read_bytes()
    app.close()
    with pytest.raises(UsageError, match="has been closed"):
        app.save(path)
    assert path.read_bytes() == saved


def test_a_function_whose_annotations_cannot_be_read_yet_is_accepted(app, monkeypatch):
    """Python 3.14 evaluates annotations when it is asked for a signature."""
    seen = []
    with monkeypatch.context() as patch:
        patch.setattr("inspect.signature", lambda function: eval("DefinedLater"))
        app.on_update(seen.append)
    app.step(0.5)
    assert seen == [0.5]
