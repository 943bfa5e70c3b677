"""From phonemes to their neutral durations and their encodings."""

from dataclasses import dataclass

import torch
from torch import Tensor, nn
from torch.nn import functional

from cospeech_models.kokoro.layers import STYLE_SIZE, BiLSTM, Conv, Linear, on_enough_rows

SYMBOLS = 178


@dataclass(frozen=True)
class Encoding:
    durations: Tensor  # [tokens], in frames, not rounded
    prosody: Tensor  # [tokens, 640], for the contour predictor
    sound: Tensor  # [tokens, 512], for the vocoder


class PhonemeBert(nn.Module):
    """PL-BERT: an ALBERT, so one transformer layer applied twelve times."""

    def __init__(self) -> None:
        super().__init__()
        self.word_embeddings = nn.Embedding(SYMBOLS, 128)
        self.position_embeddings = nn.Embedding(512, 128)
        self.token_type_embeddings = nn.Embedding(2, 128)
        self.embedding_norm = nn.LayerNorm(128, eps=1e-12)
        self.widen = Linear(128, 768)
        self.query, self.key, self.value, self.dense = (Linear(768, 768) for _ in range(4))
        self.attention_norm = nn.LayerNorm(768, eps=1e-12)
        self.ffn, self.ffn_output = Linear(768, 2048), Linear(2048, 768)
        self.ffn_norm = nn.LayerNorm(768, eps=1e-12)
        self.narrow = Linear(768, 512)

    def forward(self, tokens: Tensor) -> Tensor:
        x = self.word_embeddings(tokens) + self.token_type_embeddings.weight[0]
        x = self.widen(self.embedding_norm(x + self.position_embeddings.weight[: len(tokens)]))
        for _ in range(12):
            query, key, value = (
                project(x).view(1, -1, 12, 64).transpose(1, 2)
                for project in (self.query, self.key, self.value)
            )
            heads = functional.scaled_dot_product_attention(query, key, value)
            x = self.attention_norm(x + self.dense(heads[0].transpose(0, 1).flatten(1)))
            hidden = functional.gelu(self.ffn(x), approximate="tanh")
            x = self.ffn_norm(x + self.ffn_output(hidden))
        return self.narrow(x)


class TextEncoder(nn.Module):
    def __init__(self) -> None:
        super().__init__()
        self.bert = PhonemeBert()
        self.prosody_lstms = nn.ModuleList(BiLSTM(512 + STYLE_SIZE) for _ in range(3))
        self.prosody_styles = nn.ModuleList(nn.Linear(STYLE_SIZE, 1024) for _ in range(3))
        self.duration_lstm = BiLSTM(512 + STYLE_SIZE)
        self.duration = Linear(512, 50)
        self.embedding = nn.Embedding(SYMBOLS, 512)
        self.convs = nn.ModuleList(Conv(512, 512, 5) for _ in range(3))
        self.norms = nn.ModuleList(nn.LayerNorm(512) for _ in range(3))
        self.sound_lstm = BiLSTM(512)

    def forward(self, tokens: Tensor, voice: Tensor) -> Encoding:
        """``tokens`` has a pad at each end; ``voice`` is ``[256]``, timbre then manner."""
        manner = voice[STYLE_SIZE:]
        manners = manner.expand(len(tokens), -1)
        prosody = torch.cat([self.bert(tokens), manners], dim=1)
        for lstm, styled in zip(self.prosody_lstms, self.prosody_styles, strict=True):
            gain, shift = styled(manner).chunk(2)
            normed = functional.layer_norm(lstm(prosody), [512], 1 + gain, shift)
            prosody = torch.cat([normed, manners], dim=1)
        durations = self.duration(self.duration_lstm(prosody)).sigmoid().sum(1)

        sound = self.embedding(tokens)
        for conv, norm in zip(self.convs, self.norms, strict=True):
            sound = functional.leaky_relu(norm(on_enough_rows(conv, sound)), 0.2)
        return Encoding(durations, prosody, self.sound_lstm(sound))
