"""The phonemes that a glossary asks for."""

from collections.abc import Callable
from itertools import pairwise

import regex

from cospeech.errors import ScriptError
from cospeech.language.align import phonemize_words
from cospeech.language.alphabet import VOWELS, from_ipa, strange_symbols, to_kokoro, with_stress
from cospeech.language.offered import Language
from cospeech.plan import Term

MAX_SAY_CHARS = 200


def is_phonemes(say: str) -> bool:
    return say.strip().startswith("/") or say.strip().endswith("/")


def problem(say: str) -> str | None:
    """What is wrong with a pronunciation in any language, and the remedy."""
    say = say.strip()
    if len(say) > MAX_SAY_CHARS:
        return f"is longer than {MAX_SAY_CHARS} characters. Shorten it."
    if not is_phonemes(say):
        return None if regex.search(r"[\p{L}\d]", say) else "has no letters. Spell it as it sounds."
    remedy = "Write IPA between slashes, as in /ˈkjuːb/, or a respelling without them."
    if not regex.fullmatch(r"/[^/]*/", say):
        return f"needs one slash at each end. {remedy}"
    if strange := strange_symbols(say[1:-1]):
        return f"has {strange[0]!r}, which is not a phoneme that the voice knows. {remedy}"
    return f"has no vowel. {remedy}" if VOWELS.isdisjoint(from_ipa(say[1:-1])) else None


def said(entry: Term, language: Language, read: Callable[[str], list[str]]) -> list[str]:
    """The phonemes of each spoken word. ``read`` gives those of ordinary text."""
    say = (entry.say or "").strip()
    if wrong := problem(say):
        raise ScriptError(f"the pronunciation of {entry.term!r} {wrong}")
    if is_phonemes(say):
        words = from_ipa(say[1:-1], language).split()
        return words if "ˈ" in "".join(words) else [with_stress(w, language) for w in words]
    # In "koo-ber-NET-eez" the capitals are the stress, and no acronym.
    pieces = regex.split(r"(?<!\S)((?=\S*\p{Ll})(?=\S*\p{Lu}{2})\p{L}+(?:-\p{L}+)+)(?!\S)", say)
    words = []
    for at, piece in enumerate(pieces):
        words += [_stressed(piece, language)] if at % 2 else read(piece)
    if not words:
        raise ScriptError(f"the pronunciation of {entry.term!r} has no sound. Respell it.")
    return words


def _stressed(respelling: str, language: Language) -> str:
    phonemes = ""
    for syllable in respelling.split("-"):
        sound = to_kokoro(phonemize_words([syllable.lower()], language.espeak_voice)[0], language)
        stressed = syllable.isupper()
        phonemes += with_stress(sound, language) if stressed else regex.sub("[ˈˌ]", "", sound)
    return phonemes


def share_out(words: list[str], count: int) -> list[str]:
    """Spoken words for ``count`` written ones. If they are too few, they are cut at syllables."""
    words, vowel = list(words), f"[{''.join(sorted(VOWELS))}]"
    onset = regex.compile(rf"(?<={vowel}.*)(?!{vowel})[^ˈˌːʰʲ\u0303][ˈˌ]?{vowel}")
    while len(words) < count:
        cuts = [(i, cut.start()) for i, word in enumerate(words) if (cut := onset.search(word))]
        if not cuts:
            return words + [""] * (count - len(words))
        i, cut_at = cuts[0]
        words[i : i + 1] = words[i][:cut_at], words[i][cut_at:]
    edges = [len(words) * i // count for i in range(count + 1)]
    return [" ".join(words[start:end]) for start, end in pairwise(edges)]


def possessive(phonemes: str) -> str:
    """With the English 's."""
    last = phonemes[-1]
    return phonemes + ("ɪz" if last in "szʃʒʧʤ" else "s" if last in "ptkfθ" else "z")
