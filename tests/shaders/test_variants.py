"""Mesa accepts GLSL that other drivers refuse, so the reference compiler reads every variant that the tests used."""

import os
import re
import shutil
import subprocess
from concurrent.futures import ThreadPoolExecutor
from importlib import resources

import pytest

FRAGMENT_SAMPLERS = 16
"""The least that OpenGL 3.3 promises."""


@pytest.mark.skipif(not (shutil.which("glslangValidator") or os.environ.get("CI")), reason="needs glslangValidator")
def test_every_variant_is_valid_glsl_330_core(variants_used, tmp_path):
    if not variants_used:
        pytest.skip("it checks what other tests draw with")

    def complaints(numbered):
        number, variant = numbered
        paths = {tmp_path / f"{number}.{kind}": source for kind, source in variant.sources()}
        for path, source in paths.items():
            path.write_text(source, encoding="utf-8")
        result = subprocess.run(["glslangValidator", "-l", "-q", *paths], capture_output=True, text=True)
        samplers = len(re.findall(r"type (8b5[e-f]|8b6[2-4]|8dc1|8dd[25]|910[8b]),", result.stdout))
        is_bad = result.returncode or "WARNING" in result.stdout or samplers > FRAGMENT_SAMPLERS
        return f"{variant}: {samplers} samplers, {result.stdout[:400]}" if is_bad else None

    with ThreadPoolExecutor(2) as pool:
        assert not list(filter(None, pool.map(complaints, enumerate(variants_used))))[:3]


def test_no_shader_file_is_unused():
    package = resources.files("engine")
    texts = [
        path.read_text(encoding="utf-8")
        for path in package.rglob("*")
        if path.suffix in (".py", ".glsl", ".vert", ".frag", ".geom")
    ]
    names = [f'{path.parent.name}/{path.name}"' for path in (package / "shaders").rglob("*.*")]
    assert [name for name in names if not any(name in text for text in texts)] == []
