import base64
import json
import re
from dataclasses import replace
from html.parser import HTMLParser
from urllib.parse import unquote

import numpy as np
import pytest
from plans import make_line, make_plan

from cospeech.gestures import Gestures
from cospeech.plan import Note, Stroke, Voice
from cospeech.report import to_html

MARKUP = "</script><img/src=x> <b>&amp;</b> <!-- {{7*7}}"


class Page(HTMLParser):
    def __init__(self, html):
        super().__init__()
        self.tags, self.texts, self.open = [], [], None
        self.feed(html)

    def handle_starttag(self, tag, attrs):
        self.tags.append((tag, dict(attrs)))
        self.open = dict(attrs).get("id", tag)

    def handle_endtag(self, tag):
        self.open = None

    def handle_data(self, data):
        self.texts.append((self.open, data))

    def within(self, name):
        return [text for tag, text in self.texts if tag == name]

    @property
    def text(self):
        shown = (text for tag, text in self.texts if tag not in ("script", "style", "timeline"))
        return " ".join(" ".join(shown).split())

    @property
    def timeline(self):
        return json.loads(self.within("timeline")[0])


def stroke(apex_s, salience):
    return Stroke(
        start_s=apex_s - 0.2,
        apex_s=apex_s,
        end_s=apex_s + 0.2,
        hand="left",
        size=1,
        surprisal=4 * salience,
        salience=salience,
    )


@pytest.fixture(scope="module")
def page():
    late = Note(kind="late", message="Starts 0.4 s late.")
    lines = [make_line(1, 3, "First big idea", {1: 2.0}), make_line(4, 11, "Second", notes=[late])]
    gestures = Gestures.none(10)
    speed = np.where(np.abs(np.arange(len(gestures.speed)) - 200) < 10, 3, 0).astype(np.float32)
    gestures = replace(gestures, speed=speed, hands=np.arange(len(speed)) < 500)
    plan = make_plan(lines, 10, [stroke(2.0, 0.9), stroke(3.5, 0.2)])
    return Page(to_html(plan, gestures, "out.mp4"))


def test_lines_with_notes_come_first_and_accents_are_marked(page):
    assert page.text.index("Second Late Starts 0.4 s late.") < page.text.index("First big idea")
    assert page.within("mark") == ["big"]
    assert "Lines 2 Strokes followed 1 of 2 Need attention 1" in page.text
    assert "af_heart" in page.text


def test_everything_shares_one_time_axis(page):
    timeline = page.timeline
    assert timeline["duration"] == 11
    assert [(s[2], s[3], s[5]) for s in timeline["strokes"]] == [(2, 0.9, True), (3.5, 0.2, False)]
    assert [s[6] for s in timeline["strokes"]] == [3.6, 0.8]
    assert timeline["words"][1] == [1.667, 2.333, "big", 2.0]

    def height(curve, time_s):
        point = base64.b64decode(curve["points"])[round(time_s / curve["step"])]
        return (point - 1) / 254 if point else None

    speed, pitch = timeline["speed"], timeline["pitch"]
    assert [height(speed, t) for t in (1, 2, 6)] == [0, 3 / speed["high"], None]
    assert height(pitch, 0.9) is None and height(pitch, 3.1) is None
    hz = pitch["low"] * (pitch["high"] / pitch["low"]) ** height(pitch, 10.9)
    assert hz == pytest.approx(180, abs=1)


def test_markup_shows_as_text():
    note = Note(kind="too_long", message=MARKUP)
    plan = make_plan([make_line(0, 1, MARKUP, notes=[note], speaker=MARKUP)], 1)
    page = Page(to_html(plan, Gestures.none(1), "<img>.mp4"))
    assert page.text.count(MARKUP) == 3
    assert page.timeline["lines"][0][2] == MARKUP
    tags = [tag for tag, _ in page.tags]
    assert "img" not in tags and tags.count("script") == 2


def test_a_voices_file_name_shows_as_text():
    line = make_line(0, 1).model_copy(update={"voice": Voice(name="af_heart", matched=MARKUP)})
    notes = (Note(kind="stock_voice", message=MARKUP),)
    plan = make_plan([line], 2).model_copy(update={"notes": notes})
    assert Page(to_html(plan, Gestures.none(2), "talk.mp4")).text.count(MARKUP) == 2


def test_the_page_loads_only_the_video_beside_it():
    name = 'http: it\'s "100%" #1? 講演.mp4'
    html = to_html(make_plan([], 1), Gestures.none(1), name)
    links = [attrs[key] for _, attrs in Page(html).tags for key in ("src", "href") if key in attrs]
    assert [unquote(link) for link in links] == ["data:,", name]
    assert re.fullmatch(r"[\w%.]+", links[1], re.ASCII)
    assert not re.search(r"https?://|@import|url\(", html)
