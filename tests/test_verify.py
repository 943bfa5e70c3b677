"""The check by ear, on lines that Kokoro really speaks."""

import soundfile
from plans import make_line

from cospeech.language import language, pronounce
from cospeech.outputs import PART_RATE_HZ
from cospeech.plan import Note, Term
from cospeech.speech.reading import read
from cospeech.speech.synthesis import vocode
from cospeech.verify import differs, sounds, verify

ENGLISH = language("en")
GLOSSARY = [Term(term="Xqz", say="Margaret")]


def spoken(text):
    said = read(pronounce(text, ENGLISH, GLOSSARY), "af_heart")
    return vocode(said.encoding, said.frames, said.pitch_hz, said.energy, said.style, seed=0)


def test_only_lines_that_differ_are_noted(tmp_path):
    good, named = spoken("The river runs past 20 old mills."), spoken("Ask Xqz.")
    earlier = (Note(kind="misheard", message="old"), Note(kind="late", message="kept"))
    cases = [
        ("The river runs past twenty old mills.", good, False),
        ("Ask Xqz.", named, False),
        ("We sold the house in winter.", good, True),
        ("The river runs past 20 old mills.", good[: len(good) // 2], True),
        ("Hello there.", 0 * named, True),
    ]
    lines = [make_line(0, 2, text, notes=earlier) for text, _, _ in cases]
    parts = [tmp_path / f"{number}.flac" for number in range(len(cases))]
    for part, (_, sound, _) in zip(parts, cases, strict=True):
        soundfile.write(part, sound, PART_RATE_HZ)
    checked = verify(lines, parts, "en-us", GLOSSARY)
    assert [[note.kind for note in line.notes] for line in checked] == [
        ["late", "misheard"] if wrong else ["late"] for _, _, wrong in cases
    ]
    assert "river runs" in checked[2].notes[-1].message
    assert "nothing" in checked[4].notes[-1].message


def test_a_homophone_is_no_error_but_a_few_words_lost_from_a_long_line_are():
    assert not differs(sounds("Their two knights", ENGLISH), sounds("They're 2 nights.", ENGLISH))
    text = "We walked along the coast for three days, slept in small hotels, and ate fish nightly."
    assert differs(sounds(text, ENGLISH), sounds(text.replace("small hotels", ""), ENGLISH))
