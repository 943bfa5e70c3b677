"""From eSpeak NG's IPA to the symbols that Kokoro was trained on."""

import unicodedata
from collections.abc import Iterable

import regex

from cospeech.language.offered import Language

_VOWELS = "AIOQWYaeiouyæøœɐɑɒɔəɚɛɜɤɨɪɯʊʌᵊᵻ"
VOWELS = frozenset(_VOWELS)
_SYMBOLS = VOWELS | frozenset(
    " ˈˌːʰʲ\u0303STbcdfhjklmnpqrstvwxzçðŋɕɖɟɡɣɥɰɲɳɴɸɹɻɽɾʁʂʃʈʋʎʒʔʝʣʤʥʦʧʨβθχ"
)
_V = f"[{_VOWELS}]"
_C = f"[^{_VOWELS}ˈˌː ]"
_WEAK = "(?<![ˈˌ])"

# Swaps inside one phoneme, so that the t and ʃ of "nutshell" stay apart.
_JOINED = {"aɪ": "I", "aʊ": "W", "eɪ": "A", "oʊ": "O", "əʊ": "Q", "ɔɪ": "Y", "dʒ": "ʤ", "tʃ": "ʧ"}
_ENGLISH = _JOINED | {"əl": "ᵊl", "n\u0329": "ᵊn", "ɚ": "əɹ", "r": "ɹ", "ɐ": "ə", "ʲ": ""}
_ENGLISH |= {"x": "k", "ç": "k", "ɬ": "l", "\u0303": ""}
_SWAPS = {
    "en-us": _ENGLISH | {"ɜː": "ɜɹ", "o": "ɔ", "e": "A", "ː": "", "ɾ": "T", "ʔ": "t"},
    "en-gb": _ENGLISH | {"eə": "ɛː", "iə": "ɪə", "e": "ɛ", "æ": "a"},
}
_OTHER = _JOINED | {"dz": "ʣ", "ts": "ʦ", "ss": "S", "ɬ": "l", "ʐ": "ʒ", "g": "ɡ"}
# What dictionaries and keyboards have for Kokoro's symbols, and the marks that it does without.
_TYPED = str.maketrans(
    {"'": "ˈ", "’": "ˈ", ":": "ː", "g": "ɡ", "ɝ": "ɜɹ", "ɫ": "l", "ʀ": "ʁ", "ʏ": "y", "ʍ": "w"}
    | dict.fromkeys(".-·‿()ˑ\u0361\u035c\u0329\u032f\u032a\u032c\u031e", "")
)

# Kokoro learned English from misaki's dictionaries, whose habits differ from eSpeak NG's.
_SHARED_HABITS = (
    ("ɹɹ", "ɹ"),
    ("^ə(?=n?$)", "ɐ"),  # a, an
    (f"(?<={_C})ɪ$", "i"),  # the end, really
    ("ɛh$", "ɛə"),  # yeah
    ("^ɛ(?=ks|ɡz|[nŋm].+ˈ)", "ɪ"),  # expect, encourage
    ("^([ˈˌ]?[ɪʌ])ŋ(?=k.*[ˈˌ])", r"\1n"),  # include
    (f"(?<=ˈ.*){_WEAK}ʌ(?=[ms])", "ə"),  # welcome
    # Stressed at its start, "fifteen" is heard as "fifty".
    ("^([θfsn]?)ˈ(ɜ.|ɔ.|ɪf|ɪks|ɛvən|A|In)tˌ?(?=iː?nθ?$)", r"\1ˌ\2tˈ"),
)
_HABITS = {
    "en-us": (
        *_SHARED_HABITS,
        ("^ɡˌənəɹ?$", "ɡˌʌnə"),  # gonna
        ("T$", "t"),  # got a
        ("iə(?=ɹ[iəɪO])", "ɪ"),  # zero
        ("(?<=[ˈˌ])æ(?=ɹ)", "ɛ"),  # carry
        (f"{_WEAK}ɪ(?=[ˈˌ]?{_V})", "i"),  # video
        ("(?<=^ˈɛn|^ˈɛvɹ)ɪ", "i"),  # anything
        ("ᵻ(?![dz]$)", "ə"),  # return
        (f"(?<={_V}.*{_C})ɪ(?=[ˈˌ]|[^ŋkʃʤvzd]|[kʃʤvzd].*[ˈˌ])", "ə"),  # confidence
        ("(?<=j)ʊ(?=l)", "ə"),  # popular
        ("(?<=w[ˈˌ])ɔ(?=nt|l[əɪ])", "ɑ"),  # want, quality
        (f"(?<=ˈ.+){_WEAK}(?=[AIWYæɑ]|O.)", "ˌ"),  # driveway
        ("(?<=[ɹʃ])ᵊ(?=l)", "ə"),  # general
        ("(?<=[tdszʤvp])ə(?=n[tds]?z?$)", "ᵊ"),  # reason
    ),
    "en-gb": (
        *_SHARED_HABITS,
        ("(?<=[tdszʃʒʤʧvpfk])ə(?=n[tds]?z?$)", "ᵊ"),  # mention
    ),
}


def to_kokoro(phonemes: Iterable[str], language: Language) -> str:
    """One word's phonemes, in Kokoro's alphabet."""
    symbols = ""
    for phoneme in phonemes:
        symbols += _swapped(phoneme, _SWAPS.get(language.code, _OTHER))
    symbols = " ".join("".join(symbol for symbol in symbols if symbol in _SYMBOLS).split())
    for pattern, replacement in _HABITS.get(language.code, ()):
        symbols = regex.sub(pattern, replacement, symbols)
    return _stress_at_vowels(symbols)


def from_ipa(ipa: str, language: Language | None = None) -> str:
    """Phonemes as a dictionary prints them, in Kokoro's alphabet."""
    swaps = _SWAPS.get(language.code if language else "", _OTHER)
    return _stress_at_vowels(_swapped(ipa.translate(_TYPED), swaps))


def strange_symbols(ipa: str) -> list[str]:
    return [symbol for symbol in from_ipa(ipa) if symbol not in _SYMBOLS]


def _swapped(phonemes: str, swaps: dict[str, str]) -> str:
    for ipa, symbol in swaps.items():
        phonemes = phonemes.replace(ipa, symbol)
    # Kokoro has the nasal tilde as a symbol of its own.
    return unicodedata.normalize("NFD", phonemes).replace("c\u0327", "ç")


def _stress_at_vowels(symbols: str) -> str:
    """A stress mark stands directly before its vowel."""
    symbols = regex.sub(f"([ˈˌ])({_C}+)(?={_V})", r"\2\1", symbols)
    return regex.sub(f"[ˈˌ](?!{_V})", "", symbols)


def with_stress(phonemes: str, language: Language) -> str:
    """A content word with a primary stress, which eSpeak NG leaves off some, such as "got"."""
    vowels = [vowel.start() for vowel in regex.finditer(_V, phonemes)]
    if "ˈ" in phonemes or not vowels:
        return phonemes
    if "ˌ" in phonemes:
        return "ˈ".join(phonemes.rsplit("ˌ", 1))
    at = vowels[-1 if language.iso == "fr" else 0]
    return f"{phonemes[:at]}ˈ{phonemes[at:]}"


def count_syllables(phonemes: str, language: Language) -> int:
    # The diphthongs that Kokoro has no single symbol for.
    glides = {"en-us": "", "en-gb": "(?:(?<=[ɪʊ])ə)?", "fr": "(?:(?<=y)[ˈˌ]?i)?"}
    glide = glides.get(language.code, "\u0303?[ɪʊ]?")
    return max(1, len(regex.findall(_V + glide, phonemes)))
