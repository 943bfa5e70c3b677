"""Reading a glossary, and saying its terms."""

import csv
import io
import time

import pytest
from hypothesis import given
from hypothesis import strategies as st

from cospeech.errors import CospeechError
from cospeech.glossary import read_glossary, terms_in
from cospeech.language import language, pronounce
from cospeech.language.terms import MAX_TERMS
from cospeech.plan import Term

ENGLISH = language("en")
NGUYEN, CAFE = Term(term="Nguyen", say="/wɪn/"), Term(term="café noir", say="kaffay nwar")


def glossary(**entries):
    return [Term(term=term.replace("_", " "), say=say) for term, say in entries.items()]


def said(text, entries=(), spoken=ENGLISH):
    return [token.phonemes for token in pronounce(text, spoken, entries)]


@pytest.fixture(scope="module")
def read(tmp_path_factory):
    path = tmp_path_factory.mktemp("glossary") / "terms.csv"

    def reading(content, encoding="utf-8"):
        path.write_bytes(content if isinstance(content, bytes) else content.encode(encoding))
        return read_glossary(path)

    return reading


def test_a_term_is_said_by_its_respelling_or_phonemes_and_keeps_its_text():
    text = "Ask NGUYEN, (nguyen) or Nguyen’s SQL-based team."
    tokens = pronounce(text, ENGLISH, glossary(Nguyen="/wɪn/", SQL="sequel"))
    assert [token.text for token in tokens] == text.split()
    assert [token.phonemes for token in tokens[1:5]] == ["wˈɪn,", "(wˈɪn)", "ɔɹ", "wˈɪnz"]
    assert tokens[5].phonemes.startswith(said("sequel")[0])
    assert all(token.phonemes[at] == "ɪ" for token in tokens[1:3] for at in token.stresses)


def test_capitals_in_a_respelling_are_its_stress():
    (token,) = pronounce("Kubernetes", ENGLISH, glossary(Kubernetes="koo-ber-NET-eez"))
    assert (token.syllables, [token.phonemes[at] for at in token.stresses]) == (4, ["ɛ"])


def test_a_terms_neighbours_hear_how_it_starts():
    assert said("the Xy", glossary(Xy="/ˈɛks/"))[0] == said("the egg")[0]
    french = said("d'Amiens", glossary(Amiens="/amjɛ̃/"), language("fr"))
    assert french == ["damjˈɛ̃"]


@pytest.mark.parametrize("say", ["/nuˈjɔɹk/", "noo york", "the big apple"])
def test_each_word_of_a_term_has_a_token_and_no_pause_parts_them(say):
    tokens = pronounce("in New York today", ENGLISH, glossary(New_York=say))
    assert [token.text for token in tokens] == ["in", "New", "York", "today"]
    assert tokens[1].boundary == 0


@pytest.mark.parametrize(
    ("text", "found"),
    [
        ("Tell us about the US", ["US"]),
        ("Tell us about IOS", []),
        ("new york times, New York", ["New York Times", "New York"]),
        ("New, York", ["York"]),
        ("don't, Yorkshire, york.example, 3.5", []),
        ("C++ and Don's", ["C++", "Don"]),
    ],
)
def test_terms_in_a_text_are_those_that_change_how_it_is_said(text, found):
    names = ("US", "iOS", "York", "New York Times", "New York", "Don", "3", "C++")
    entries = [Term(term=name, say="/blɑb/") for name in names]
    entries.append(Term(term="tell", translation="dire"))
    assert [entry.term for entry in terms_in(text, entries)] == found
    assert said(text, terms_in(text, entries)) == said(text, entries)
    assert (said(text) != said(text, entries)) == bool(found)


def test_a_later_entry_wins():
    entries = glossary(Nguyen="noo yen", nguyen="/wɪn/")
    assert terms_in("Nguyen", entries) == (entries[1],)
    assert said("Nguyen", entries) == ["wˈɪn"]


@pytest.mark.parametrize("say", ["/w3n/", "/wɪn", "//", "/pst/", "?!"])
def test_a_bad_pronunciation_names_its_term(say):
    with pytest.raises(CospeechError, match="'Nguyen'"):
        pronounce("Ask Nguyen", ENGLISH, glossary(Nguyen=say))


def test_an_hours_lines_are_searched_quickly_for_thousands_of_terms():
    entries = [Term(term=f"name{number}", say="name") for number in range(5000)]
    start_s = time.process_time()
    for number in range(1000):
        assert len(terms_in(f"This line is about name{number} and no other.", entries)) == 1
    assert time.process_time() - start_s < 5


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16"])
@pytest.mark.parametrize(
    "content",
    [
        "Nguyen,/wɪn/\ncafé noir,kaffay nwar",
        "Term;Say;Translation\r\nNguyen;/wɪn/;\r\n;;\r\ncafé noir ; kaffay nwar;\r\n",
        "notes\tpronunciation\tterm\na, b\t/wɪn/\tNguyen\n\tkaffay nwar\tcafé noir\n",
        'sep=,\r"Nguyen", "/wɪn/"\r"café\rnoir","kaffay nwar"',
        "id,term,say,translation\n1,Nguyen,/wɪn/,\n2,café noir,kaffay nwar,\n",
        "# Names\nNguyen = /wɪn/\n\ncafé noir=kaffay nwar\n",
        "Names for the talk,,\n\nterm,say,translation\nNguyen,/wɪn/,\ncafé noir,kaffay nwar,\n",
    ],
)
def test_a_glossary_is_read_however_it_was_saved(read, content, encoding):
    assert read(content, encoding) == (NGUYEN, CAFE)


@pytest.mark.parametrize(
    ("content", "cause"),
    [
        ("a,b\nc,d,e,f", "line 2 .* too many columns"),
        ("a,b\n,d", "line 2 .* no term"),
        ("a,b\nc,d\ne = f", "line 3 .* another separator"),
        ("a = b\nc = d\ne,f", "line 3 .* one '='"),
        ("a = b = c", "line 1 .* one '='"),
        ('a,b\nc,"d\ne,f\n', "line 2 .* quotation mark"),
        ("term,french\na,b", "line 1 .* heading"),
        ("a,b\nNguyen,/w3n/", "line 2 .* 'Nguyen'"),
        ("term,say\n", "no terms"),
        (b"PK\x03\x04\x00\x00\x01", "not text"),
        pytest.param("a,b\n" * (MAX_TERMS + 1), "over 20,000", id="long"),
    ],
)
def test_an_unclear_glossary_is_refused(read, content, cause):
    with pytest.raises(CospeechError, match=cause):
        read(content)


CELLS = st.from_regex(r"[a-dé]{1,5}([ ,;'\"-][A-Dñ]{1,5}){0,2}", fullmatch=True)
ENTRIES = st.builds(Term, term=CELLS, say=st.none() | CELLS, translation=st.none() | CELLS)


@given(st.lists(ENTRIES, min_size=1, max_size=5), st.sampled_from(",;\t"))
def test_what_a_spreadsheet_writes_is_read_back(read, entries, separator):
    text = io.StringIO()
    rows = [(entry.term, entry.say, entry.translation) for entry in entries]
    csv.writer(text, delimiter=separator).writerows([("term", "say", "translation"), *rows])
    assert read(text.getvalue(), "utf-8-sig") == tuple(entries)


@given(st.binary(max_size=40) | st.text('ab/ ,;=#"\t\r\n', max_size=40))
def test_any_file_gives_terms_or_one_line(read, content):
    try:
        assert all(entry.term.strip() for entry in read(content))
    except CospeechError as error:
        assert "\n" not in str(error)


@given(st.lists(st.sampled_from(["New", "York", "York's", "(York)", "$5", "C++", "—", "a"])))
def test_tokens_keep_the_written_text(words):
    text = " ".join(["So", *words])
    entries = [*glossary(New_York="/nu/", York="yorick the third"), Term(term="C++", say="see")]
    assert " ".join(token.text for token in pronounce(text, ENGLISH, entries)) == text
