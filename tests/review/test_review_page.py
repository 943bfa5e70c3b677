"""The review page and the report, in Chromium."""

import os
import signal
from pathlib import Path
from urllib.parse import urlsplit

import numpy as np
import pytest
from playwright.sync_api import expect
from reviews import MARKUP, TONE_S, Review, first_piece, forget_pieces, load, press

from cospeech.media.sound import TRACK_RATE_HZ, read_sound
from cospeech.plan import Plan

expect.set_options(timeout=60_000)


def keys(page, *names):
    for name in names:
        page.keyboard.press(name)


def retype(page, text):
    page.keyboard.press("ControlOrMeta+a")
    page.keyboard.type(text)


def played(page):
    """The first piece's left channel, float32 [samples]."""
    first_piece(page)
    code = "[...pieces[0].buffer.getChannelData(0)].join()"
    return np.array(page.evaluate(code).split(","), np.float32)


def test_markup_shows_as_text_in_the_review_and_only_its_own_server_is_asked(page, review):
    asked = []
    page.on("request", lambda request: asked.append(request.url))
    load(page, review.address)
    first = page.locator(".row").first
    expect(first).to_have_id("line-0003")  # it needs attention
    assert first.text_content().count(MARKUP) == 3 and "<b>Done</b>" in first.text_content()
    expect(page.locator("#text")).to_have_value("<b>Done</b>")
    keys(page, "g")
    for place in ("#source", "#line-title", "#line-notes", "#remarks", "#terms"):
        expect(page.locator(place)).to_contain_text(MARKUP)
    expect(page.locator("#caption")).to_have_text("<b>Done</b>")
    assert not page.locator("img, #caption *, #words b, .row p[lang] b").count()
    assert all(url.startswith(review.address) for url in asked)
    assert not page.context.cookies()


def test_markup_shows_as_text_in_the_report(page, dubbed):
    page.goto(dubbed.with_name("out.html").as_uri())
    assert page.locator("main").text_content().count(MARKUP) == 4
    page.locator(".time").first.click()
    expect(page.locator("#caption")).to_have_text("<b>Done</b>")
    assert not page.locator("img, #caption *, li p[lang] b").count()


def test_the_switch_plays_an_original_that_the_browser_cannot(page, review):
    load(page, review.address)
    keys(page, "j", "j", "o", "Enter")
    onset_s = np.argmax(np.abs(played(page)) > 0.05) / TRACK_RATE_HZ
    assert 2.3 + onset_s == pytest.approx(TONE_S[0], abs=0.05)
    # It stops at the line's end, and the picture has come along.
    expect(page.locator("#clock")).to_contain_text("0:04.5")
    expect(page.locator("#play")).to_have_text("Play")
    assert page.evaluate("document.querySelector('video').currentTime") > 2.4
    expect(page.locator("#unplayable")).to_be_hidden()


def test_the_sound_plays_where_the_picture_cannot(page, review):
    page.route("**/video?*", lambda route: route.abort())
    load(page, review.address)
    expect(page.locator("#unplayable")).to_be_visible()
    keys(page, "Enter")
    assert np.abs(played(page)).max() > 0.01


def test_tab_reaches_every_control_and_shows_where_it_is(page, review):
    page.set_viewport_size({"width": 360, "height": 700})
    load(page, review.address)
    assert page.evaluate("document.documentElement.scrollWidth") == 360
    outlined = """() => {
      const focused = document.activeElement;
      const shown = focused.type === "radio" ? focused.parentElement : focused;
      return getComputedStyle(shown).outlineStyle === "solid" && (focused.id || focused.name);
    }"""
    page.locator("#undo").focus()
    reached = []
    while "chart" not in reached and len(reached) < 40:
        keys(page, "Tab")
        reached.append(page.evaluate(outlined))
    wanted = "export play dub find lines text start end speed voice word stroke say speak zoom-in"
    assert {*wanted.split(), "chart"} <= set(reached) and False not in reached
    keys(page, "?")
    expect(page.locator("#key-list")).to_contain_text("Undo")


def test_a_dub_is_mended_by_keyboard_through_a_reload_and_a_crash(page, plan, tmp_path):
    status, row = page.locator("#status"), page.locator("#line-0002")
    with Review(plan) as review:
        load(page, review.address)
        keys(page, "/", *"hills", "Enter", "e")
        retype(page, "Mountains rise.")
        keys(page, "Tab", "Tab", "Tab")
        retype(page, "9")
        press(page, "Enter")
        expect(page.locator("#mistake")).to_contain_text("line 0002, speed: ")
        retype(page, "1")
        keys(page, "Escape", "/", "Backspace", "Escape", "k", "j")  # what is typed stays
        press(page, "Enter")
        expect(row).to_contain_text("Mountains rise.")
        played(page)  # or this sound could come late, and be taken for the next edit's
        keys(page, "w", "ArrowRight", "Tab", "End", "Tab", *"rice")
        forget_pieces(page)
        press(page, "Enter")
        preview = played(page)
        keys(page, "Escape")
        press(page, "u")
        expect(page.locator("#words .pinned")).to_have_count(0)
        press(page, "r")
        page.reload()
        expect(page.locator("#words .pinned.respelt")).to_have_text("rise.")
        expect(status).to_have_text("1 line not exported")
        review.stop(signal.SIGKILL)
        keys(page, "u")
        expect(page.locator("#trouble")).to_contain_text("has stopped")

    # Stands in for the user's browser, and notes its command line.
    opener, noted = tmp_path / "opener", tmp_path / "arguments"
    os.mkfifo(noted)
    opener.write_text(f'#!/bin/sh\necho "$@" > "{noted}"\n')
    opener.chmod(0o700)
    with Review(plan, "--browser", env=os.environ | {"BROWSER": str(opener)}) as review:
        given = noted.read_text().strip()
        assert urlsplit(review.address).path.strip("/") not in given
        assert Path.from_uri(given).parent.stat().st_mode & 0o077 == 0
        load(page, given)
        expect(page.locator("#offer")).to_contain_text("Line 0002: text “Mountains rise.”")
        press(page, "Enter")
        press(page, "Control+s")
        expect(status).to_have_text("Exported to out.mp4")
        keys(page, "g", *"river", "Tab", *"rivver")
        press(page, "Enter")
        expect(page.locator("#terms")).to_contain_text("rivver")
        expect(page.locator("#line-0001")).to_contain_text("spoken again")
        said = review.stop()
        assert review.process.returncode == 0
        assert said.startswith("warning: some edits were not exported") and said.count("\n") == 1

    exported = Plan.model_validate_json(plan.read_bytes())
    line = exported.lines[1]
    assert (line.text, line.pronunciations) == ("Mountains rise.", {"rise": "rice"})
    assert line.words[1].pinned and line.words[1].apex_s == exported.strokes[-1].apex_s
    final = read_sound(plan.with_name("out.mp4"), TRACK_RATE_HZ, line.start_s - 0.1, line.end_s)
    assert np.corrcoef(final, preview[: len(final)])[0, 1] > 0.98
    assert not list(plan.parent.glob(".*"))
