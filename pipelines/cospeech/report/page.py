"""Filling the report's template."""

import os
from urllib.parse import quote

from jinja2 import Environment, PackageLoader, StrictUndefined
from markupsafe import Markup

from cospeech.gestures import Gestures
from cospeech.plan import Plan
from cospeech.report.timeline import followed_apexes_s, timeline

NOTE_TITLES = {
    "too_long": "Too long",
    "late": "Late",
    "past_end": "Past the end",
    "no_person": "No person",
    "no_hands": "No hands",
    "romanised": "Other letters",
    "stock_voice": "Stock voice",
    "voice_over": "Voice-over",
    "pin_missed": "Pin missed",
    "misheard": "Misheard",
    "translation": "Translation",
}
# Where the template names the video. Each has markup, which a script's own words cannot match.
NAMED = (
    "<title>{name}",
    '<video src="{video_url}"',
    "<h1>{name}",
    "hidden>This browser cannot play {name}",
)


def to_html(plan: Plan, gestures: Gestures, video_name: str) -> str:
    """The report for a dub whose video lies beside it under ``video_name``."""
    environment = Environment(
        loader=PackageLoader("cospeech.report", "."),
        autoescape=True,
        undefined=StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
        keep_trailing_newline=True,
    )
    environment.filters["clock"] = _clock
    environment.policies["json.dumps_kwargs"] = {"separators": (",", ":")}
    return environment.get_template("page.html").render(
        **_names(video_name),
        plan=plan,
        voices=list(dict.fromkeys(line.voice.title for line in plan.lines)),
        followed=len(followed_apexes_s(plan)),
        noted=[line for line in plan.lines if line.notes],
        plain=[line for line in plan.lines if not line.notes],
        note_titles=NOTE_TITLES,
        timeline=timeline(plan, gestures),
    )


def renamed(page: str, old_name: str, new_name: str) -> str:
    """The report that ``to_html`` would have made for a video of another name."""
    for place in map(Markup, NAMED):
        page = page.replace(place.format(**_names(old_name)), place.format(**_names(new_name)), 1)
    return page


def shown_name(file_name: str) -> str:
    return os.fsencode(file_name).decode(errors="replace")


def _names(video_name: str) -> dict[str, str]:
    return {"name": shown_name(video_name), "video_url": quote(os.fsencode(video_name))}


def _clock(time_s: float) -> str:
    minutes, tenths = divmod(round(time_s * 10), 600)
    start = f"{minutes // 60}:{minutes % 60:02}" if minutes >= 60 else str(minutes)
    return f"{start}:{tenths / 10:04.1f}"
