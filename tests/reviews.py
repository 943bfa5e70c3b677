"""Running ``cospeech review``, and looking at its page in Chromium."""

import shutil
import signal
import subprocess
import sys
from contextlib import contextmanager
from pathlib import Path

from playwright.sync_api import sync_playwright

COMMAND = str(Path(sys.executable).with_name("cospeech"))
MARKUP = "</script><img src=x onerror=alert(1)> <b>&amp;</b> {{7*7}}"
TONE_S = (4.7, 5.2)  # the only sound in the tests' video
BROWSERS = (
    "chromium",
    "chromium-browser",
    "/Applications/Google Chrome.app/Contents/MacOS/Google Chrome",
)
CHROMIUM = next(filter(None, map(shutil.which, BROWSERS)), None)

# Notes each key, and each piece of sound with the time at which it reaches the speakers.
EARS = """
window.pieces = [];
addEventListener("keydown", (event) => (window.keyAt = event.timeStamp), true);
const start = AudioBufferSourceNode.prototype.start;
AudioBufferSourceNode.prototype.start = function (when, offset) {
  const { context, buffer } = this;
  const wait = when - context.currentTime + context.outputLatency;
  pieces.push({ when, offset, buffer, heardAt: performance.now() + 1000 * wait });
  return start.call(this, when, offset);
};
"""


class Review:
    """The command, which is ended with Ctrl-C unless it has ended."""

    def __init__(self, plan, *options, env=None):
        self.process = subprocess.Popen(
            [COMMAND, "review", plan, *(options or ["--no-browser"])],
            stdout=subprocess.PIPE,
            stderr=subprocess.PIPE,
            text=True,
            env=env,
            # A shell's background jobs inherit a deaf ear for Ctrl-C.
            preexec_fn=lambda: signal.signal(signal.SIGINT, signal.SIG_DFL),
        )
        self.address = self.wait_for("Review: ").split()[1]

    def wait_for(self, start):
        for line in self.process.stdout:
            if line.startswith(start):
                return line
        raise RuntimeError(self.stop())

    def stop(self, how=signal.SIGINT):
        """What it said on stderr."""
        self.process.send_signal(how)
        return self.process.communicate(timeout=60)[1]

    def __enter__(self):
        return self

    def __exit__(self, *_):
        if self.process.returncode is None:
            self.stop()


@contextmanager
def chromium():
    with sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=CHROMIUM, args=["--disable-quic"])


def new_page(browser, width=1440, height=900, **options):
    page = browser.new_page(viewport={"width": width, "height": height}, **options)
    page.set_default_timeout(120_000)
    page.add_init_script(EARS)
    return page


def load(page, address):
    page.goto(address)
    page.locator("#key-list dt").first.wait_for(state="attached")


def press(page, key):
    """Press a key that the server must act on, and wait until the page shows that it has."""
    with page.expect_response("**/action") as answer:
        page.keyboard.press(key)
    page.locator("body:not([data-busy])").wait_for()
    return answer.value


def first_piece(page):
    """Seconds from the last key to the first sound since ``forget_pieces``."""
    return page.evaluate(
        """async () => {
          while (!pieces.length) await new Promise((wake) => setTimeout(wake, 20));
          return (pieces[0].heardAt - keyAt) / 1000;
        }"""
    )


def forget_pieces(page):
    page.evaluate("pieces.length = 0")
