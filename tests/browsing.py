"""A real server on loopback, and a real browser that watches for errors and outside requests."""

import json
import os
import re
import shutil
import socket
import subprocess
import sys
import time
import urllib.request
from base64 import b64decode
from contextlib import contextmanager
from io import BytesIO
from urllib.parse import urlsplit

import numpy as np
import psutil
import pytest
from PIL import Image, ImageColor
from playwright.sync_api import sync_playwright

BROWSERS = ("chromium", "chromium-browser", "google-chrome", "google-chrome-stable", "msedge")


@contextmanager
def chromium():
    """The browser that WAVELAB_BROWSER names, or one on the PATH. Without one, skip."""
    path = os.environ.get("WAVELAB_BROWSER") or next(
        filter(None, map(shutil.which, BROWSERS)), None
    )
    if path is None:
        pytest.skip("no browser: put Chromium or Chrome on the PATH, or set WAVELAB_BROWSER")
    with sync_playwright() as playwright:
        browser = playwright.chromium.launch(executable_path=path, args=["--disable-gpu"])
        yield browser
        browser.close()


def free_port():
    with socket.create_server(("127.0.0.1", 0)) as probe:
        return probe.getsockname()[1]


@contextmanager
def serving(
    arguments, folder, command=(sys.executable, "-m", "wavelab"), env=None, every_cell=False
):
    """Run a wavelab command in ``folder``, and yield the address with a token that it prints.

    With ``every_cell``, JupyterLab puts a whole notebook on the page, where it can be inspected.
    """
    if every_cell:
        settings = folder / ".CONFIG/lab/user-settings/@jupyterlab/notebook-extension"
        settings.mkdir(parents=True)
        (settings / "tracker.jupyterlab-settings").write_text('{"windowingMode": "none"}')
    log = folder / "server.log"
    own = {f"JUPYTER_{part}_DIR": str(folder / f".{part}") for part in ("CONFIG", "RUNTIME")}
    own["JUPYTER_PORT"] = str(free_port())  # two servers that start together would both take 8888
    with log.open("w") as output:
        server = psutil.Popen(
            [*command, *arguments],
            cwd=folder,
            env=os.environ | own | (env or {}),
            stdin=subprocess.DEVNULL,
            stdout=output,
            stderr=subprocess.STDOUT,
        )
    try:
        deadline = time.monotonic() + 180
        while not (found := re.search(r"http://\S+token=\w+(?=\s)", log.read_text("utf-8"))):
            assert server.poll() is None and time.monotonic() < deadline, log.read_text("utf-8")
            time.sleep(0.2)
        yield found[0]
    finally:
        if server.poll() is None:
            family = [server, *server.children(recursive=True)]
            server.terminate()
            for survivor in psutil.wait_procs(family, timeout=15)[1]:
                survivor.kill()


@contextmanager
def watched_page(browser, width=1280, height=720, density=1):
    """A page that blocks requests beyond loopback, and fails afterwards if it made any."""
    viewport, outside = {"width": width, "height": height}, []
    page = browser.new_page(viewport=viewport, device_scale_factor=density)

    def block(route):
        outside.append(route.request.url)
        route.abort()

    page.route(re.compile(r"^https?://(?!(localhost|127\.0\.0\.1)[:/])"), block)
    page.set_default_timeout(120_000)
    try:
        yield page
    finally:
        page.close()
    assert not outside


def api(address, path, method="GET"):
    url = urlsplit(address)
    request = urllib.request.Request(f"http://{url.netloc}/api/{path}?{url.query}", method=method)
    return urllib.request.urlopen(request, timeout=60).read()


def close_kernels(address):
    for session in json.loads(api(address, "sessions")):
        api(address, f"sessions/{session['id']}", "DELETE")


FINISHED = """() => [...document.querySelectorAll('.jp-CodeCell .jp-InputPrompt')].every(
    prompt => !prompt.textContent.includes('*'))"""


def open_lesson(page, address, name):
    """Open a notebook in JupyterLab, and wait for its kernel."""
    url = urlsplit(address)
    # Until it has a kernel, JupyterLab may show "idle" and answers Run All by clearing the outputs.
    with page.expect_websocket(lambda socket: "/channels" in socket.url):
        page.goto(f"http://{url.netloc}/lab/tree/{name}?reset&{url.query}")
    page.wait_for_selector(".jp-Notebook-ExecutionIndicator[data-status=idle]")


def run_lesson(page, address, name):
    """Open a notebook in JupyterLab, run all of it, and wait for its last cell."""
    open_lesson(page, address, name)
    page.get_by_role("menuitem", name="Run", exact=True).click()
    page.locator('.lm-Menu [data-command="runmenu:run-all"]').click()
    page.wait_for_selector(
        ".wavelab-explorer, .jp-OutputArea details", state="attached", timeout=300_000
    )
    page.wait_for_function(FINISHED, timeout=600_000, polling=250)


def nudge(page, explorer):
    """Move an explorer's first slider one step by keyboard, and see that the picture changes."""
    image, handle = explorer.locator("img"), explorer.locator(".noUi-handle").first
    image.scroll_into_view_if_needed()
    source, before = _at_rest(page, image)
    at_the_end = handle.get_attribute("aria-valuenow") == handle.get_attribute("aria-valuemax")
    handle.press("ArrowLeft" if at_the_end else "ArrowRight")
    _, after = _at_rest(page, image, other_than=source)
    assert before.shape != after.shape or np.sum(abs(after - before) > 40) > 10
    assert explorer.locator("[role=alert]").count() == 0


def _at_rest(page, image, other_than=None):
    """Wait until an explorer's picture is sharp. Return its address and its own pixels."""
    source, png = page.wait_for_function(
        """([image, old]) => {
            if (image.src === old || !image.complete || image.naturalWidth < 1920) return null;
            const size = {width: image.naturalWidth, height: image.naturalHeight};
            const canvas = Object.assign(document.createElement('canvas'), size);
            canvas.getContext('2d').drawImage(image, 0, 0);
            return [image.src, canvas.toDataURL().split(',')[1]];
        }""",
        arg=[image.element_handle(), other_than],
    ).json_value()
    return source, np.asarray(Image.open(BytesIO(b64decode(png))), dtype=int)


def seen(element):
    """What the screen shows where this element is, as an array of red, green and blue."""
    return np.asarray(Image.open(BytesIO(element.screenshot())).convert("RGB"), dtype=int)


def differ(one, other):
    """Whether two screenshots show different marks, and not only the same ones less sharply."""
    rows, columns = np.minimum(one.shape[:2], other.shape[:2]) // 8
    gap = (one[: 8 * rows, : 8 * columns] - other[: 8 * rows, : 8 * columns]).mean(axis=2)
    return np.sum(abs(gap.reshape(rows, 8, columns, 8).mean(axis=(1, 3))) > 40) > 5


def share_of(colour, screenshot):
    """The share of the pixels that have about this colour."""
    return np.mean(abs(screenshot - ImageColor.getrgb(colour)).max(axis=2) < 12)


def until(page, condition, seconds=60):
    """Wait for a condition that Playwright cannot wait for."""
    deadline = time.monotonic() + seconds
    while not condition():
        assert time.monotonic() < deadline
        page.wait_for_timeout(100)
