"""Kokoro's published ONNX weights, converted once for our PyTorch network."""

import re
from pathlib import Path
from typing import Any

import torch
from filelock import FileLock
from safetensors import SafetensorError
from safetensors.torch import load_file, save_file
from torch.overrides import TorchFunctionMode

from cospeech import hub
from cospeech.errors import ModelError
from cospeech.memory import release_memory
from cospeech_models.kokoro import Kokoro

# Applied in order to the graph's dotted names.
RENAMES = [
    (r"^encoder\.(predictor\.)?", ""),
    (r"albert_layer_groups\.0\.albert_layers\.0\.", ""),
    (r"^bert\.embeddings\.LayerNorm", "bert.embedding_norm"),
    (r"attention\.LayerNorm", "attention_norm"),
    (r"full_layer_layer_norm", "ffn_norm"),
    (r"embedding_hidden_mapping_in", "widen"),
    (r"^bert_encoder", "bert.narrow"),
    (r"^bert\.(embeddings\.|encoder\.)?(attention\.)?", "text.bert."),
    (r"^text_encoder\.lstms\.(\d)\.fc", lambda m: f"text.prosody_styles.{int(m[1]) // 2}"),
    (r"^text_encoder\.lstms\.(\d)", lambda m: f"text.prosody_lstms.{int(m[1]) // 2}"),
    (r"^text_encoder\.cnn\.(\d\.cnn\.)?(\d)\.0", r"text.convs.\2"),
    (r"^text_encoder\.cnn\.(\d)\.1\.gamma", r"text.norms.\1.weight"),
    (r"^text_encoder\.cnn\.(\d)\.1\.beta", r"text.norms.\1.bias"),
    (r"^text_encoder\.lstm", "text.sound_lstm"),
    (r"^text_encoder", "text"),
    (r"^lstm", "text.duration_lstm"),
    (r"^duration_proj\.linear_layer", "text.duration"),
    (r"^shared", "contour.shared"),
    (r"^(F0|N)_proj", r"contour.\1.out"),
    (r"^(F0|N)\.", r"contour.\1.blocks."),
    (r"^decoder\.decoder", "vocoder"),
    (r"asr_res(\.asr_res)?\.0", "sound_conv"),
    (r"generator\.m_source\.l_linear", "source.mix"),
    (r"\.F0(?=[._])", ".pitch"),
    (r"\.N(?=[._])", ".energy"),
]


class _Undrawn(TorchFunctionMode):
    """Skips the layers' random start: on the meta device it imports half of PyTorch's compiler."""

    def __torch_function__(self, func: Any, types: Any, args: Any = (), kwargs: Any = None) -> Any:
        if getattr(func, "__module__", None) == torch.nn.init.__name__:
            return kwargs["tensor"]
        return func(*args, **kwargs or {})


def load_kokoro() -> Kokoro:
    """The network with its weights, which stay mapped from the disk and so load at once."""
    converted = hub.cache_dir() / f"kokoro-{hub.version('kokoro')[:12]}-torch1.safetensors"
    try:
        weights = load_file(converted)
    except FileNotFoundError, SafetensorError:
        _convert(hub.fetch("kokoro") / "onnx" / "model.onnx", converted)
        release_memory()
        weights = load_file(converted)
    with torch.device("meta"), _Undrawn():
        network = Kokoro()
    # Kernels are stored channels last, which is how the convolutions want them.
    state = {k: w.permute(0, 3, 1, 2) if w.ndim == 4 else w for k, w in weights.items()}
    network.load_state_dict(state, assign=True)
    return network.eval().requires_grad_(False)


def _convert(graph: Path, converted: Path) -> None:
    partial = converted.with_suffix(".partial")
    try:
        converted.parent.mkdir(parents=True, exist_ok=True)
        with FileLock(converted.with_suffix(".lock")):
            try:
                save_file(_read_graph(graph), partial)
                partial.replace(converted)
            finally:
                partial.unlink(missing_ok=True)
    except (OSError, SafetensorError) as error:
        raise ModelError(
            f"cannot write {converted}: {error}. Free 400 MB, or set COSPEECH_CACHE to another "
            "folder."
        ) from error


def _read_graph(path: Path) -> dict[str, torch.Tensor]:
    import onnx

    graph = onnx.load(path).graph
    stored = {tensor.name: tensor for tensor in graph.initializer}

    def read(name: str) -> torch.Tensor:
        return torch.tensor(onnx.numpy_helper.to_array(stored[name]))

    found = {
        name: read(name).squeeze() if ".alpha" in name else read(name)
        for name in stored
        if name.startswith(("encoder.", "decoder.")) and ".stft." not in name
    }
    # The export folded these weights and lost their names, but their nodes kept their places.
    seen = set()
    for node in graph.node:
        weight = node.input[1] if len(node.input) > 1 else ""
        if weight not in stored or weight in seen or ".stft." in weight:
            continue
        seen.add(weight)
        place = ".".join(node.name.split("/")[1:-1])
        if node.op_type in ("Conv", "ConvTranspose"):
            name = weight if weight in found else f"{place}.weight"
            found[name] = read(weight).transpose(1, 2)[:, None].contiguous()
        elif node.op_type == "MatMul":
            found[f"{place}.weight"] = read(weight).T
        elif node.op_type == "LSTM":
            inputs, hidden, biases = (read(name) for name in node.input[1:4])
            parts = zip(
                ("weight_ih", "weight_hh", "bias_ih", "bias_hh"),
                (inputs, hidden, *biases.chunk(2, dim=1)),
                strict=True,
            )
            for kind, directions in parts:
                for suffix, gates in zip(("l0", "l0_reverse"), directions, strict=True):
                    entry, output, forget, cell = gates.chunk(4)
                    found[f"{place}.cell.{kind}_{suffix}"] = torch.cat(
                        [entry, forget, cell, output]
                    )
    return {_rename(name): tensor.contiguous() for name, tensor in found.items()}


def _rename(name: str) -> str:
    for pattern, replacement in RENAMES:
        name = re.sub(pattern, replacement, name)  # type: ignore[call-overload]
    return name
