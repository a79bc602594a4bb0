"""Far lamps give way first, and sizes do not flicker."""

import numpy as np
import pytest

from engine.shadows.maps.lamp_budget import LARGEST, LampBudget

BUDGET = 4096 * 6144


def levels(budget, distances, ideal=LARGEST - 0.5):
    count = len(distances)
    return budget.levels(list(range(count)), np.full(count, ideal), np.array(distances), np.full(count, 6), BUDGET)


@pytest.mark.parametrize("dice", range(20), indirect=True)
def test_they_fit_and_no_lamp_has_more_than_a_nearer_one(dice):
    distances = np.sort(dice.uniform(1, 99, dice.integers(1, 200)))
    found = levels(LampBudget(), distances)
    assert found[0] == LARGEST and (np.diff(found) <= 0).all()
    assert (6 * 4.0**found).sum() <= BUDGET


def test_lamps_that_vie_for_a_place_do_not_swap_each_frame():
    budget = LampBudget()
    found = {tuple(levels(budget, [5 + sway, 5 - sway, *range(9, 99)])) for sway in (0.1, -0.1, 0.1, -0.1)}
    assert len(found) == 1


def test_a_size_holds_while_the_camera_hovers_at_its_step():
    budget = LampBudget()
    assert [levels(budget, [5], ideal)[0] for ideal in (7.9, 8.1, 7.9, 8.1, 8.6, 7.9, 7.5)] == [8, 8, 8, 8, 9, 9, 8]
