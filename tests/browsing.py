"""A real browser and a real playground, as a person would use them."""

import os
import shutil
import signal
import subprocess
import sys
from contextlib import contextmanager

from selenium import webdriver
from selenium.common import StaleElementReferenceException
from selenium.webdriver import ActionChains
from selenium.webdriver.support.ui import Select, WebDriverWait

PROGRAMS = {"chromium": ("chromium", "chromedriver"), "firefox": ("firefox-esr", "geckodriver")}
PATIENCE = 90
# Both browsers then tell of a script's faults in one way.
WATCH = """
window.faults = [];
onerror = (message) => void faults.push(message);
onunhandledrejection = (event) => void faults.push(String(event.reason));
"""


def is_installed(name):
    return all(map(shutil.which, PROGRAMS[name]))


def open_browser(name, downloads):
    program, driver = map(shutil.which, PROGRAMS[name])
    if name == "firefox":
        options = webdriver.FirefoxOptions()
        options.binary_location = program
        options.add_argument("-headless")
        options.set_preference("browser.download.folderList", 2)
        options.set_preference("browser.download.dir", str(downloads))
        return webdriver.Firefox(options, webdriver.FirefoxService(driver))
    options = webdriver.ChromeOptions()
    options.binary_location = program
    flags = "headless disable-gpu disable-dev-shm-usage "
    flags += "disable-background-networking disable-component-update"
    for flag in flags.split() + ["no-sandbox"] * (hasattr(os, "geteuid") and os.geteuid() == 0):
        options.add_argument(f"--{flag}")
    options.add_experimental_option("prefs", {"download.default_directory": str(downloads)})
    options.set_capability("goog:loggingPrefs", {"browser": "ALL"})
    return webdriver.Chrome(options, webdriver.ChromeService(driver))


@contextmanager
def playground(*words, **keywords):
    """The address of `mcframe play`, which must then end quietly at Ctrl-C."""
    command = [sys.executable, "-m", "mcframe", "play", "--port", "0", "--no-browser", *words]
    with subprocess.Popen(command, stdout=subprocess.PIPE, text=True, **keywords) as server:
        try:
            url = server.stdout.readline().strip()
            assert url.startswith("http://127.0.0.1:")
            yield url
            server.send_signal(signal.SIGINT)
            assert server.wait(PATIENCE) == 0
        finally:
            server.kill()


class Page:
    def __init__(self, browser, url, size=(1024, 768)):
        self.browser = browser
        self.resize(*size)
        if url:
            browser.get(url)
        browser.execute_script(WATCH)

    def resize(self, width, height):
        if self.browser.name == "firefox":
            self.browser.set_window_size(width, height + 86)
        else:
            metrics = {"width": width, "height": height, "deviceScaleFactor": 1, "mobile": False}
            self.browser.execute_cdp_cmd("Emulation.setDeviceMetricsOverride", metrics)

    def all(self, selector):
        return self.browser.find_elements("css selector", selector)

    def one(self, selector):
        return self.until(lambda: self.all(selector))[0]

    def text(self, selector):
        script = "return [...document.querySelectorAll(arguments[0])].map((e) => e.textContent)"
        return "\n".join(self.when_drawn(script, selector))

    def until(self, condition):
        wait = WebDriverWait(self.browser, PATIENCE, 0.05, [StaleElementReferenceException])
        return wait.until(lambda _: condition())

    def shows(self, selector, words):
        try:
            self.until(lambda: words in self.text(selector))
        except Exception as error:
            error.add_note(f"{words!r} is not in {self.text(selector)!r}. {self.text('.status p')}")
            raise

    def click(self, selector):
        self.one(selector).click()

    def pick(self, name, value):
        self.click(f'input[name="{name}"][value="{value}"]')

    def select(self, selector, text):
        Select(self.one(selector)).select_by_visible_text(text)

    def keys(self, *keys):
        ActionChains(self.browser).send_keys(*keys).perform()

    def write(self, selector, text):
        """As if it were pasted over what was there."""
        script = """const [field, text] = arguments; field.value = text;
            field.dispatchEvent(new Event("input", { bubbles: true }));"""
        self.browser.execute_script(script, self.one(selector), text)

    def rows(self, selector="#cell tbody tr"):
        script = """return [...document.querySelectorAll(arguments[0])].map(
            (row) => [...row.cells].map((cell) => cell.textContent))"""
        return self.when_drawn(script, selector)

    def faults(self):
        logged = [] if self.browser.name == "firefox" else self.browser.get_log("browser")
        return logged + self.browser.execute_script("return window.faults ?? []")

    def step(self):
        return int(self.one("[role=slider]").get_attribute("aria-valuenow") or 0)

    def picture(self):
        return self.when_drawn("return arguments[0].toDataURL()", self.one(".board canvas"))

    def when_drawn(self, script, argument):
        """The page draws its changes at the next frame."""
        waiting = f"requestAnimationFrame(() => arguments[1]((() => {{ {script} }})()))"
        return self.browser.execute_async_script(waiting, argument)

    def drawn(self):
        """The texts that the map writes, and the colours of its cells."""
        script = """const [done, texts, colours] = [arguments[0], [], []];
            const pen = document.querySelector(".board canvas").getContext("2d");
            pen.fillText = (text) => texts.push(text);
            pen.fillRect = (x, y, width) => width > 20 && colours.push(pen.fillStyle);
            dispatchEvent(new Event("resize"));
            requestAnimationFrame(() => {
                for (const name of ["fillText", "fillRect"]) delete pen[name];
                done([texts, colours]);
            });"""
        return self.browser.execute_async_script(script)

    def fits(self):
        script = (
            "const page = document.documentElement; return page.scrollWidth <= page.clientWidth"
        )
        return self.browser.execute_script(script)
