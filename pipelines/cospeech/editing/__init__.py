"""Changing a finished dub: only the lines that were edited are spoken again."""

from cospeech.editing.editor import Editor, render
from cospeech.editing.revision import Draft
from cospeech.errors import PlanError

__all__ = ["Draft", "Editor", "PlanError", "render"]
