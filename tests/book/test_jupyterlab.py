"""The live controls, driven in a real JupyterLab on loopback."""

import json
import os
import secrets
import shutil
import subprocess
import sys
import time

import pytest
from playwright.sync_api import expect

from subrational.cli.chapters import notebook_path

SLOW = 240_000


@pytest.fixture
def lab_address(tmp_path):
    shutil.copy(notebook_path("marshmallow"), tmp_path)
    settings = tmp_path / "settings/@jupyterlab/notebook-extension"
    settings.mkdir(parents=True)
    (settings / "tracker.jupyterlab-settings").write_text('{"windowingMode": "none"}')
    folders = ("RUNTIME", "CONFIG", "DATA")
    environment = os.environ | {f"JUPYTER_{name}_DIR": str(tmp_path / name) for name in folders}
    environment["JUPYTERLAB_SETTINGS_DIR"] = str(tmp_path / "settings")
    token = secrets.token_hex()
    options = [
        "--no-browser",
        "--allow-root",
        "--ip=127.0.0.1",
        "--port=0",
        "--expose-app-in-browser",
        f"--IdentityProvider.token={token}",
        # These three would otherwise call out to the internet.
        "--LabApp.news_url=",
        "--LabApp.check_for_updates_class=jupyterlab.NeverCheckForUpdate",
        "--LabApp.extension_manager=readonly",
    ]
    command = [sys.executable, "-m", "jupyterlab", *options]
    with subprocess.Popen(command, cwd=tmp_path, env=environment) as server:
        try:
            for _ in range(600):
                time.sleep(0.2)
                found = [p.read_text() for p in (tmp_path / "RUNTIME").glob("jpserver-*.json")]
                if any(found) or server.poll() is not None:
                    break
            port = json.loads(found[0])["port"]
            yield f"http://127.0.0.1:{port}/lab/tree/marshmallow.ipynb?token={token}"
        finally:
            server.terminate()


def test_controls_redraw_and_the_button_retrains(browser, lab_address):
    page = browser.new_page(viewport={"width": 1280, "height": 1000})
    page.set_default_timeout(SLOW)
    page.goto(lab_address)
    page.wait_for_function(
        """() => window.jupyterapp?.shell.currentWidget
            ?.sessionContext?.session?.kernel?.status === 'idle'"""
    )
    page.evaluate("() => window.jupyterapp.commands.execute('notebook:run-all-cells')")

    box = page.locator(".widget-vbox")
    chart = box.locator(".vega-embed :is(canvas, svg.marks)")

    def picture():
        return chart.evaluate("node => node.toDataURL?.() ?? node.outerHTML")

    def changes(move):
        before = picture()
        move()
        for _ in range(300):
            if picture() != before:
                return True
            page.wait_for_timeout(100)
        return False

    assert changes(lambda: box.locator("select").first.select_option(index=0))
    readout = box.locator(".widget-readout")
    assert changes(lambda: (readout.fill("0.95"), readout.press("Enter")))
    box.get_by_role("button", name="Retrain the RL agent").click()
    expect(box).to_contain_text("The agent waits.", timeout=SLOW)
    assert page.locator(".jp-OutputArea .vega-embed").count() > 5
    assert page.locator("[data-mime-type='application/vnd.jupyter.stderr']").count() == 0
