"""Whisper on one window of sound: its language, its tokens, and when each token is said."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np
import torch
from scipy.ndimage import median_filter, uniform_filter1d
from transformers import WhisperForConditionalGeneration, WhisperProcessor

from cospeech.device import device
from cospeech.errors import OptionError
from cospeech.hearing import RATE_HZ
from cospeech.hearing.pretrained import load_pretrained
from cospeech.hub import fetch
from cospeech_models.monotonic import first_columns

WINDOW_S = 30
_STEP_S = 0.02  # of the encoder's output
_MOST_TOKENS = 440  # the decoder has 448 positions


@dataclass(frozen=True)
class Window:
    encoding: torch.Tensor  # [1, 1500, width]
    duration_s: float


class Whisper:
    def __init__(self, name: str) -> None:
        self._processor = WhisperProcessor.from_pretrained(fetch(name), local_files_only=True)
        self._model = load_pretrained(WhisperForConditionalGeneration, name)
        self._settings: Any = self._model.generation_config

    def encode(self, sound_16k: np.ndarray) -> Window:
        features = self._processor(sound_16k, sampling_rate=RATE_HZ, return_tensors="pt")
        encoder = self._model.get_encoder()
        encoding = encoder(features.input_features.to(device())).last_hidden_state
        return Window(encoding, len(sound_16k) / RATE_HZ)

    def language(self, window: Window) -> str:
        logits, tags = self._opening(window), self._settings.lang_to_id
        return max(tags, key=lambda tag: logits[tags[tag]]).strip("<|>")

    def no_speech_probability(self, window: Window) -> float:
        return float(self._opening(window).softmax(0)[self._settings.no_timestamps_token_id - 1])

    def tokens(self, window: Window, lang: str) -> Iterator[tuple[int, float]]:
        """The greedy reading, each token with its log probability."""
        ids, past, end = self._prompt(lang), None, self._settings.eos_token_id
        for count in range(_MOST_TOKENS):
            output = self._decode(window, ids, cache=past, use_cache=True)
            logits = output.logits[0, -1]
            logits[self._settings.suppress_tokens] = logits[end + 1 :] = -torch.inf
            if not count:
                logits[self._settings.begin_suppress_tokens] = -torch.inf
            token = int(logits.argmax())
            if token == end:
                return
            yield token, float(logits.log_softmax(0)[token])
            ids, past = [token], output.cache

    def hear(self, sound_16k: np.ndarray, lang: str) -> str:
        """The greedy reading. Sound over 30 s is cut at its quietest moments."""
        texts = []
        while samples := window_samples(sound_16k):
            if sound_16k[:samples].any():
                window = self.encode(sound_16k[:samples])
                texts.append(self.text([token for token, _ in self.tokens(window, lang)]).strip())
            sound_16k = sound_16k[samples:]
        return " ".join(texts)

    def text(self, tokens: Sequence[int]) -> str:
        return self._processor.tokenizer.decode(tokens, clean_up_tokenization_spaces=False)

    def times_s(self, window: Window, lang: str, tokens: Sequence[int]) -> np.ndarray:
        """When each token starts, then when the last ends, by where the decoder looks."""
        prompt = self._prompt(lang)
        # Only the slow kind of attention gives its weights.
        self._model.set_attn_implementation("eager")
        ids = [*prompt, *tokens, self._settings.eos_token_id]
        layers = self._decode(window, ids, output_attentions=True, use_cache=False).cross_attentions
        self._model.set_attn_implementation("sdpa")
        steps = max(1, round(window.duration_s / _STEP_S))
        heads = torch.stack(
            [layers[layer][0, head, :, :steps] for layer, head in self._settings.alignment_heads]
        )  # [heads, ids, steps]
        heads = heads / heads.sum(2, keepdim=True)
        heads = (heads - heads.mean(1, keepdim=True)) / (heads.std(1, keepdim=True) + 1e-9)
        # A position looks at the sound of the token that it predicts.
        looks = median_filter(heads[:, len(prompt) - 1 : -1].cpu().numpy(), (1, 1, 7)).mean(0)
        return first_columns(looks) * _STEP_S

    def _prompt(self, lang: str) -> list[int]:
        settings = self._settings
        tag = f"<|{lang.lower().partition('-')[0]}|>"
        if tag not in settings.lang_to_id:
            raise OptionError(f"Whisper has no language {lang!r}. Use a code such as en or es.")
        return [
            settings.decoder_start_token_id,
            settings.lang_to_id[tag],
            settings.task_to_id["transcribe"],
            settings.no_timestamps_token_id,
        ]

    def _opening(self, window: Window) -> torch.Tensor:
        start = [self._settings.decoder_start_token_id]
        return self._decode(window, start, use_cache=False).logits[0, 0].cpu()

    def _decode(self, window: Window, ids: list[int], **options: object) -> Any:
        inputs = torch.tensor([ids], device=window.encoding.device)
        return self._model(encoder_outputs=(window.encoding,), decoder_input_ids=inputs, **options)


def window_samples(sound_16k: np.ndarray, most_s: float = WINDOW_S) -> int:
    """How much of the sound the next window takes: all of it, or up to its quietest late moment."""
    earliest, latest = round(most_s * RATE_HZ / 2), round(most_s * RATE_HZ)
    if len(sound_16k) <= latest:
        return len(sound_16k)
    power = uniform_filter1d(np.square(sound_16k[earliest:latest]), RATE_HZ // 3)
    return earliest + int(power.argmin())
