"""A translation model, which gives several candidates for each text."""

import warnings
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from typing import Any

from transformers import AutoModelForSeq2SeqLM, AutoTokenizer, GenerationConfig

from cospeech.errors import ModelError
from cospeech.hearing.pretrained import load_pretrained, quietly
from cospeech.translation.choice import Chosen, unsupported

BEAMS = 8
MAX_TOKENS = 400
_LEAST_SCORES = 60_000_000  # a batch's memory is its scores: one a beam, a step and a word
# How Marian models with several targets name ours, by preference.
_MARIAN_TAGS = {
    "en": ("eng", "en"),
    "es": ("spa", "es"),
    "fr": ("fra", "fr"),
    "it": ("ita", "it"),
    "pt": ("pob", "pt_BR", "pt_br", "por", "pt"),
    "hi": ("hin", "hi"),
}


@dataclass(frozen=True)
class Candidate:
    text: str
    score: float  # the mean log probability of its tokens


class Network:
    def __init__(self, chosen: Chosen, source: str, target: str) -> None:
        try:
            with quietly(), warnings.catch_warnings():
                warnings.filterwarnings("ignore", "Recommended: pip install sacremoses")
                self._tokenizer: Any = AutoTokenizer.from_pretrained(
                    chosen.folder, local_files_only=True, trust_remote_code=False
                )
            self._model = load_pretrained(AutoModelForSeq2SeqLM, chosen.folder).float()
        except Exception as error:  # each of a model's files has a reader with errors of its own
            cause = " ".join(str(error).split())[:120]
            raise ModelError(
                f"the translator {chosen.name} cannot be loaded ({cause}). "
                "Check that its folder holds the whole model and its tokenizer."
            ) from error
        steering = self._steering(source, target)
        if not steering:
            raise unsupported(chosen.name, source, target)
        self._prefix, first_token = steering
        # Only the model's tokens are kept: its own limits on length would cut sentences short.
        own = self._model.generation_config
        self._model.generation_config = GenerationConfig(
            decoder_start_token_id=own.decoder_start_token_id,
            eos_token_id=own.eos_token_id,
            pad_token_id=own.pad_token_id,
            forced_bos_token_id=first_token,
            suppress_tokens=[self._tokenizer.unk_token_id, self._tokenizer.pad_token_id],
            renormalize_logits=True,
            num_beams=BEAMS,
            num_return_sequences=BEAMS,
            return_dict_in_generate=True,
            output_scores=True,
        )

    @property
    def takes_orders(self) -> bool:
        """Whether it is told its task in plain words that end in a colon, as T5 is."""
        return self._prefix.endswith(": ")

    def can_spell(self, word: str) -> bool:
        return self._tokenizer.unk_token_id not in self._tokenizer(word).input_ids

    def translate(self, texts: Sequence[str]) -> list[list[Candidate]]:
        """Each text's finished candidates, the likeliest first."""
        found: dict[str, list[Candidate]] = {}
        for batch, steps in self._batches(list(dict.fromkeys(texts))):
            found.update(zip(batch, self._search(batch, steps), strict=True))
        return [found[text] for text in texts]

    def _batches(self, texts: list[str]) -> Iterator[tuple[list[str], int]]:
        steps = {text: 2 * len(self._tokenizer(text).input_ids) + 12 for text in texts}
        texts = sorted(texts, key=steps.__getitem__, reverse=True)
        scores = max(_LEAST_SCORES, self._model.num_parameters() // 4)
        while texts:
            most = min(steps[texts[0]], MAX_TOKENS)
            count = max(1, scores // (BEAMS * most * self._model.config.vocab_size))
            yield texts[:count], most
            texts = texts[count:]

    def _search(self, texts: list[str], steps: int) -> Iterator[list[Candidate]]:
        with quietly():
            inputs = self._tokenizer(
                [self._prefix + text for text in texts],
                return_tensors="pt",
                padding=True,
                truncation=True,
                max_length=MAX_TOKENS,
            )
            output = self._model.generate(**inputs.to(self._model.device), max_new_tokens=steps)
        end = self._tokenizer.eos_token_id
        beams = list(zip(output.sequences.tolist(), output.sequences_scores.tolist(), strict=True))
        for first in range(0, len(beams), BEAMS):
            yield [
                Candidate(
                    " ".join(self._tokenizer.decode(ids, skip_special_tokens=True).split()), score
                )
                for ids, score in beams[first : first + BEAMS]
                if end in ids[1:]
            ]

    def _steering(self, source: str, target: str) -> tuple[str, int | None] | None:
        """What goes before a text, and the token that must open its translation."""
        config, tokenizer = self._model.config, self._tokenizer
        if config.model_type == "m2m_100":
            tokens = getattr(tokenizer, "lang_code_to_token", {})
            if source not in tokens or target not in tokens:
                return None
            tokenizer.src_lang = source
            return "", tokenizer.get_lang_id(target)
        if config.model_type == "marian":
            known = tokenizer.supported_language_codes
            tags = [f">>{tag}<<" for tag in _MARIAN_TAGS[target] if f">>{tag}<<" in known]
            if tags:
                return f"{tags[0]} ", None
            return None if known and tokenizer.target_lang != target else ("", None)
        if f"<2{target}>" in tokenizer.get_vocab():  # MADLAD-400
            return f"<2{target}> ", None
        tasks = getattr(config, "task_specific_params", None) or {}
        task = tasks.get(f"translation_{source}_to_{target}")
        return (task["prefix"], None) if task else None
