"""Chromium and Firefox behind one small interface, with real key presses and clicks."""

import re
import shutil
from contextlib import contextmanager

import pytest

from tests.reports.conftest import QUIET_FLAGS
from tests.support.grading import wait_until

ESCAPE, SAVE, DOWN = "\x1b", "\x13", "\x0e"
_NAMED = {"\n": "Enter", "\t": "Tab", ESCAPE: "Escape", SAVE: "Control+Enter", DOWN: "ArrowDown"}
# Delays each request. The gap that makes two letters a word stays as it is for a marker.
_LINK = """(() => {
    const direct = window.fetch;
    window.fetch = async (...request) => {
        await new Promise(done => setTimeout(done, %d));
        if (window.offline) throw new TypeError();
        return direct(...request);
    };
})()"""


@contextmanager
def chromium():
    playwright = pytest.importorskip("playwright.sync_api")
    if not (program := shutil.which("chromium")):
        pytest.skip("chromium is not on PATH")
    with playwright.sync_playwright() as driver:
        tab = driver.chromium.launch(executable_path=program, args=QUIET_FLAGS).new_page()
        tab.on("dialog", lambda leaving: leaving.accept())

        def keys(text):
            for part in filter(None, re.split(f"([{''.join(_NAMED)}])", text)):
                tab.keyboard.press(_NAMED[part]) if part in _NAMED else tab.keyboard.type(part)

        yield tab.goto, keys, lambda selector: tab.click(selector, delay=100), tab.evaluate


@contextmanager
def firefox():
    webdriver = pytest.importorskip("selenium.webdriver")
    program = shutil.which("firefox-esr") or shutil.which("firefox")
    if not (program and (geckodriver := shutil.which("geckodriver"))):
        pytest.skip("firefox or geckodriver is not on PATH")
    options, key = webdriver.FirefoxOptions(), webdriver.Keys
    options.add_argument("-headless")
    options.binary_location = program
    codes = {"\n": key.RETURN, "\t": key.TAB, ESCAPE: key.ESCAPE, DOWN: key.ARROW_DOWN}
    with webdriver.Firefox(options, webdriver.FirefoxService(geckodriver)) as driver:

        def keys(text):
            chain = webdriver.ActionChains(driver)
            for each in text:
                if each == SAVE:
                    chain.key_down(key.CONTROL).send_keys(key.RETURN).key_up(key.CONTROL)
                else:
                    chain.send_keys(codes.get(each, each))
            chain.perform()

        def click(selector):
            element = driver.find_element("css selector", selector)
            driver.execute_script("arguments[0].scrollIntoView({block: 'center'})", element)
            webdriver.ActionChains(driver, 0).click_and_hold(element).pause(0.1).release().perform()

        yield driver.get, keys, click, lambda script: driver.execute_script(f"return {script}")


class Tab:
    def __init__(self, driver, address, delay=0):
        self._visit, self._keys, self._click, self.ask = driver
        self._address, self._delay = address, delay

    def visit(self, path):
        self._visit(self._address + path)
        self.ask(_LINK % self._delay)

    def type(self, *bursts):
        """Each burst is typed without waiting for the app. Returns the error shown, if any."""
        for burst in bursts:
            self._keys(burst)
            self._settle()
        return self.ask("document.querySelector('#message.error')?.textContent ?? ''")

    def click(self, selector):
        self._click(selector)
        self._settle()

    def text(self, selector="main"):
        return self.ask(f"document.querySelector({selector!r}).innerText")

    def adjust(self, form, kind, points, exercise=""):
        """Fills in an adjustment and sends it. Returns the error shown, if any."""
        for name, value in {"kind": kind, "exercise": exercise}.items():
            if value:
                self.ask(f"(document.querySelector('{form} [name={name}]').value = {value!r})")
        self.click(f"{form} [name=points]")
        return self.type(f"{points}\n")

    def _settle(self):
        wait_until(lambda: self.ask("document.body.getAttribute('aria-busy')") != "true")
        assert self.ask("document.title").endswith("Review")  # a student's script would change it
