"""Saying where in a plan a mistake is."""

from collections.abc import Iterator
from contextlib import contextmanager

from pydantic import ValidationError

from cospeech.errors import CospeechError, PlanError


def mistake(line_id: str | None, field: str, fault: str) -> PlanError:
    place = f"line {line_id}, {field}" if line_id else field
    return PlanError(f"{place}: {fault}")


@contextmanager
def located(line_id: str | None, field: str = "") -> Iterator[None]:
    """Whatever the block refuses is a mistake there."""
    try:
        yield
    except ValidationError as error:
        first = error.errors()[0]
        steps = (f"[{step}]" if isinstance(step, int) else f".{step}" for step in first["loc"])
        fault = "There is no such field" if first["type"] == "extra_forbidden" else first["msg"]
        place = (field + "".join(steps)).lstrip(".")[:80]
        raise mistake(line_id, place, f"{fault[0].lower()}{fault[1:]}.") from None
    except PlanError:
        raise
    except CospeechError as error:
        raise mistake(line_id, field, str(error)) from None
