"""A manifest gives the same rows however it was saved, or says what is wrong with it."""

import csv
import io
import unicodedata
from contextlib import suppress

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from cospeech.client.manifest import COLUMNS, ManifestError, read_manifest

ROWS = [
    {"video": "talks/Café déjà vu.mp4", "script": "es/one, two; three.srt", "lang": "es"},
    {"video": "#1 lecture.mov", "voice": "af_heart", "gestures": "off"},
    {"video": 'the "best".mp4', "script": "best.txt"},
]
HEADER = ["video", "script", "voice", "lang", "gestures"]


@pytest.fixture(scope="module")
def read(tmp_path_factory):
    path = tmp_path_factory.mktemp("manifest") / "batch.csv"

    def read(content):
        path.write_bytes(content.encode() if isinstance(content, str) else content)
        return list(read_manifest(path))

    return read


@st.composite
def saved(draw):
    delimiter = draw(st.sampled_from(",;\t|"))
    header = draw(st.permutations(HEADER))
    case = draw(st.sampled_from([str.lower, str.upper, str.title]))
    table = [list(map(case, header)), *([row.get(name, "") for name in header] for row in ROWS)]
    if draw(st.booleans()):
        table = [[str(number or ""), *row] for number, row in enumerate(table)]
    width = len(table[0])
    table = [row + [""] * draw(st.integers(0, 2)) for row in table]
    for _ in range(draw(st.integers(0, 3))):
        table.insert(draw(st.integers(0, len(table))), draw(st.sampled_from([[], [""] * width])))
    table[:0] = draw(st.sampled_from([[], [["Spring talks, 2026"]], [["Video"], ["by Ana", "x"]]]))
    quoting = draw(st.sampled_from([csv.QUOTE_MINIMAL, csv.QUOTE_ALL]))
    pad = draw(st.sampled_from(["", " "]))

    def cell(text):
        out = io.StringIO()
        csv.writer(out, delimiter=delimiter, quoting=quoting, lineterminator="").writerow([text])
        return pad + out.getvalue() + pad if text else ""

    lines = [delimiter.join(map(cell, row)) for row in table]
    lines[:0] = draw(st.sampled_from([[], [f"sep={delimiter}"]]))
    end = draw(st.sampled_from(["\n", "\r\n", "\r", "\r\r\n"]))
    text = end.join(lines) + draw(st.sampled_from(["", end, end + "\x1a"]))
    encoding = draw(st.sampled_from(["utf-8", "utf-8-sig", "utf-16", "utf-32", "cp1252"]))
    if encoding != "cp1252":
        text = unicodedata.normalize(draw(st.sampled_from(["NFC", "NFD"])), text)
    return text.encode(encoding)


@settings(max_examples=150)
@given(content=saved())
def test_every_way_of_saving_gives_the_same_rows(read, content):
    assert [row.cells for row in read(content)] == ROWS


@given(body=st.text(alphabet='a.,;"\n\r #\t\\é', max_size=30))
def test_any_text_gives_clean_rows_or_a_refusal(read, body):
    with suppress(ManifestError):
        for row in read("video,script\n" + body):
            assert row.cells.keys() <= COLUMNS.keys()
            assert all(cell and cell == cell.strip() for cell in row.cells.values())


def test_columns_are_known_by_their_usual_titles(read):
    (row,) = read("ID,Video file,Subtitles,Language code,Output_Path,Notes\n7,a.mp4,a.srt,fr,b,c\n")
    assert row.cells == {"video": "a.mp4", "script": "a.srt", "lang": "fr", "output": "b"}


def test_a_column_of_the_users_own_is_named_and_passed_over(read, caplog):
    assert read("video,Owner\na.mp4,Ana\n")[0].cells == {"video": "a.mp4"}
    assert "'Owner' is not used" in caplog.text


def test_rows_keep_their_line_numbers_past_comments_and_joined_files(read):
    rows = read('video,notes\n# first.mp4 is done\na.mp4,"two\nlines"\n\nvideo,notes\nb.mp4\n')
    assert [(row.line, row.cells["video"]) for row in rows] == [(3, "a.mp4"), (7, "b.mp4")]


@pytest.mark.parametrize(
    ("content", "cause"),
    [
        ("", "empty"),
        ("a.mp4,a.srt\n", "no header"),
        ("video,scirpt\na.mp4,a.srt\n", "'scirpt'. Did you mean script"),
        ("video,French script\na.mp4,a.srt\n", "Did you mean script"),
        ("video,script,subtitles\n", "two columns for the script"),
        ("video,script\none, two.mp4,a.srt\n", "line 2 has more cells"),
        ("video,,script\na.mp4,fr,a.srt\n", "line 2 has a cell in a column with no title"),
        ('video,notes\na.mp4,"open\nb.mp4,\n', "line 2 is not CSV"),
        ('video,script\n"a.mp4,a.srt\nb.mp4",b.srt\n', "line 2 runs over two lines"),
        (b"PK\x03\x04\x14\x00\x06\x00\x08\x00", "Save it as CSV"),
    ],
)
def test_what_is_ambiguous_is_refused_with_its_cause(read, content, cause):
    with pytest.raises(ManifestError, match=cause):
        read(content)
