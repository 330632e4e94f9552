import resource

import pytest

import evenly
from evenly.core.atomic import check_replaceable, replacing


def test_a_report_that_fails_half_way_leaves_the_old_one(tmp_path):
    path, result = tmp_path / "report.html", evenly.uniformity([0, 1, 1], 2)
    evenly.save_report(result, path)
    old, limits = path.read_bytes(), resource.getrlimit(resource.RLIMIT_FSIZE)
    resource.setrlimit(resource.RLIMIT_FSIZE, (len(old) // 2, limits[1]))
    try:
        with pytest.raises(evenly.InputError, match=r"cannot write .*report\.html: File too large"):
            evenly.save_report(result, path, "another command")
    finally:
        resource.setrlimit(resource.RLIMIT_FSIZE, limits)
    assert path.read_bytes() == old
    assert list(tmp_path.iterdir()) == [path]


def test_an_interrupted_write_and_a_check_leave_nothing(tmp_path):
    with pytest.raises(KeyboardInterrupt), replacing(tmp_path / "new") as file:
        file.write(b"half")
        raise KeyboardInterrupt
    check_replaceable(tmp_path / "new")
    assert not list(tmp_path.iterdir())


def test_a_link_and_a_private_mode_are_kept(tmp_path):
    link, target = tmp_path / "link", tmp_path / "target"
    target.touch(0o600)
    link.symlink_to(target)
    with replacing(link) as file:
        file.write(b"new")
    assert link.is_symlink()
    assert (target.read_bytes(), target.stat().st_mode & 0o777) == (b"new", 0o600)
