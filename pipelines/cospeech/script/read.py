"""Reads a script file, of whichever kind its content shows it to be."""

import re
import unicodedata
from pathlib import Path

from charset_normalizer import from_bytes

from cospeech.errors import ScriptError
from cospeech.script.cues import Script
from cospeech.script.markup import INVISIBLE, strip_markup
from cospeech.script.prose import read_prose
from cospeech.script.rolling import unroll
from cospeech.script.spoken import to_script
from cospeech.script.subrip import is_subrip, read_subrip
from cospeech.script.substation import is_substation, read_substation

MAX_BYTES = 5_000_000
# Left to choose among all code pages, the detector takes short French for Czech.
ENCODINGS = ["utf_8", "utf_16", "utf_32", "cp1252"]
REMEDY = "Give an SRT, WebVTT, ASS or plain text file, saved as UTF-8."
BINARY = re.compile(r"[\x00-\x08]")
OTHER_KINDS = {
    "a PDF": r"%PDF-",
    "RTF": r"\{\\rtf",
    "JSON": r'(?:\[\s*+)?\{\s*+["}]|\[\s*+(?:"[^"]*+"\s*+[,\]]|\[\s*+["\d]|\d[\d.]*+\s*+,)',
    "XML or HTML": r"<(?:\?xml|!doctype|html|tt\b|sami|transcript)",
    "a playlist": r"#EXTM3U",
    "subtitles timed by frame": r"\{\d+\}\{\d*\}|\[\d+\]\[\d*\]|Scenarist_SCC",
}


def read_script(path: Path | str) -> Script:
    try:
        return _parse(_text(Path(path)))
    except ScriptError as error:
        raise ScriptError(f"Cannot use the script {str(path)!r}: {error}") from None


def _text(path: Path) -> str:
    try:
        with path.open("rb") as file:
            content = file.read(MAX_BYTES + 1)
    except OSError as error:
        cause = "it is a folder" if path.is_dir() else str(error.strerror).lower()
        raise ScriptError(f"{cause}. Give the path of a readable file.") from None
    if len(content) > MAX_BYTES:
        raise ScriptError("it is over 5 MB. Check that it is the script, or split it.")
    if (text := decode(content)) is None:
        raise ScriptError(f"it is not text in a known encoding. {REMEDY}")
    return text


def decode(content: bytes) -> str | None:
    """A user's file as text with nothing invisible in it, or None if it is not text."""
    match = from_bytes(content, cp_isolation=ENCODINGS, threshold=1).best()
    text = str(match).rstrip("\0")
    if match is None or BINARY.search(text):
        return None
    return unicodedata.normalize("NFC", INVISIBLE.sub("", text))


def _parse(text: str) -> Script:
    if not text.strip():
        raise ScriptError(f"it is empty. {REMEDY}")
    for kind, signature in OTHER_KINDS.items():
        if re.match(signature, text.lstrip(), re.IGNORECASE):
            raise ScriptError(f"it is {kind}. {REMEDY}")
    # A file that went through two conversions to Windows line ends has both returns.
    rows = [row.strip() for row in text.replace("\r\r\n", "\n").splitlines()]
    if is_substation(rows):
        cues, timed = read_substation(rows), True
    elif is_subrip(rows):
        cues, timed = read_subrip(rows), True
    else:
        cues, timed = read_prose(rows), False
    # Labels and rolling rows carry over in the order of time, which need not be the file's.
    cues.sort(key=lambda cue: cue.start_s)
    script = to_script(unroll([strip_markup(cue) for cue in cues]), timed)
    if not script.cues:
        raise ScriptError("it has no words to speak. Check that it is the right file.")
    return script
