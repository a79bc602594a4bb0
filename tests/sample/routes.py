"""Ways through each level, and a player who follows them with the keys alone."""

from dataclasses import dataclass

KEYS = (("a", "d"), ("w", "s"))
"""For x and for z: towards less, and towards more."""


@dataclass(frozen=True)
class Wait:
    """Until the level's clock shows this."""

    seconds: float


@dataclass(frozen=True)
class Go:
    """East or west first, and then north or south."""

    x: float
    z: float


@dataclass(frozen=True)
class Tap:
    key: str


WINNING = {
    "orchard": [
        Wait(3.2), Go(16, 16), Go(16, 9), Wait(13.2), Go(21, 9), Go(21, 12), Wait(16.6), Wait(19.6), Go(21, 9),
        Go(14, 9), Go(14, 7), Go(18, 7), Go(18, 6), Wait(25.9), Go(21, 6), Wait(28.0), Go(12, 6), Go(12, 9),
        Wait(32.3), Go(12, 6), Go(7, 6), Go(7, 1), Go(3, 1), Wait(40.8), Go(3, 3), Wait(42.7), Go(3, 1), Wait(48.7),
        Go(7, 1), Go(7, 6), Go(14, 6), Wait(55.7), Go(20, 6), Go(20, 1), Go(20, -1),
    ],
    "storehouse": [
        Wait(1.0), Go(21, 18), Go(21, 14), Tap("e"), Go(21, 13), Go(25, 14), Wait(13.0), Go(25, 18), Go(4, 18),
        Go(4, 12), Go(1, 12), Wait(24.7), Go(1, 5), Go(5, 4), Tap("e"), Go(3, 4), Wait(29.6), Go(3, 3), Go(10, 8),
        Go(20, 8), Go(18, 2), Go(19, 2), Wait(42.1), Go(18, 7), Go(4, -1),
    ],
    "chapel": [
        Go(2, 19), Wait(4.2), Go(14, 19), Wait(8.7), Go(8, 19), Wait(18.2), Go(8, 14), Go(20, 7), Go(26, 3),
        Go(25, 2), Wait(28.9), Go(25, 5), Go(26, 7), Go(2, 3), Go(3, 2), Wait(39.3), Go(3, 4), Go(1, 4), Wait(42.3),
        Go(2, 7), Go(14, -1),
    ],
}  # fmt: skip


def keys_held(heist, route):
    """Yields, frame after frame, the keys to hold."""
    position = heist.thief.transform.position
    for step in route:
        match step:
            case Wait(seconds):
                while heist.seconds < seconds:
                    yield set()
            case Tap(key):
                yield {key}
            case Go(x, z):
                for axis, goal in enumerate((x, z)):
                    onward = goal > position[2 * axis]
                    if abs(goal - position[2 * axis]) > 0.25:
                        while (goal - position[2 * axis]) * (1 if onward else -1) > 0.05:
                            yield {KEYS[axis][int(onward)]}


def play(app, heist, route, dt=1 / 60, limit=150):
    """Step the app along a route, yielding after each step, until the level or the route ends."""
    held = set()
    for keys in keys_held(heist, route):
        for key in held - keys:
            app.input.release(key)
        for key in keys - held:
            app.input.press(key)
        held = keys
        app.step(dt)
        yield
        if heist.outcome or heist.seconds > limit:
            break
    app.input.release()
