"""Small media files in every awkward form, made with PyAV."""

import heapq
import os
import sys
from fractions import Fraction
from itertools import chain

import av
import numpy as np

RATE_HZ = 48_000
TICK = Fraction(1, 90_000)
CODECS = {
    ".webm": ("libvpx-vp9", "libopus"),
    ".avi": ("mpeg4", "pcm_s16le"),
    ".mpg": ("mpeg2video", "mp2"),
}
FAST = {
    "libx264": {"preset": "veryfast", "crf": "18"},
    "libx265": {"preset": "ultrafast", "x265-params": "log-level=none"},
    "libvpx-vp9": {"deadline": "realtime", "cpu-used": "8", "crf": "20", "b": "0"},
    "libvpx": {"deadline": "realtime", "b": "2M"},
    "libsvtav1": {"preset": "12"},
    "mpeg4": {"b": "4M"},
    "mpeg2video": {"b": "4M"},
}


def write_clip(
    path,
    frames,
    sound=None,
    *,
    fps=25,
    rate_hz=RATE_HZ,
    codec=None,
    sound_codec=None,
    pix_fmt="yuv420p",
    codec_options=None,
    format=None,
    format_options=None,
    start_s=0,
    sound_start_s=0,
    sound_gap_s=None,
    rotation=0,
    mirrored=False,
    pixel_aspect=1,
):
    """Write ``frames``, pairs of (time_s, RGB as it should be displayed), and return the path.

    The container and codecs follow the name's ending. Uneven times give a variable frame rate.
    ``sound`` is float [samples] or [samples, channels]; it starts ``sound_start_s`` after the
    picture, and its packets within ``sound_gap_s`` = (from, to) are left out. ``start_s`` is added
    to every timestamp. ``rotation`` (counterclockwise degrees), ``mirrored`` and ``pixel_aspect``
    change how the picture is stored, and are tagged so that it is still displayed as given.
    """
    usual = CODECS.get(path.suffix.lower(), ("libx264", "aac"))
    codec, sound_codec = codec or usual[0], sound_codec or usual[1]
    options = {"avoid_negative_ts": "disabled"} if start_s < 0 else {}
    options |= format_options or {}
    # These store a frame number in place of a time.
    tick = Fraction(1, fps) if path.suffix in (".avi", ".mpg") or "mpeg" in codec else TICK

    def stored(rgb):
        rgb = np.rot90(rgb[:, ::-1] if mirrored else rgb, -rotation // 90)
        frame = av.VideoFrame.from_ndarray(np.ascontiguousarray(rgb), "rgb24")
        return frame.reformat(round(frame.width / pixel_aspect), frame.height, pix_fmt)

    def pictures():
        for time_s, rgb in chain([first], frames):
            frame = stored(rgb)
            frame.pts, frame.time_base = round((start_s + time_s) / tick), tick
            frame.duration = round(1 / (fps * tick))
            yield from video.encode(frame)
        yield from video.encode(None)

    with av.open(f"file:{path}", "w", format, container_options=options) as out:
        frames = iter(frames)
        first = next(frames)
        video = out.add_stream(
            codec, fps, FAST.get(codec, {}) | (codec_options or {}), time_base=tick
        )
        sample = stored(first[1])
        video.cctx.width, video.cctx.height = sample.width, sample.height
        video.cctx.pix_fmt = pix_fmt
        video.cctx.sample_aspect_ratio = Fraction(pixel_aspect)
        if rotation or mirrored:
            video.set_display_rotation(rotation, hflip=mirrored)
        tracks = [pictures()]
        if sound is not None:
            packets = _sound_packets(out, sound, rate_hz, sound_codec, start_s + sound_start_s)
            from_s, to_s = sound_gap_s or (0, 0)
            tracks.append(p for p in packets if not from_s <= _time_s(p) - start_s < to_s)
        for packet in heapq.merge(*tracks, key=_time_s):
            out.mux(packet)
    # Under root, SVT-AV1 makes its caller a real-time thread, which then starves every server.
    if sys.platform == "linux" and os.sched_getscheduler(0) == os.SCHED_FIFO:
        os.sched_setscheduler(0, os.SCHED_OTHER, os.sched_param(0))
    return path


def write_sound(path, sound, rate_hz=RATE_HZ, codec="pcm_f32le", cover=None):
    """Write a recording with no video, but with an RGB ``cover`` picture if one is given."""
    with av.open(f"file:{path}", "w") as out:
        packets = _sound_packets(out, sound, rate_hz, codec, 0)
        if cover is not None:
            art = out.add_stream("png", width=cover.shape[1], height=cover.shape[0])
            art.cctx.pix_fmt, art.disposition = "rgb24", av.stream.Disposition.attached_pic
            out.mux(art.encode(av.VideoFrame.from_ndarray(cover, "rgb24")) + art.encode(None))
        out.mux(packets)
    return path


def _sound_packets(out, sound, rate_hz, codec, start_s):
    planes = np.ascontiguousarray(np.asarray(sound, np.float32).reshape(len(sound), -1).T)
    layout = {1: "mono", 2: "stereo", 6: "5.1"}[len(planes)]
    stream = out.add_stream(codec, rate_hz, layout=layout)
    packets = []
    for at in range(0, len(sound), 1024):
        frame = av.AudioFrame.from_ndarray(planes[:, at : at + 1024].copy(), "fltp", layout)
        frame.rate, frame.time_base = rate_hz, Fraction(1, rate_hz)
        frame.pts = round(start_s * rate_hz) + at
        packets += stream.encode(frame)
    return packets + stream.encode(None)


def _time_s(packet):
    return float(packet.dts * packet.time_base)


def flashing(times_s, flashes_s=(), size=(96, 64)):
    """Frames that all differ, red at the top left, and white for 0.1 s from each flash."""
    width, height = size
    for index, time_s in enumerate(times_s):
        lit = any(-1e-6 <= time_s - flash_s < 0.1 for flash_s in flashes_s)
        rgb = np.full((height, width, 3), 235 if lit else 30, np.uint8)
        rgb[height // 2 :, index * 3 % (width - 8) :][:, :8] = 128
        rgb[:16, :16] = (220, 0, 0)
        yield time_s, rgb


def steady(duration_s, fps=25):
    return np.arange(round(duration_s * fps)) / fps


def tones(duration_s, spans, hz=1000, level=0.3, rate_hz=RATE_HZ):
    """Silence, with a tone during each (start_s, end_s)."""
    times_s = np.arange(round(duration_s * rate_hz)) / rate_hz
    on = np.zeros(len(times_s), bool)
    for start_s, end_s in spans:
        on |= (start_s <= times_s) & (times_s < end_s)
    return (level * on * np.sin(2 * np.pi * hz * times_s)).astype(np.float32)


def onsets_s(sound, rate_hz=RATE_HZ, threshold=0.04):
    """When the sound rises out of at least 50 ms of quiet."""
    loud = np.flatnonzero(np.abs(sound) > threshold)
    return list(loud[np.diff(loud, prepend=-rate_hz) > rate_hz // 20] / rate_hz)


def flashes_s(frames):
    """When some (time_s, rgb) frames turn white."""
    times_s, lit = zip(*((time_s, rgb.mean() > 128) for time_s, rgb in frames), strict=True)
    return list(np.array(times_s)[np.diff(np.array(lit, int), prepend=0) > 0])
