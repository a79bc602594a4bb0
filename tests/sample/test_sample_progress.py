import json
import os

import pytest

from game_sample.progress import Progress, Record, default_folder

SOUND = {"version": 1, "quality": "low", "music": False, "levels": {"orchard": {"seconds": 61.5, "unseen": True}}}


def test_the_documented_format_is_read_and_written(tmp_path):
    (tmp_path / "progress.json").write_text(json.dumps(SOUND))
    progress = Progress(tmp_path)
    assert progress.records == {"orchard": Record(61.5, True)}
    progress.save()
    assert json.loads(progress.path.read_text()) == SOUND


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
    (tmp_path / "progress.json").write_text('{"version": 2}')
    progress = Progress(tmp_path)
    progress.record_win("orchard", 50, unseen=True)
    assert progress.path.read_text() == '{"version": 2}'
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
