"""Headless Chromium, driven as a user would."""

import os
import shutil
import subprocess
from contextlib import contextmanager
from pathlib import Path

import pytest
from selenium import webdriver
from selenium.common import WebDriverException
from selenium.webdriver.common.by import By

from tests.support.waiting import eventually

_NAMES = ("chromium", "chromium-browser", "google-chrome")
_FLAGS = [
    "--headless",
    "--disable-gpu",
    "--disable-quic",
    "--no-first-run",
    "--disable-background-networking",
    "--disable-sync",
    "--disable-component-update",
    "--disable-dev-shm-usage",
    "--no-proxy-server",
    "--lang=en-US",
]
DESKTOP, PHONE = (1360, 900), (390, 800)


def _programs():
    found = next(filter(None, map(shutil.which, _NAMES)), None), shutil.which("chromedriver")
    return found if all(found) else None


@contextmanager
def chromium_programs():
    """conda-forge has no Chromium, so it is the system's."""
    if not _programs() and os.geteuid() == 0 and shutil.which("apt-get"):
        install = ["install", "--yes", "--no-install-recommends", "chromium", "chromium-driver"]
        for step in (["update"], install):
            subprocess.run(
                ["apt-get", "-qq", *step], check=True, env=os.environ | {"DEBIAN_FRONTEND": "noninteractive"}
            )
    yield os.pathsep.join(_programs() or ())


@contextmanager
def open_browser(programs):
    if not programs:
        pytest.fail("put chromium and chromedriver on PATH; on Debian: apt-get install chromium chromium-driver")
    options = webdriver.ChromeOptions()
    options.binary_location, driver = programs.split(os.pathsep)
    # No name resolves, so nothing can leave this machine. Its sandbox does not start for root.
    offline = "--host-resolver-rules=MAP * ~NOTFOUND, EXCLUDE 127.0.0.1"
    for flag in (*_FLAGS, offline, *(["--no-sandbox"] if os.geteuid() == 0 else [])):
        options.add_argument(flag)
    options.set_capability("goog:loggingPrefs", {"browser": "SEVERE"})
    with webdriver.Chrome(options, webdriver.ChromeService(driver)) as running:
        yield Browser(running)


class Browser:
    """`within` is a CSS selector. What looks for something waits for it."""

    def __init__(self, driver):
        self.driver, self.root = driver, ""
        self.reset()

    def reset(self):
        self.driver.get("about:blank")
        self.driver.execute_cdp_cmd("Network.clearBrowserCookies", {})
        self.emulate()
        self.driver.get_log("browser")

    def emulate(self, *, theme="light", size=DESKTOP, zone="UTC", script=True):
        cdp = self.driver.execute_cdp_cmd
        cdp("Emulation.setEmulatedMedia", {"features": [{"name": "prefers-color-scheme", "value": theme}]})
        metrics = {"width": size[0], "height": size[1], "deviceScaleFactor": 1, "mobile": False}
        cdp("Emulation.setDeviceMetricsOverride", metrics)
        cdp("Emulation.setTimezoneOverride", {"timezoneId": zone})
        cdp("Emulation.setScriptExecutionDisabled", {"value": not script})

    def enter(self, console, token=None):
        """By the launch URL, or by pasting a token."""
        self.driver.get(console.url)
        if token:
            self.sign_in(token)
        self.root = self.find(".brand").get_attribute("href").rstrip("/")
        return self

    def sign_in(self, token):
        self.run("arguments[0].value = arguments[1]", self.find("[name=token]"), token)
        self.click("Sign in")

    def open(self, path):
        self.driver.get(self.root + path)
        return self

    def run(self, script, *arguments):
        return self.driver.execute_script(script, *arguments)

    def all(self, selector):
        return self.driver.find_elements(By.CSS_SELECTOR, selector)

    def find(self, selector):
        return eventually(lambda: self.all(selector), selector)[0]

    def text(self, within="main"):
        return self.run("return [...document.querySelectorAll(arguments[0])].map(e => e.innerText).join('\\n')", within)

    def shows(self, text, within="main"):
        def is_shown():
            try:
                shown = self.text(within)
            except WebDriverException as error:  # A page may reload itself at any moment.
                raise AssertionError(error.msg) from error
            assert text in shown, shown
            return shown

        return eventually(is_shown, repr(text))

    def controls(self, within="main"):
        """The links, buttons and summaries, by their text."""
        script = "return [...document.querySelectorAll(arguments[0])].map(e => [(e.innerText ?? '').trim(), e])"
        return dict(reversed(self.run(script, f":is({within}) :is(a, button, summary)")))

    def click(self, label, within="main"):
        """A link or a button that leads to another page, which is there when this returns."""
        control = eventually(lambda: self.controls(within).get(label), f"a control called {label}")
        self.run("window.isLeft = true")
        control.click()
        eventually(self._has_arrived, f"the page after {label}")

    def _has_arrived(self):
        try:
            return self.run("return !window.isLeft && document.readyState == 'complete'")
        except WebDriverException:  # Asked between two pages.
            return False

    def faults(self):
        """Errors of scripts, and what the security policy has blocked. An error page's status is none."""
        return [each["message"] for each in self.driver.get_log("browser") if each["source"] != "network"]

    def screenshot(self, file):
        """Of the whole page."""
        width, height = self.run("return [innerWidth, document.documentElement.scrollHeight]")
        metrics = {"width": width, "height": height, "deviceScaleFactor": 1, "mobile": False}
        self.driver.execute_cdp_cmd("Emulation.setDeviceMetricsOverride", metrics)
        Path(file).write_bytes(self.driver.get_screenshot_as_png())

    def failure_sections(self, lines):
        return [("page", f"{self.driver.current_url}\n{self.text('body')}")]
