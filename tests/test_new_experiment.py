"""Follows book/new-experiment.md, with the page's own files and commands."""

import os
import re
import sys
from pathlib import Path

from support.fake_server import FakeServer
from support.project import run
from support.tutorial import CAPTIONED, COMMANDS, PAGE, scripted, write_files


def test_the_page_s_files_record_and_score_outside_the_checkout(tmp_path):
    assert PAGE.count("```") == 2 * (len(CAPTIONED) + PAGE.count("```bash")), "a block is not run"
    write_files(tmp_path)
    own = {
        "PATH": f"{Path(sys.executable).parent}{os.pathsep}{os.environ['PATH']}",
        "SUBRATIONAL_CACHE": str(tmp_path / "cache"),
    }
    with FakeServer(scripted) as server:
        printed = run("bash", "-ec", COMMANDS, cwd=tmp_path, URL=server.url, **own)
    assert len(server.requests) == 2 * 30 + 2 * 6 * 10
    assert len((tmp_path / "answers.csv").read_text().split("my-model")) == 1 + 2 * 10
    # Half of the endowment is 5 or 10 tokens of 20 away from two of the three people.
    assert re.search(r"my-model +recorded +0\.25 ", printed)
    assert "public_goods" in (tmp_path / "card.html").read_text()
    # The known urn wins half of the time on average. The better urn wins 33.5 dollars in six bets.
    assert printed.endswith(
        "best play: 5.58 dollars\nordinary: 5.00 dollars\nstatistician: 5.58 dollars\n"
    )
