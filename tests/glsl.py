"""Mesa accepts GLSL that other drivers refuse, so the reference compiler reads every variant that the tests use."""

import hashlib
import os
import re
import shutil
import subprocess
import sys

CAN_VALIDATE = bool(shutil.which("glslangValidator") or (os.environ.get("CI") and sys.platform == "linux"))
FRAGMENT_SAMPLERS = 16
"""The least that OpenGL 3.3 promises."""


def complaint(variant, folder):
    """None if it is valid GLSL 330 core, or if another process has taken it on in the same folder."""
    sources = dict(variant.sources())
    own = folder / hashlib.sha256(repr(sources).encode()).hexdigest()[:20]
    try:
        own.mkdir()
    except FileExistsError:
        return None
    for kind, source in sources.items():
        (own / f"stage.{kind}").write_text(source, encoding="ascii")
    result = subprocess.run(["glslangValidator", "-l", "-q", *own.iterdir()], capture_output=True, text=True)
    samplers = len(re.findall(r"type (8b5[e-f]|8b6[2-4]|8dc1|8dd[25]|910[8b]),", result.stdout))
    is_bad = result.returncode or "WARNING" in result.stdout or samplers > FRAGMENT_SAMPLERS
    return f"{variant}: {samplers} samplers, {result.stdout[:400]}" if is_bad else None
