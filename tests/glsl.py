"""Mesa accepts GLSL that other drivers refuse, so the reference compiler reads every variant that the tests use."""

import hashlib
import os
import re
import shutil
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor

CAN_VALIDATE = bool(shutil.which("glslangValidator") or (os.environ.get("CI") and sys.platform == "linux"))
FRAGMENT_SAMPLERS = 16
"""The least that OpenGL 3.3 promises."""


def complaints(variants, folder):
    """Of those that are not valid GLSL 330 core. `variants` gives the names of each one's samplers.

    The compiler is slow to start, so all are compiled in a few runs, and one of each interface is linked. What another
    process has taken on in the same folder is left to it.
    """
    stages, programs = [], []
    for variant, samplers in variants.items():
        sources, bare = dict(variant.sources()), dict(variant._replace(defines=()).sources())
        for kind, source in sources.items():
            stages += _claim(folder, (kind, bare[kind], _defines_in(bare[kind], variant)), {kind: source})
        varying = _defines_in(bare["vert"] + bare.get("geom", ""), variant)
        programs.append(_claim(folder, (bare, varying, sorted(samplers)), sources))
    runs = [stages[first : first + 100] for first in range(0, len(stages), 100)]
    runs += [["-l", "-q", *files] for files in programs if files]
    with ThreadPoolExecutor(2) as pool:
        return list(filter(None, pool.map(_complaint, runs)))


def _defines_in(text, variant):
    return sorted((name, value * 1) for name, value in variant.defines if value and name in text)


def _claim(folder, identity, sources):
    """The files of those sources, or none if that identity has been claimed."""
    own = folder / hashlib.sha256(repr(identity).encode()).hexdigest()[:20]
    try:
        own.mkdir()
    except FileExistsError:
        return []
    for kind, source in sources.items():
        (own / f"stage.{kind}").write_text(source, encoding="ascii")
    return list(own.iterdir())


def _complaint(arguments):
    result = subprocess.run(["glslangValidator", *arguments], capture_output=True, text=True)
    samplers = len(re.findall(r"type (8b5[e-f]|8b6[2-4]|8dc1|8dd[25]|910[8b]),", result.stdout))
    faults = re.findall(r".*\n(?:ERROR|WARNING).*", result.stdout)
    is_bad = result.returncode or "WARNING" in result.stdout or samplers > FRAGMENT_SAMPLERS
    return f"{samplers} samplers in {arguments[-1]}; {faults[:3]}" if is_bad else None
