"""The three dear steps of ``prepare``. Each result is kept at once, under what it was made from."""

from collections.abc import Callable, Iterable, Mapping
from contextlib import ExitStack
from dataclasses import dataclass
from functools import cached_property, partial
from pathlib import Path

from cospeech import examples, hub
from cospeech.analysis.jobs import measure, time
from cospeech.analysis.shelf import Shelf, digest
from cospeech.analysis.sources import Item, Words
from cospeech.analysis.workers import Failure, in_workers
from cospeech.console import console
from cospeech.dataset import FEATURES, examples_shelf
from cospeech.errors import OutputError
from cospeech.features.store import FeatureStore
from cospeech.features.views import OFFLINE, ONLINE, REGISTRY
from cospeech.gestures import Gestures
from cospeech.progress import track
from cospeech.training.local_ray import ray_session

_WORDS_VERSION = 1  # raise it when the same files would give other words or times
_HEARING_MODELS = ("vad", "wav2vec2", "whisper-base")
_MEASURING_MODELS = ("kokoro", "voices", "speaker", "wav2vec2")


@dataclass
class Workshop:
    """Each step returns the items that came through it, and notes the others in ``skipped``."""

    dataset: Path
    stack: ExitStack  # holds Ray, which starts only if there is work for it
    skipped: dict[str, str]

    def __post_init__(self) -> None:
        own = (REGISTRY, ONLINE, OFFLINE, ".")
        if any(not path.name.startswith(own) for path in (self.dataset / FEATURES).glob("*")):
            raise foreign(self.dataset / FEATURES)
        self._words = Shelf(self.dataset / "words", ".json")
        self._examples = examples_shelf(self.dataset)

    @cached_property
    def store(self) -> FeatureStore:
        return FeatureStore.create(self.dataset / FEATURES)

    def time_words(self, items: list[Item]) -> list[Item]:
        jobs = {_words_key(item): partial(time, item.source) for item in items}
        failures = self._run("Timing the words", jobs, self._words.get, self._words.put)
        return self._survivors(items, map(_words_key, items), failures)

    def follow_hands(self, items: list[Item]) -> list[Item]:
        if not items:
            return []  # and no store is made
        jobs = {item.features: item.source.gestures for item in items}
        self.store.restore(jobs)
        failures = self._run("Following the hands", jobs, self.store.read_online, self.store.write)
        return self._survivors(items, (item.features for item in items), failures)

    def measure_speech(self, items: list[Item]) -> list[Item]:
        keys = list(map(self.examples_key, items))
        jobs = {
            key: partial(measure, item.source, self.words(item))
            for key, item in zip(keys, items, strict=True)
        }
        failures = self._run("Measuring the speech", jobs, self._examples.get, self._examples.put)
        return self._survivors(items, keys, failures)

    def words(self, item: Item) -> Words:
        return Words.model_validate_json(self._words.get(_words_key(item)) or b"")

    def gestures(self, item: Item) -> Gestures:
        """Unscored, and without crops."""
        gestures = self.store.read_online(item.features, crops=False)
        assert gestures, "follow_hands keeps the gestures of every item that it returns"
        return gestures

    def recording(self, item: Item) -> examples.Recording:
        return examples.Recording.from_bytes(self._examples.get(self.examples_key(item)) or b"")

    def examples_key(self, item: Item) -> str:
        versions = [hub.version(name) for name in _MEASURING_MODELS]
        return digest(examples.VERSION, versions, item.sound_sha256, self.words(item).lines)

    def keep_only(self, items: list[Item]) -> None:
        """The online store keeps every video's features, in case the video comes back."""
        self._examples.keep_only(set(map(self.examples_key, items)))
        self._words.keep_only(set(map(_words_key, items)))
        self.store.pack([item.features for item in items])

    def _run[Kept, Result](
        self,
        description: str,
        jobs: Mapping[Kept, Callable[[], Result]],
        is_kept: Callable[[Kept], object],
        keep: Callable[[Kept, Result], None],
    ) -> dict[Kept, Failure]:
        """Only this process writes, so workers need neither the data set nor a lock on it."""
        missing = {key: job for key, job in jobs.items() if not is_kept(key)}
        if not missing:
            return {}
        self.stack.enter_context(ray_session())
        failures = {}
        results = track(description, in_workers(missing), len(missing))
        for count, (key, result) in enumerate(results, 1):
            if isinstance(result, Failure):
                failures[key] = result
            else:
                keep(key, result)
            if not console.is_terminal:  # a log has no bar, and must not be silent for hours
                console.print(f"{description}: {count} of {len(missing)}")
        return failures

    def _survivors[Kept](
        self, items: list[Item], keys: Iterable[Kept], failures: dict[Kept, Failure]
    ) -> list[Item]:
        for item, key in zip(items, keys, strict=True):
            if key in failures:
                self.skipped[item.source.name] = str(failures[key])
        return [item for item in items if item.source.name not in self.skipped]


def foreign(path: Path) -> OutputError:
    return OutputError(
        f"{path} holds something that cospeech did not write; move it or choose another output"
    )


def _words_key(item: Item) -> str:
    versions = [hub.version(name) for name in _HEARING_MODELS]
    return digest(_WORDS_VERSION, versions, item.sha256, item.script_sha256, item.sound_sha256)
