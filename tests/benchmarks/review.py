"""The review page in Chromium: how soon an edit is heard, and how smooth the page is.

It works on a copy of the dub. Run it on a machine that is otherwise idle.
"""

import argparse
import shutil
import sys
import tempfile
import time
from pathlib import Path

import numpy as np
from hour import write_hour

from cospeech.editing.sources import outputs_of
from cospeech.outputs import Outputs
from cospeech.plan import Plan

sys.path.append(str(Path(__file__).resolve().parents[1]))

from reviews import Review, chromium, first_piece, forget_pieces, load, new_page, press

LINE_S = 5
TEXTS = (
    "Rivers carve their valleys slowly, and the green hills that stand beside them wear away too.",
    "Every harbour keeps a record of the great storms that reached it, written down in its mud.",
    "A forest shares its water through the roots, so that the oldest trees can feed the youngest.",
    "Nobody expected the small experiment to work, and yet it changed the whole of the field.",
    "The northern lights appear when particles from the sun run into the air above the poles.",
)
# Takes a step on every frame for five seconds. Gives the frames' lengths, and the picture's lag.
FRAMES = """async (step) => {
  const { player } = await import("./transport.js");
  const { $, zoom } = await import("./chart.js");
  const [list, chart, video] = [$("lines"), $("chart"), document.querySelector("video")];
  const down = () => list.dispatchEvent(new KeyboardEvent("keydown", { key: "ArrowDown" }));
  const steps = {
    play: () => {},
    scroll: () => (list.scrollTop += 60),
    pan: () => chart.dispatchEvent(new WheelEvent("wheel", { deltaX: 40 })),
    zoom: (frame) => zoom(frame % 120 < 60 ? 1.12 : 1 / 1.12),
    select: (frame) => frame % 6 || down(),
  };
  const [times, lags] = [[], []];
  while (!(times.at(-1) - times[0] > 5000)) {
    times.push(await new Promise(requestAnimationFrame));
    lags.push(1000 * Math.abs(player.currentTime - video.currentTime));
    steps[step](times.length);
  }
  return [times.slice(1).map((time, index) => time - times[index]), lags];
}"""


def copied(plan, folder):
    own, copy = outputs_of(plan), Outputs.of(folder / "dub.mp4")
    shutil.copyfile(plan, copy.plan)
    shutil.copyfile(own.video, copy.video)
    shutil.copytree(own.parts, copy.parts)
    return copy


def time_edits(page, line):
    page.locator("#find").fill(line.id)
    page.locator(f"#line-{line.id}").click()
    page.locator("#find").fill("")
    print("\n| Spoken, s | Lines spoken | Enter to sound, s |\n| --- | --- | --- |")
    for text in TEXTS:
        page.locator("#start").fill(str(line.cue.start_s))
        page.locator("#end").fill(str(round(line.cue.start_s + LINE_S, 3)))
        page.locator("#text").fill(text)
        forget_pieces(page)
        state = press(page, "Enter").json()
        wait_s = first_piece(page)
        new = next(one for one in state["lines"] if one["id"] == line.id)
        length_s = new["end_s"] - new["start_s"]
        print(f"| {length_s:.1f} | {state['unexported_lines']} | {wait_s:.2f} |")
        page.keyboard.press("Escape")
        page.keyboard.press(" ")
        press(page, "u")


def time_frames(page):
    print("\n| While | Median frame, ms | 95th percentile | Longest |\n| --- | --- | --- | --- |")

    def row(title, step):
        lengths_ms, lags_ms = page.evaluate(FRAMES, step)
        figures = " | ".join(f"{one:.0f}" for one in np.percentile(lengths_ms, [50, 95, 100]))
        print(f"| {title} | {figures} |")
        return lags_ms

    page.keyboard.press("Escape")
    forget_pieces(page)
    page.keyboard.press(" ")
    first_piece(page)
    lags_ms = row("playing", "play")
    page.keyboard.press(" ")
    row("scrolling the lines", "scroll")
    row("choosing a line every sixth frame", "select")
    row("dragging the timeline", "pan")
    row("zooming", "zoom")
    page.locator("#zoom-all").click()
    row("dragging, with the whole video in view", "pan")
    median, worst = np.percentile(lags_ms, [50, 100])
    print(f"\nThe picture's clock was {median:.0f} ms from the sound's, and {worst:.0f} at worst.")


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("plan", type=Path, help="a dub's OUT.plan.json")
    parser.add_argument("--hour", action="store_true", help="repeat the dub until it is an hour")
    arguments = parser.parse_args()
    with tempfile.TemporaryDirectory() as folder, chromium() as browser:
        outputs = copied(arguments.plan, Path(folder))
        path = write_hour(outputs, Path(folder)) if arguments.hour else outputs.plan
        plan = Plan.model_validate_json(path.read_bytes())
        print(
            f"{plan.video.duration_s:.0f} s, {len(plan.lines)} lines, {len(plan.strokes)} strokes"
        )
        page, began = new_page(browser), time.perf_counter()
        with Review(path) as review:
            print(f"Serving after {time.perf_counter() - began:.1f} s")
            review.wait_for("Ready")
            print(f"Ready to speak after {time.perf_counter() - began:.1f} s")
            load(page, review.address)
            drawn = "new Promise((done) => requestAnimationFrame(() => setTimeout(done)))"
            loaded_ms = page.evaluate(f"{drawn}.then(() => performance.now())")
            print(f"The page loaded in {loaded_ms / 1000:.2f} s")
            time_edits(
                page, min(plan.lines, key=lambda one: abs(one.slot.duration_s - 1.1 * LINE_S))
            )
            time_frames(page)


if __name__ == "__main__":
    main()
