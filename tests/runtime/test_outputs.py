"""lif replaces only what it wrote and nobody has changed, whole or not at all."""

from pathlib import Path

import pytest

import lif
from lif._runtime import cache
from lif._runtime.outputs import RECORD, Output


def contents(folder):
    files = (path for path in folder.rglob("*") if path.is_file() and path.name != RECORD)
    return {path.relative_to(folder).as_posix(): path.read_text("utf-8") for path in files}


def test_a_later_run_replaces_its_own_files(tmp_path):
    early = Output(tmp_path)
    early.write("a/é.csv", "one")
    Output(tmp_path).write("a/é.csv", b"two")
    early.write("a/é.csv", "três")
    assert contents(tmp_path) == {"a/é.csv": "três"}


@pytest.mark.parametrize("name", ["mine.csv", "edited.csv", "link.csv", "dangling.csv", "folder"])
def test_the_users_files_are_named_and_kept(name, tmp_path):
    for own in ("edited.csv", "link.csv", "own.csv"):
        Output(tmp_path).write(own, "lif's")
    (tmp_path / "mine.csv").write_text("lif's")
    (tmp_path / "edited.csv").write_text("LIF's")
    (tmp_path / "link.csv").unlink()
    (tmp_path / "link.csv").symlink_to("mine.csv")
    (tmp_path / "dangling.csv").symlink_to("nowhere")
    (tmp_path / "folder").mkdir()
    before = contents(tmp_path)
    with pytest.raises(lif.LifError, match=f"{name} would be replaced"):
        Output(tmp_path).check(["own.csv", "new.csv", name])
    with pytest.raises(lif.LifError, match=f"{name} would be replaced"):
        Output(tmp_path).write(name, "new")
    assert contents(tmp_path) == before
    Output(tmp_path).clear("*")
    assert set(before) - set(contents(tmp_path)) == {"own.csv"}


def test_a_file_saved_during_the_work_is_kept(tmp_path):
    with pytest.raises(lif.LifError, match=r"a\.csv"), Output(tmp_path).file("a.csv"):
        (tmp_path / "a.csv").write_text("mine")
    assert contents(tmp_path) == {"a.csv": "mine"}


def test_a_check_makes_nothing_and_finds_a_folder_that_cannot_be(tmp_path):
    Output(tmp_path / "new").check(["a/b.csv"])
    assert not list(tmp_path.iterdir())
    (tmp_path / "file").touch()
    with pytest.raises(lif.LifError, match=r"cannot write to .*file"):
        Output(tmp_path).check(["file/b.csv"])
    with pytest.raises(lif.LifError, match="cannot be the name"):
        Output(tmp_path).check(["../b.csv"])


@pytest.mark.parametrize("moved", [False, True])
def test_an_interrupted_run_leaves_a_whole_file_that_is_still_its_own(moved, tmp_path, monkeypatch):
    def interrupted(draft, target):
        if moved:
            draft.rename(target)
        raise KeyboardInterrupt

    Output(tmp_path).write("a.npz", "old")
    with monkeypatch.context() as patch, pytest.raises(KeyboardInterrupt):
        patch.setattr(Path, "replace", interrupted)
        Output(tmp_path).write("a.npz", "new")
    assert contents(tmp_path) == {"a.npz": "new" if moved else "old"}
    with (tmp_path / RECORD).open("a") as record:
        record.write('\n["cut sho')
    Output(tmp_path).write("a.npz", "newer")
    Output(tmp_path).check(["a.npz"])


def test_only_earlier_matching_files_are_cleared(tmp_path):
    for name in ("stale.png", "again.png", "sift.npz"):
        Output(tmp_path).write(name, "first")
    output = Output(tmp_path)
    output.write("again.png", "first")
    output.clear("*.png")
    assert set(contents(tmp_path)) == {"again.png", "sift.npz"}


def test_the_record_is_read_once_however_many_files(tmp_path, monkeypatch):
    reads, read = [], Path.read_bytes
    monkeypatch.setattr(Path, "read_bytes", lambda path: reads.append(path) or read(path))
    for text in ("first", "second"):
        output = Output(tmp_path)
        for i in range(100):
            output.write(f"{i}.txt", text)
    assert reads == [tmp_path / RECORD]


@pytest.mark.parametrize("target", ["disk", "disk/lif-cache"])
def test_a_cache_that_is_a_link_is_cleared_alone(target, cold, tmp_path):
    (tmp_path / target).mkdir(parents=True)
    (tmp_path / "disk/thesis.tex").write_text("mine")
    cold.mkdir()
    (cold / "lif-cache").symlink_to(tmp_path / target)
    for _ in range(2):
        cache.write(cache.entry("features/a"), b"entry")
        assert contents(tmp_path / "disk")["lif-cache/features/a"] == "entry"
        cache.clear()
        assert contents(tmp_path / "disk") == {"thesis.tex": "mine"}
