"""Meshes can be simplified on the thread that studies them and on the game's own at once."""

import sys
from concurrent.futures import ThreadPoolExecutor

import numpy as np

from engine import Mesh
from engine.geometry.simplify import collapse


def test_two_threads_do_not_get_each_other_s_triangles():
    meshes, interval = [Mesh.sphere(1, 30), Mesh.torus(segments=40)], sys.getswitchinterval()
    alone = [collapse(mesh, 200)[1] for mesh in meshes]
    sys.setswitchinterval(1e-6)
    try:
        with ThreadPoolExecutor(2) as threads:
            together = list(threads.map(lambda mesh: collapse(mesh, 200)[1], meshes * 30))
    finally:
        sys.setswitchinterval(interval)
    assert all(map(np.array_equal, together, alone * 30))
