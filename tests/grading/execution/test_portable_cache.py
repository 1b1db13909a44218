"""Old images leave the cache, and those in use stay."""

import os

from filelock import FileLock

from lib.grading.execution.portable.image import claim, prune, recipe


def test_only_idle_images_of_other_versions_are_pruned(tmp_path):
    kept = [f"sandbox-{recipe()}-1", "sandbox-claimed", "sandbox-building.draft", "pyodide-1"]
    for name in [*kept, "sandbox-old", "sandbox-older-1", "sandbox-killed.draft"]:
        (tmp_path / name).mkdir()
        (tmp_path / name / "memory.bin").touch()
        os.utime(tmp_path / name, (0, 0))
    assert claim(tmp_path / "sandbox-claimed")
    with FileLock(tmp_path / "sandbox-building.lock"):
        prune(tmp_path)
    with FileLock(tmp_path / "sandbox-claimed.lock"):
        assert claim(tmp_path / "sandbox-claimed")  # it does not wait for ever
    assert {path.name for path in tmp_path.iterdir() if path.is_dir()} == set(kept)
    assert not claim(tmp_path / "sandbox-old")
