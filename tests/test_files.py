import os

import pytest

from subrational import SubrationalError
from subrational._files import checked_output, write_whole


def test_a_failed_write_keeps_the_earlier_file_and_leaves_no_draft(tmp_path, monkeypatch):
    def full(descriptor):
        raise OSError(28, "No space left on device")

    file = tmp_path / "card.html"
    write_whole(file, "first")
    monkeypatch.setattr(os, "fsync", full)
    with pytest.raises(SubrationalError, match="No space left"):
        write_whole(file, "second")
    assert file.read_text() == "first"
    assert list(tmp_path.iterdir()) == [file]


def test_a_link_and_a_private_file_stay_what_they_were(tmp_path):
    file, link = tmp_path / "file", tmp_path / "link"
    file.touch(mode=0o600)
    link.symlink_to(file)
    write_whole(link, "é")
    assert link.is_symlink()
    assert (file.read_bytes(), file.stat().st_mode & 0o777) == ("é".encode(), 0o600)


def test_only_a_file_of_the_same_kind_may_be_replaced(tmp_path):
    def is_page(file):
        return file.read_text().startswith("<html")

    (tmp_path / "page").write_text("<html>")
    (tmp_path / "data").write_text("offer,action")
    for name in ("page", "new"):
        assert checked_output(tmp_path / name, "page", is_page) == tmp_path / name
    with pytest.raises(SubrationalError, match="is no page"):
        checked_output(tmp_path / "data", "page", is_page)
    with pytest.raises(SubrationalError, match="is a folder"):
        checked_output(tmp_path, "page", is_page)
