"""A tab in Chromium or Firefox, behind the few calls that the tests need.

Playwright drives Chromium. It cannot drive a stock Firefox, so Selenium does that.
"""

import base64
import time
from pathlib import Path

WIDE, PHONE = (1280, 900), (375, 740)
_PATIENCE = 15  # seconds
_CHECKS = Path(__file__).with_name("checks.js").read_text("utf-8")
# Firefox is to speak to the test's server alone.
_QUIET_FIREFOX = {
    "app.update.enabled": False,
    "app.normandy.enabled": False,
    "browser.region.network.url": "",
    "datareporting.healthreport.uploadEnabled": False,
    "datareporting.policy.dataSubmissionEnabled": False,
    "extensions.update.enabled": False,
    "network.captive-portal-service.enabled": False,
    "network.connectivity-service.enabled": False,
    "network.dns.disabled": True,
    "network.proxy.type": 0,
    "services.settings.server": "data:,#remote-settings-dummy/v1",
    "toolkit.telemetry.enabled": False,
}
# What Firefox does around a page costs more than the page.
_BARE_FIREFOX = {
    "browser.cache.disk.enable": False,
    "browser.chrome.site_icons": False,
    "browser.newtab.preload": False,
    "browser.newtabpage.enabled": False,
    "browser.translations.enable": False,
    "dom.ipc.processPrelaunch.enabled": False,
    "extensions.enabledScopes": 0,
    "extensions.formautofill.addresses.supported": "off",
    "extensions.formautofill.creditCards.supported": "off",
    "places.history.enabled": False,
    "reader.parse-on-load.enabled": False,
}


class Tab:
    """Elements are named by CSS selectors. Clicks and keys are real input, not scripted events."""

    def __init__(self, base):
        self.base, self.faults, self._size = base, [], None

    def open(self, path, size=WIDE):
        # Or the page that is open would only scroll, or be laid out again for nothing.
        if "#" in path or size != self._size:
            self._go("about:blank")
        self._fit(size)
        self._go(path if "://" in path else self.base + path)
        self.settle()
        return self

    def resize(self, size):
        self._fit(size)
        self.settle()
        return self

    def _fit(self, size):
        if size != self._size:
            self._resize(*size)
            self._size = size

    def unfold(self):
        self.run("document.querySelectorAll('main details').forEach(fold => fold.open = true)")
        self.settle()
        return self

    def top(self, selector):
        """How far below the top of the window it is; None if it is not on show."""
        return next(iter(self.each(selector, "e.getBoundingClientRect().top")), None)

    def settle(self):
        """Wait for what the page has put off until its next frames."""
        frames = "requestAnimationFrame(() => requestAnimationFrame(() => setTimeout(done)))"
        self.run(f"new Promise(done => {frames})")

    def check(self, name):
        """What one of the functions in checks.js finds wrong."""
        return self.run(f"(() => {{ {_CHECKS}; return {name}(); }})()")

    def each(self, selector, expression):
        """The expression, of each matching element `e` that is on show."""
        shown = "[...document.querySelectorAll(argument)].filter(e => e.checkVisibility())"
        return self.run(f"{shown}.map(e => {expression})", selector)

    def texts(self, selector):
        return self.each(selector, r"e.innerText.replace(/\s+/g, ' ').trim()")

    def text(self, selector):
        return " ".join(self.texts(selector))

    def rows(self, selector):
        return self.each(f"{selector} tbody tr", "[...e.cells].map(cell => cell.textContent)")

    def url(self, holding=""):
        """The page may wait a moment before it writes its address."""
        return until(lambda: holding in (url := self.run("location.href")) and url)

    def back(self):
        before = self.run("location.href")
        self._back()
        until(
            lambda: (
                self.run("document.readyState == 'complete' && location.href")
                not in (before, False)
            )
        )
        self.settle()

    def reload(self):
        self._reload()
        self.settle()


def until(found):
    deadline = time.monotonic() + _PATIENCE
    while not (value := found()):
        assert time.monotonic() < deadline, "It never happened."
        time.sleep(0.05)
    return value


class ChromiumTab(Tab):
    def __init__(self, base, browser, **options):
        super().__init__(base)
        page = self.page = browser.new_page(**options)
        page.on("pageerror", self.faults.append)
        page.on("console", lambda line: line.type == "error" and self.faults.append(line.text))
        page.on("dialog", self.faults.append)
        page.on("request", lambda r: r.url.startswith((base, "file:")) or self.faults.append(r.url))
        self._go, self._reload, self.click, self.close = (
            page.goto,
            page.reload,
            page.click,
            page.close,
        )

    def _resize(self, width, height):
        self.page.set_viewport_size({"width": width, "height": height})

    def _back(self):
        self.page.go_back(wait_until="commit")

    def run(self, expression, argument=None):
        return self.page.evaluate(f"argument => {expression}", argument)

    def press(self, *keys, on=None):
        if on:
            self.page.focus(on)
        for key in keys:
            self.page.keyboard.press(key)

    def type(self, selector, text):
        self.page.fill(selector, text)

    def choose(self, selector, index):
        self.page.select_option(selector, index=index)

    def pdf(self):
        return self.page.pdf(format="A4")

    def download(self, selector):
        with self.page.expect_download() as started:
            self.click(selector)
        return started.value.suggested_filename, Path(started.value.path()).read_bytes()


class FirefoxTab(Tab):
    def __init__(self, base, program, geckodriver, downloads):
        from selenium import webdriver

        super().__init__(base)
        options = webdriver.FirefoxOptions()
        options.binary_location, options.enable_bidi = program, True
        options.add_argument("-headless")
        options.add_argument("--kiosk")
        saving = {"browser.download.folderList": 2, "browser.download.dir": str(downloads)}
        saving["browser.download.alwaysOpenPanel"] = False
        for name, value in (_QUIET_FIREFOX | _BARE_FIREFOX | saving).items():
            options.set_preference(name, value)
        driver = self._driver = webdriver.Firefox(options, webdriver.FirefoxService(geckodriver))
        driver.script.add_javascript_error_handler(self.faults.append)
        self._go, self._reload, self._back = driver.get, driver.refresh, driver.back
        self.close, self._downloads = driver.quit, downloads

    def _resize(self, width, height):
        self._driver.browsing_context.set_viewport(
            context=self._driver.current_window_handle, viewport={"width": width, "height": height}
        )

    def _find(self, selector):
        found = self._driver.find_element("css selector", selector)
        self.run("argument.scrollIntoView({block: 'center', inline: 'nearest'})", found)
        return found

    def run(self, expression, argument=None):
        return self._driver.execute_script(
            f"const [argument] = arguments; return {expression}", argument
        )

    def click(self, selector):
        self._find(selector).click()

    def press(self, *keys, on=None):
        from selenium.webdriver import ActionChains, Keys

        if on:
            self.run("argument.focus()", self._find(on))
        codes = [getattr(Keys, key.replace("Arrow", "").upper()) for key in keys]
        ActionChains(self._driver).send_keys(*codes).perform()

    def type(self, selector, text):
        field = self._find(selector)
        self.run("argument.select()", field)
        field.send_keys(text)

    def choose(self, selector, index):
        self._find(selector).find_element("css selector", f":nth-child({index + 1})").click()

    def pdf(self):
        return base64.b64decode(self._driver.print_page())

    def download(self, selector):
        for old in self._downloads.iterdir():
            old.unlink()
        self.click(selector)

        def finished():
            files = list(self._downloads.iterdir())
            return (
                len(files) == 1
                and files[0].suffix != ".part"
                and files[0].stat().st_size
                and files[0]
            )

        saved = until(finished)
        return saved.name, saved.read_bytes()
