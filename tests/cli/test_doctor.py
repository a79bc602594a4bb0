"""The doctor notices a driver that draws wrongly."""

import pytest

from engine.cli import doctor, main
from engine.cli.known_answers import CHECKS
from engine.gpu import device, program
from engine.systems.render import transparency


def restart_vertex_numbers(monkeypatch):
    """As Mesa's softpipe does in a draw with no indices."""
    parts_of, wrapped = program._parts_of, ("gl_VertexID", "(gl_VertexID % 4096)")
    monkeypatch.setattr(program, "_parts_of", lambda name: [part.replace(*wrapped) for part in parts_of(name)])


def ignore_the_second_colour(monkeypatch):
    state = transparency._THROUGH_GLASS
    monkeypatch.setattr(transparency, "_THROUGH_GLASS", state._replace(blend=state.blend._replace(destination="ONE")))


def resolve_without_decoding(monkeypatch):
    copy = device.Device.copy
    monkeypatch.setattr(device.Device, "copy", lambda self, *given, srgb=False: copy(self, *given))


@pytest.mark.parametrize(
    ("fault", "check"),
    [(restart_vertex_numbers, "volume, cpu"), (ignore_the_second_colour, "glass"), (resolve_without_decoding, "edges")],
)
def test_a_driver_s_fault_fails_its_check(monkeypatch, capsys, fault, check):
    fault(monkeypatch)
    monkeypatch.setattr(doctor, "CHECKS", {check: CHECKS[check]})
    monkeypatch.setattr(doctor, "_time_a_level", lambda app: "")
    assert main(["doctor"]) == 1
    report = capsys.readouterr().out
    assert f"{check:18} FAILED" in report and "1 failed" in report
