"""What ``prepare`` reads: videos with captions, and PATS intervals with sound files."""

from dataclasses import dataclass
from functools import cache
from pathlib import Path
from typing import Self

from cospeech import clips, hub, pats
from cospeech.analysis.openpose import as_keypoints
from cospeech.analysis.run import file_sha256
from cospeech.analysis.word_times import TimedLine, time_script, time_speech
from cospeech.errors import MediaError
from cospeech.features import Key, extractor_version
from cospeech.gestures import Gestures
from cospeech.media.probe import Media, probe
from cospeech.media.sound import check_sound
from cospeech.plan import Record
from cospeech.script import read_script
from cospeech.script.words import split_long
from cospeech.stages.pose import cut_chunks, pose
from cospeech.stages.tokenize import tokenize
from cospeech_models.skeleton import CROP_PX

SOUNDS = (".wav", ".flac", ".mp3", ".m4a", ".ogg", ".opus", ".aac")
INTERVALS = (".h5", ".hdf5")


class Words(Record):
    """What is said in a clip, and when."""

    duration_s: float
    has_sound: bool
    lines: list[TimedLine]


@dataclass(frozen=True)
class Footage:
    name: str
    path: Path
    script: Path | None

    no_sound = "it has no sound."

    @property
    def sound(self) -> Path:
        return self.path

    @property
    def tracker(self) -> str:
        return hub.version("pose")

    @property
    def extractor(self) -> str:
        return extractor_version(self.tracker, CROP_PX)

    def words(self) -> Words:
        script = read_script(self.script) if self.script else None
        media = probe(self.path)
        lines = time_script(media, script) if script else time_speech(media)
        return Words(duration_s=media.duration_s, has_sound=media.has_audio, lines=lines)

    def gestures(self) -> Gestures:
        """As ``dubbing.watch`` with crops, but unscored, and on one thread."""
        media = probe(self.path)
        return tokenize(media, (pose(media, chunk, CROP_PX) for chunk in cut_chunks(media)))


@dataclass(frozen=True)
class PatsInterval:
    name: str
    path: Path
    sound: Path | None

    script = None
    tracker = "openpose"
    extractor = extractor_version(tracker)
    no_sound = "it has no audio. Put a sound file of the same name beside it."

    def words(self) -> Words:
        interval = pats.read_interval(self.path)
        if self.sound:
            check_sound(self.sound)
        lines = [TimedLine(words, "captions") for words in split_long(interval.words) if words]
        duration_s = len(interval.places_px) / pats.FPS
        return Words(duration_s=duration_s, has_sound=bool(self.sound), lines=lines)

    def gestures(self) -> Gestures:
        keypoints = as_keypoints(pats.read_interval(self.path))
        return tokenize(pictureless(self.path, "", keypoints.chunk.end_s), [keypoints])


Source = Footage | PatsInterval


@dataclass(frozen=True)
class Item:
    """A source, with its name in the data set and the hashes of its files."""

    source: Source
    name: str
    sha256: str
    script_sha256: str | None
    sound_sha256: str | None

    @classmethod
    def of(cls, source: Source, name: str) -> Self:
        sha256 = file_sha256(source.path)
        script = file_sha256(source.script) if source.script else None
        if source.sound == source.path:
            return cls(source, name, sha256, script, sha256)
        return cls(
            source, name, sha256, script, file_sha256(source.sound) if source.sound else None
        )

    @property
    def features(self) -> Key:
        return Key(self.sha256, self.source.extractor)


def pictureless(path: Path, sha256: str, duration_s: float) -> Media:
    """For code that takes a video but reads none of its frames."""
    return Media(path, sha256, duration_s, width=0, height=0, fps=0, has_audio=False)


def find_sources(folder: Path, dataset: Path) -> list[Source]:
    """With absolute paths, for workers have another working folder."""
    root = folder.absolute()
    files = [path.absolute() for path in clips.list_files(folder, dataset)]
    sources: list[Source] = [
        Footage(clip.name, clip.video, clip.script) for clip in clips.pair_clips(root, files)
    ]
    sounds_in = cache(lambda place: clips.by_stem(sorted(place.glob("*")), SOUNDS))
    for path in files:
        if path.suffix.lower() in INTERVALS and path.name != "missing_intervals.h5":
            # PATS has processed/SPEAKER/ID.h5, and its script makes raw/SPEAKER_cropped/ID.mp3.
            speaker = path.parent.resolve()
            places = path.parent, speaker.parent.parent / "raw" / f"{speaker.name}_cropped"
            found = (sounds_in(place).get(clips.stem(place / path.name)) for place in places)
            sound = next(filter(None, found), None)
            sources.append(PatsInterval(str(path.relative_to(root)), path, sound))
    if not sources:
        raise MediaError(
            f"{folder} holds no videos and no PATS intervals. "
            f"They must end in {', '.join(clips.VIDEOS + INTERVALS)}."
        )
    return sources
