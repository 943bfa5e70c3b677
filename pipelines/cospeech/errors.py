"""The errors that a user can cause."""


class CospeechError(Exception):
    """A problem the user can fix. The message is one line: the cause, then the remedy."""


class MediaError(CospeechError):
    """A video or recording cannot be used."""


class ScriptError(CospeechError):
    """A script cannot be read or spoken."""


class VoiceError(CospeechError):
    """A saved voice cannot be found, read or written."""


class ModelError(CospeechError):
    """A model or a system library cannot be had."""


class OptionError(CospeechError):
    """An option has a value that cospeech does not offer."""


class PlanError(CospeechError):
    """An edited plan has a mistake."""


class OutputError(CospeechError):
    """The outputs cannot be written."""
