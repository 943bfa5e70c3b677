import json
import shutil

import pytest
from clips import tones, write_clip
from dubs import write_srt
from filming import presenter
from reviews import CHROMIUM, MARKUP, TONE_S, Review, chromium, new_page

import cospeech
from cospeech.editing import render

CUES = [
    (0.2, 2.0, "The river runs."),
    (2.4, 4.4, "Hills stand behind."),
    (5.5, 7.9, "Done."),
]


@pytest.fixture(scope="session")
def dubbed(tmp_path_factory):
    """Of a video that no browser plays. Its last line has markup wherever a plan can."""
    folder = tmp_path_factory.mktemp("dub")
    video = write_clip(folder / "talk.avi", presenter(8, (1.0, 3.0, 3.8)), tones(8, [TONE_S]))
    script = write_srt(folder / "talk.srt", CUES)
    path = cospeech.dub(video, script, "af_heart", output=folder / "out.mp4").outputs.plan
    plan = json.loads(path.read_bytes())
    plan["lines"][2] |= {"text": "<b>Done</b>", "speaker": MARKUP, "source_text": MARKUP}
    path.write_text(json.dumps(plan))
    render(path)
    plan = json.loads(path.read_bytes())
    note = {"kind": "misheard", "message": MARKUP}
    plan["lines"][2]["notes"] = plan["notes"] = [note]
    plan |= {"source_lang": "fr", "glossary": [{"term": MARKUP, "translation": MARKUP}]}
    path.write_text(json.dumps(plan))
    render(path)
    return path


@pytest.fixture
def plan(dubbed, tmp_path):
    """A copy to change."""
    hidden = shutil.ignore_patterns(".*", "*.edits.json")
    return shutil.copytree(dubbed.parent, tmp_path / "dub", ignore=hidden) / dubbed.name


@pytest.fixture(scope="session")
def review(dubbed):
    """For the tests that leave it as it was."""
    with Review(dubbed) as running:
        yield running


@pytest.fixture(scope="module")
def browser():
    """Playwright runs an event loop in this thread, so it must not outlast its tests."""
    if not CHROMIUM:
        pytest.skip("needs Chromium: sudo apt-get install chromium")
    with chromium() as started:
        yield started


@pytest.fixture
def page(browser):
    """No script may fail on it, and nothing may break its content security policy."""
    page, faults = new_page(browser), []
    page.on("pageerror", lambda error: faults.append(error))
    page.on("console", lambda said: "Security Policy" in said.text and faults.append(said.text))
    yield page
    page.close()
    assert not faults
