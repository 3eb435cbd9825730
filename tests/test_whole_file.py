import errno
import os
import stat

import pytest

from srcore.errors import UserError
from srcore.whole_file import whole_file


def test_a_file_has_its_name_only_when_it_is_whole(tmp_path):
    with whole_file(path := tmp_path / "out.csv") as file:
        file.write(b"half")
        file.flush()
        assert not path.exists()
    assert path.read_bytes() == b"half" and list(tmp_path.iterdir()) == [path]


def test_a_failed_write_is_one_message_and_keeps_the_old_file(tmp_path):
    (path := tmp_path / "out.csv").write_text("old")
    with pytest.raises(UserError, match=r"Cannot write .*out\.csv: No space"), whole_file(path) as file:
        file.write(b"new")
        raise OSError(errno.ENOSPC, os.strerror(errno.ENOSPC))
    assert path.read_text() == "old" and list(tmp_path.iterdir()) == [path]


def test_a_file_that_appears_meanwhile_is_not_replaced_unasked(tmp_path):
    with pytest.raises(UserError, match="It exists"), whole_file(path := tmp_path / "out", "It exists."):
        path.write_text("theirs")
    assert path.read_text() == "theirs" and list(tmp_path.iterdir()) == [path]


@pytest.mark.skipif(os.name != "posix", reason="needs links and modes")
def test_a_replaced_file_stays_private_and_a_link_to_it_stays_a_link(tmp_path):
    (path := tmp_path / "private").touch(0o600)
    (link := tmp_path / "link").symlink_to(path)
    with whole_file(link) as file:
        file.write(b"new")
    assert link.is_symlink() and path.read_text() == "new" and stat.S_IMODE(path.stat().st_mode) == 0o600


@pytest.mark.parametrize("name", [".", "absent/out.csv"])
def test_a_place_that_takes_no_file_is_named(tmp_path, name):
    with pytest.raises(UserError, match="Cannot write"), whole_file(tmp_path / name):
        pass
