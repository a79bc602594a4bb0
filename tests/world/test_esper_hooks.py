"""The contract with esper: every way that it changes a world is heard of, and its own queries stay right."""

import inspect
import re
from dataclasses import dataclass
from importlib import resources

import esper
import pytest

from engine import App, Body, Camera, LightSource, Mesh, Model, ProxyMesh, ShadowCaster, Text, Transform, UsageError
from engine.world import esper_hooks
from engine.world.world import World

pytestmark = pytest.mark.usefixtures("own_world")


@dataclass
class Health:
    points: int = 1


def assert_mirrored(world):
    assert esper_hooks.entity_table() is world.entities
    for kind in (Transform, Health):
        assert world.all(kind) == dict(esper.get_component(kind))


CHANGES = {
    "create_entity": lambda e: esper.create_entity(Transform(), Health()),
    "add_component": lambda e: esper.add_component(e, Health(2)),
    "remove_component": lambda e: esper.remove_component(e, Health),
    "try_remove_component": lambda e: esper.try_remove_component(e, Transform),
    "delete_entity": lambda e: esper.delete_entity(e, immediate=True),
    "clear_dead_entities": lambda e: (esper.delete_entity(e), esper.clear_dead_entities()),
    "clear_database": lambda e: esper.clear_database(),
    "switch_world": lambda e: (esper.switch_world("default"), esper.switch_world("own"), esper.create_entity(Health())),
}


@pytest.mark.parametrize("change", CHANGES.values(), ids=CHANGES.keys())
def test_each_of_esper_s_changes_is_mirrored(change):
    entity, world = esper.create_entity(Transform(), Health()), World()
    before = [dict(world.all(kind)) for kind in (Transform, Health)]
    change(entity)
    assert [world.all(kind) for kind in (Transform, Health)] != before
    assert_mirrored(world)


def test_esper_has_no_other_function_that_changes_its_entities():
    writes = re.compile(
        r"del _entities|_entities(\[\w+\])+ = |_entities(\[\w+\])?\.(pop|clear|update|setdefault)|\(_entity_count"
    )
    functions = inspect.getmembers(esper, inspect.isfunction)
    writers = {name for name, one in functions if writes.search(inspect.getsource(one).replace("_dead_entities", ""))}
    assert writers == CHANGES.keys()


def test_only_one_file_uses_esper_s_private_names():
    users = [path.name for path in resources.files("engine").rglob("*.py") if "esper._" in path.read_text("utf-8")]
    assert users == ["esper_hooks.py"]


def test_processors_can_be_listed_and_pruned():
    class Tick(esper.Processor):
        def process(self):
            ticks.append(self)

    ticks, first, second = [], Tick(), Tick()
    esper.add_processor(first)
    esper.add_processor(second)
    assert esper_hooks.processors() == [first, second]
    esper_hooks.set_processors([first])
    esper.process()
    assert (ticks, esper.get_processor(Tick)) == ([first], first)


def test_an_app_takes_over_what_was_made_before_it():
    child = esper.create_entity(place := Transform((0, 1, 0)), Model(Mesh.box()), Health())
    place.parent = esper.create_entity(Transform((5, 0, 0)))
    ball = esper.create_entity(Transform((0, 9, 0)), Model(Mesh.sphere()), Body())
    with App(headless=True) as app:
        app.run(frames=10)
        assert app.get(child, Transform).world_position.tolist() == [5, 1, 0]
        assert app.get(ball, Transform).y < 9
        with App(headless=True) as second:
            assert not second.exists(child)
    assert (esper.current_world, list(esper.get_entities())) == ("own", [])


def test_a_world_that_is_refused_is_left_as_it_was():
    first, second = esper.create_entity(shared := Transform()), esper.create_entity(shared)
    with pytest.raises(UsageError, match="already belongs"):
        World()
    esper.delete_entity(second, immediate=True)
    assert list(World().entities) == [first]


def test_numbers_that_are_given_out_again_name_new_entities():
    world = World()
    esper.create_entity(Transform(parent=esper.create_entity(Transform())))
    esper.clear_database()
    esper.create_entity(Transform(parent=esper.create_entity(Transform())), Model(Mesh.box()))
    world.sync()
    assert len(world.drawables.drawn_rows) == 1


@pytest.mark.parametrize(
    "made", [ShadowCaster(), LightSource(), ProxyMesh(Mesh.box()), Camera(), Body(), Text()], ids=repr
)
def test_a_subclass_of_a_component_is_refused_with_the_cure(made):
    world, kind = World(), type(made)
    made.__class__ = type("Mine", (kind,), {})
    with pytest.raises(UsageError, match=f"Mine would be ignored.*pass {kind.__name__} to esper.add_component"):
        esper.create_entity(Transform(), made)
    assert_mirrored(world)


def test_a_subclass_works_under_its_base_s_alias():
    class Flickering(ShadowCaster):
        pass

    world, entity = World(), esper.create_entity(Transform(), Model(Mesh.box()))
    esper.add_component(entity, caster := Flickering(), type_alias=ShadowCaster)
    counts = []
    for caster.enabled in (True, False):
        world.sync()
        counts.append(len(world.drawables.caster_rows))
    assert counts == [1, 0]


def test_a_world_s_arrays_do_not_grow_with_another_s_transforms():
    with App(headless=True) as large, App(headless=True) as small:
        large.spawn_many([(0, 0, 0)] * 5000)
        small.spawn(Model(Mesh.box()))
        small.world.sync()
        assert len(small.world.drawables) == len(small.world.hierarchy) <= 64
