"""A dub that is open for editing."""

import shutil
from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager
from dataclasses import replace
from functools import cached_property
from pathlib import Path
from tempfile import TemporaryDirectory, mkdtemp
from typing import TYPE_CHECKING, Any

from pydantic import TypeAdapter

from cospeech import prosody_model
from cospeech.dubbing import Dub, watch
from cospeech.editing import sources
from cospeech.editing.changes import Change, changed
from cospeech.editing.document import parse, read_plan_bytes, wanted_plan
from cospeech.editing.mistakes import located, mistake
from cospeech.editing.revision import Draft, revise
from cospeech.editing.voices import Troupe
from cospeech.errors import OptionError, OutputError
from cospeech.gestures import Gestures
from cospeech.media.sound import check_sound
from cospeech.options import PathLike
from cospeech.outputs import Outputs, staged
from cospeech.plan import Plan, Span, Term, reference
from cospeech.progress import step
from cospeech.staging import writing

if TYPE_CHECKING:
    from cospeech.prosody_model.file import ProsodyModel


def render(
    plan: PathLike,
    *,
    model: PathLike | None = None,
    background: PathLike | None = None,
    verify: bool = False,
    output: PathLike | None = None,
) -> Dub:
    """Do what ``cospeech render`` does. ``output`` defaults to the plan's own dub.

    Raises ``CospeechError``, and leaves the earlier outputs, if the plan has a mistake.
    """
    with Editor.open(plan, model, background) as editor:
        draft = editor.start()
        return editor.export(_verified(draft) if verify else draft, output)


def _verified(draft: Draft) -> Draft:
    from cospeech.verify import verify

    plan = draft.plan
    lines = [line for line in plan.lines if line.id in draft.spoken]
    heard = verify(lines, [draft.parts[line.id] for line in lines], plan.lang, plan.glossary)
    new = {line.id: line for line in heard}
    merged = tuple(new.get(line.id, line) for line in plan.lines)
    return replace(draft, plan=plan.model_copy(update={"lines": merged}))


class Editor:
    """Its drafts never change, and last until it is closed. Make one call at a time."""

    @classmethod
    @contextmanager
    def open(
        cls, plan: PathLike, model: PathLike | None = None, background: PathLike | None = None
    ) -> Iterator[Editor]:
        with TemporaryDirectory(prefix="cospeech-") as scratch:
            with writing(Path(scratch)):
                editor = cls(Path(plan), model, background, Path(scratch))
            yield editor

    def __init__(
        self, path: Path, model: PathLike | None, background: PathLike | None, scratch: Path
    ) -> None:
        self._path, self._scratch, self._content = path, scratch, read_plan_bytes(path)
        head, lines = parse(self._content, path)
        self._own = sources.outputs_of(path)
        texts = {str(line.get("text")) for line in lines}
        self.outputs, self._scene = sources.find_scene(self._own, head, texts)
        spoken = self._scene.plan if self._scene else None
        self._wanted = wanted_plan(head, lines, spoken, path.parent)
        if self._scene and head.gestures and not self._scene.gestures:
            raise mistake(None, "gestures", "the hands were not followed. Dub the video again.")
        self._model_name = None if model is None else str(model)
        prosody_model.locate(self._model_name)
        self.background = self._find_background(background)
        self.media = sources.find_video(head, self.outputs, scratch)
        line_ids = [line.id for line in spoken.lines] if spoken else []
        self._spoken = Draft(spoken or head, sources.hold_parts(self.outputs, line_ids, scratch))

    @cached_property
    def gestures(self) -> Gestures | None:
        if self._scene:
            return self._scene.gestures
        if not self._wanted.gestures:
            return None
        crops = self._model is not None and self._model.network.shape.motion == "crops"
        return replace(watch(self.media, crops=crops), strokes=self._wanted.strokes)

    @cached_property
    def speech(self) -> Sequence[Span]:
        """Where the original has any."""
        if self._scene:
            return self._scene.speech
        from cospeech.hearing.speech import find_speech

        return find_speech(self.media.path) if self.media.has_audio else ()

    def warm_up(self) -> None:
        """Do once what would otherwise hold up the first edit."""
        first = self._wanted.lines[0]
        line = first.model_copy(update={"text": "Yes.", "words": (), "pronunciations": {}})
        plan = self._wanted.model_copy(update={"lines": (line,)})
        self._revise(Draft(plan, {}), plan)

    def start(self) -> Draft:
        """The dub with the edits that its plan's file has."""
        return self._revise(self._spoken, self._wanted)

    def revise(
        self,
        draft: Draft,
        changes: Mapping[str, Mapping[str, Any]],
        glossary: Sequence[Term | Mapping[str, Any]] | None = None,
    ) -> Draft:
        """``changes`` has the fields of a ``Change`` by line id. No voice may be a file."""
        plan = draft.plan
        lines, troupe = {line.id: line for line in plan.lines}, Troupe(plan, None)
        for line_id, fields in changes.items():
            if not (line := lines.get(line_id)):
                raise mistake(line_id[:64], "id", "the plan has no such line.")
            with located(line_id):
                change = Change.model_validate(fields)
            with located(line_id, "voice"):
                voice = troupe.resolve(change.voice, line.voice)
            lines[line_id] = changed(line, change, voice, plan.strokes)
        update: dict[str, Any] = {"lines": tuple(lines.values()), "voices": troupe.voices}
        if glossary is not None:
            with located(None, "glossary"):
                update["glossary"] = TypeAdapter(tuple[Term, ...]).validate_python(glossary)
        return self._revise(draft, plan.model_copy(update=update))

    def export(self, draft: Draft, output: PathLike | None = None) -> Dub:
        from cospeech.stages.assemble import assemble

        out = self._own.video if output is None else Path(output)
        if output is None and out.exists() and not self._own.parts.is_dir():
            raise OutputError(f"{out} is no dub of this plan. Name the output with -o.")
        final, folder = Outputs.of(out), self._path.parent
        is_own = final.plan.resolve() == self._path.resolve()
        video = sources.find_file(folder, draft.plan.video.path) or folder / draft.plan.video.path
        places = {
            "video": draft.plan.video.model_copy(update={"path": reference(video, out.parent)}),
            "background": self.background and reference(self.background, out.parent),
        }
        plan = draft.plan.model_copy(update=places)
        inputs = [self.media.path, *filter(None, [self.background])]
        with staged(out, inputs) as outputs, step("Mixing"):
            for line in plan.lines:
                shutil.copyfile(draft.parts[line.id], outputs.part(line.id))
            assemble(self.media, plan, self.gestures, self.speech, outputs, self.background)
            if is_own and self._path.exists() and read_plan_bytes(self._path) != self._content:
                raise OutputError(
                    f"{self._path} has changed since it was read. Run the command again, or name "
                    "another output."
                )
        if is_own:
            self._content, self.outputs = read_plan_bytes(self._path), final
        return Dub(plan, final, draft.spoken)

    def _revise(self, before: Draft, wanted: Plan) -> Draft:
        with writing(self._scratch):
            folder = Path(mkdtemp(dir=self._scratch))
            draft = revise(before, wanted, self.gestures, self.speech, self._model, folder)
        used = self._model.version if self._model else None
        if not draft.spoken or used == wanted.models.get(prosody_model.NAME):
            return draft
        models = wanted.models | {f"{prosody_model.NAME} of edits": used or "none"}
        return replace(draft, plan=draft.plan.model_copy(update={"models": models}))

    @cached_property
    def _model(self) -> ProsodyModel | None:
        if self._model_name is None and prosody_model.NAME not in self._wanted.models:
            return None
        model = prosody_model.load(self._model_name)
        seen = self._scene and self._scene.gestures
        if model and model.network.shape.motion == "crops" and seen and seen.crops is None:
            raise OptionError("that model looks at crops, which this dub did not keep. Dub again.")
        return model

    def _find_background(self, named: PathLike | None) -> Path | None:
        if named is None and self._wanted.background is None:
            return None
        found = named or sources.find_file(self._path.parent, str(self._wanted.background))
        if not found:
            fault = f"{self._wanted.background} is not there. Name it with --background."
            raise mistake(None, "background", fault)
        check_sound(Path(found))
        return Path(found)
