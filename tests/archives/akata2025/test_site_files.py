import json
import shutil

import pytest

from subrational.archives.akata2025.site_files import write_site_files


@pytest.fixture
def downloads(tmp_path, monkeypatch):
    """An empty download folder, no mirror, and no way to fetch."""
    monkeypatch.delenv("SUBRATIONAL_ARCHIVES", raising=False)
    monkeypatch.setattr("subrational.archives._study.user_cache_path", lambda name: tmp_path / name)
    monkeypatch.setattr("pooch.HTTPDownloader.__call__", lambda *a, **k: pytest.fail("fetched"))
    return tmp_path / "subrational" / "archives"


def written(folder):
    write_site_files(folder / "_static")
    script = (folder / "_static" / "recorded-policy.js").read_text()
    return json.loads(script.partition(" = ")[2].rstrip(";\n"))


def test_without_the_archive_the_file_holds_no_policy(downloads, tmp_path):
    assert written(tmp_path) == {"notice": "", "partners": {}}


def test_downloaded_files_are_used_only_if_whole(archives, downloads, tmp_path):
    shutil.copytree(archives / "eliaka", downloads / "eliaka", copy_function=shutil.copyfile)
    content = written(tmp_path)
    assert content["notice"].startswith("MIT License")
    assert [len(partners) for partners in content["partners"].values()] == [2, 2]

    next(downloads.rglob("pd_gpt4_lookup.json")).write_text("{}")
    assert written(tmp_path)["partners"] == {}
