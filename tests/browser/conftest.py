"""The sample site, served under a sub-path as GitHub Pages would, and a tab in each browser."""

import os
import shutil
import threading
from functools import partial
from http.server import SimpleHTTPRequestHandler, ThreadingHTTPServer
from importlib.util import find_spec

import pytest
from browser import sample_site
from browser.tabs import ChromiumTab, FirefoxTab
from filelock import FileLock
from playwright.sync_api import sync_playwright
from support import need


class Quiet(SimpleHTTPRequestHandler):
    def log_message(self, *_):
        pass


@pytest.fixture(scope="session")
def site(tmp_path_factory):
    """Built once, by whichever of pytest's workers asks first. Tests only read it."""
    root = tmp_path_factory.getbasetemp()
    root = (root.parent if "PYTEST_XDIST_WORKER" in os.environ else root) / "served"
    with FileLock(root.with_suffix(".lock")):
        if not (root / "built").exists():
            shutil.rmtree(root, ignore_errors=True)
            sample_site.build(root, root / "sub/path")
            (root / "built").touch()
    return root / "sub/path"


@pytest.fixture(scope="session")
def base(site):
    with ThreadingHTTPServer(("127.0.0.1", 0), partial(Quiet, directory=site.parents[1])) as server:
        threading.Thread(target=server.serve_forever, args=(0.05,), daemon=True).start()
        yield f"http://127.0.0.1:{server.server_port}/sub/path/"
        server.shutdown()


@pytest.fixture(scope="package")
def chromium():
    # The shell is the same engine without its window, at half the cost.
    installed = shutil.which("chromium-headless-shell") or shutil.which("chromium")
    program = os.environ.get("CHROMIUM") or installed
    need("browser", program, "Chromium is not on PATH, and CHROMIUM is not set")
    with sync_playwright() as playwright:
        # Playwright turns off background networking and updates.
        yield playwright.chromium.launch(executable_path=program, args=["--disable-gpu"])


@pytest.fixture(scope="package")
def chromium_tab(chromium, base):
    return ChromiumTab(base, chromium, permissions=["clipboard-read", "clipboard-write"])


@pytest.fixture(scope="package")
def firefox_tab(base, tmp_path_factory):
    program = os.environ.get("FIREFOX") or shutil.which("firefox-esr") or shutil.which("firefox")
    driver = shutil.which("geckodriver")
    need(
        "firefox",
        program and driver and find_spec("selenium"),
        "needs Firefox, geckodriver and Selenium",
    )
    tab = FirefoxTab(base, program, driver, tmp_path_factory.mktemp("downloads"))
    yield tab
    tab.close()


def _without_faults(tab):
    """A script's error fails the test. In Chromium, so does a request to another host."""
    tab.faults.clear()
    yield tab
    assert tab.faults == []


@pytest.fixture(params=["chromium", "firefox"])
def tab(request):
    yield from _without_faults(request.getfixturevalue(f"{request.param}_tab"))


@pytest.fixture
def one_tab(chromium_tab):
    """For what does not depend on the browser."""
    yield from _without_faults(chromium_tab)
