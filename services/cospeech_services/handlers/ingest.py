"""Ingest, in three pieces: refuse what is bad, begin once admitted, and cut the script."""

from dataclasses import asdict, replace
from functools import partial
from pathlib import Path

from cospeech import gesture_lm, hub, prosody_model
from cospeech.checking import check
from cospeech.features import Key, extractor_version
from cospeech.media.probe import probe
from cospeech.options import Options
from cospeech.speech.synthesis import symbols
from cospeech.stages.ingest import ingest
from cospeech.stages.pose import cut_chunks
from cospeech.wire import offered_translator
from cospeech_models.skeleton import CROP_PX
from cospeech_services import models
from cospeech_services.database import sharing
from cospeech_services.database.voices import SAVE
from cospeech_services.handlers.lines import write_line
from cospeech_services.handlers.reading import fetch_input, media_of, scored_name
from cospeech_services.records import HEARD, Result, Task
from cospeech_services.servers import Servers
from cospeech_services.stages import BEGIN, PROBE


def load(servers: Servers) -> None:
    servers.features.ping()
    symbols("")


def handle(servers: Servers, task: Task, folder: Path) -> Result:
    if task.piece == BEGIN:
        return _begin(servers, task)
    video = fetch_input(servers, task, "video", folder)
    assert video
    options = _options(servers, task, folder)
    if task.piece == PROBE:
        media = probe(video)
        check(media, options)
        if options.translator:  # a retry may come after a withdrawal
            offered_translator(options.translator, servers.settings.offered_translators)
        fields = {name: value for name, value in asdict(media).items() if name != "path"}
        return Result({"media": fields, "chunks": len(cut_chunks(media))})
    ingested = ingest(media_of(task, video), replace(options, model="none"))
    for piece, line in enumerate(ingested.lines):
        write_line(servers, task, piece, line)
    servers.bucket.put(task.key(HEARD), ingested.heard.model_dump_json().encode())
    return Result({"lines": len(ingested.lines), "models": ingested.heard.models})


def _options(servers: Servers, task: Task, folder: Path) -> Options:
    fetch, given = partial(fetch_input, servers, task, folder=folder), task.options
    return Options(
        script=fetch("script"),
        voice=fetch("voice") or given.get("voice"),
        lang=given.get("lang"),
        gestures=given.get("gestures") != "off",
        background=fetch("background"),
        save_voice=given.get(SAVE),
        from_lang=given.get("from_lang"),
        translator=given.get("translator"),
        glossary=fetch("glossary"),
        speakers=int(given.get("speakers", 0)) or None,
    )


def _begin(servers: Servers, task: Task) -> Result:
    """The job keeps the versions that it gets here, whatever is promoted later."""
    result = Result()
    if task.options.get("gestures") == "off":
        return result
    versions, crops = {}, False
    if version := models.pin(servers, prosody_model.NAME, task.options.get("model"), result.counts):
        versions[prosody_model.NAME] = version
        crops = models.prosody(servers, version).network.shape.motion == "crops"
    versions["pose"] = hub.version("pose")
    versions[gesture_lm.NAME] = str(models.pin(servers, gesture_lm.NAME, None, result.counts))
    extractor = extractor_version(versions["pose"], CROP_PX if crops else 0)
    media = media_of(task)
    with servers.database.begin() as connection:
        used = [extractor, scored_name(extractor, versions)]
        sharing.use(connection, task.job_id, media.sha256, media.duration_s, used)
    tracked = servers.features.has_gestures(Key(media.sha256, extractor), media.duration_s)
    result.counts.cache("features", tracked)
    result.facts = {"models": versions, "crops": crops, "extractor": extractor, "tracked": tracked}
    return result
