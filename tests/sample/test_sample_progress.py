import json
import os
from pathlib import Path

import pytest

from game_sample.progress import Progress, Record, default_folder

SOUND = {
    "version": 2,
    "quality": "low",
    "volume": 0.8,
    "music": 0.25,
    "bindings": {"use": ["f", "space", "pad_a"]},
    "levels": {"orchard": {"seconds": 61.5, "unseen": True}},
}


def test_the_documented_format_is_read_and_written(tmp_path):
    (tmp_path / "progress.json").write_text(json.dumps(SOUND))
    progress = Progress(tmp_path)
    assert progress.records == {"orchard": Record(61.5, True)}
    progress.save()
    assert json.loads(progress.path.read_text()) == SOUND


@pytest.mark.parametrize(("music", "volume"), [("false", 0), ("true", 1)])
def test_a_file_that_the_first_release_wrote_opens_whole(tmp_path, music, volume):
    released = Path(__file__).with_name("progress_version_1.json").read_text()
    (tmp_path / "progress.json").write_text(released.replace('"music": false', f'"music": {music}'))
    for _ in ("as it was", "as it is saved again"):
        progress = Progress(tmp_path)
        assert progress.records == {"orchard": Record(61.5, True), "storehouse": Record(48.9, False)}
        assert (progress.quality, progress.volume, progress.music) == ("medium", 1, volume)
        assert (progress.bindings, progress.notice) == ({}, "")
        progress.save()
    assert json.loads(progress.path.read_text())["version"] == 2


def test_the_best_of_each_kind_is_kept(data_folder):
    progress = Progress(default_folder())
    progress.record_win("orchard", 50, unseen=True)
    progress.record_win("orchard", 40, unseen=False)
    progress.record_win("orchard", 45, unseen=False)
    assert Progress(data_folder).records == {"orchard": Record(40, True)}


@pytest.mark.parametrize(
    "damage",
    [
        b"",
        b"\xff\xfe\x00",
        b"[]",
        json.dumps(SOUND).encode()[:40],
        json.dumps(SOUND | {"quality": "ultra"}).encode(),
        json.dumps(SOUND | {"levels": {"orchard": {"seconds": float("nan"), "unseen": True}}}).encode(),
        json.dumps(SOUND | {"levels": [1]}).encode(),
        json.dumps(SOUND | {"volume": 7}).encode(),
        json.dumps(SOUND | {"version": 1, "music": "loud"}).encode(),
        json.dumps(SOUND | {"bindings": {"use": ["any key"]}}).encode(),
        json.dumps(SOUND | {"bindings": {"use": []}}).encode(),
        json.dumps(SOUND | {"bindings": {"fly": ["f"]}}).encode(),
    ],
)
def test_each_damaged_file_is_kept_aside(tmp_path, damage):
    for number in (1, 2):
        (tmp_path / "progress.json").write_bytes(damage)
        progress, aside = Progress(tmp_path), tmp_path / f"progress.damaged-{number}.json"
        assert (progress.records, progress.quality) == ({}, "auto")
        assert aside.read_bytes() == damage
        assert str(aside) in progress.notice


def test_a_newer_file_is_never_overwritten(tmp_path):
    (tmp_path / "progress.json").write_text('{"version": 3}')
    progress = Progress(tmp_path)
    progress.record_win("orchard", 50, unseen=True)
    assert progress.path.read_text() == '{"version": 3}'
    assert "newer version" in progress.notice


def test_a_failed_save_leaves_the_old_file_whole(tmp_path, monkeypatch):
    def disk_is_full(descriptor):
        raise OSError(28, "No space left on device")

    progress = Progress(tmp_path)
    progress.record_win("orchard", 50, unseen=True)
    monkeypatch.setattr(os, "fsync", disk_is_full)
    progress.record_win("chapel", 70, unseen=False)
    assert "No space left" in progress.notice
    assert list(Progress(tmp_path).records) == ["orchard"]
    assert [path.name for path in tmp_path.iterdir()] == ["progress.json"]
