"""Case files, in YAML or JSON."""

from os import PathLike
from typing import Any

from pydantic import ValidationError

from tracejury.readers._settings import read_settings
from tracejury.semconv._values import json_object
from tracejury.trajectory import Case, TracejuryError
from tracejury.trajectory._keys import first_fault, misspellings


def read_case(path: str | PathLike[str]) -> Case:
    """Raises TracejuryError, naming the file and the place."""
    return read_settings(path, parse_case)


def parse_case(value: Any) -> Case:
    fields = json_object(value)
    if fields is None:
        raise TracejuryError("a case must be an object, with keys such as expected_output")
    try:
        case = Case.model_validate(fields)
    except ValidationError as error:
        raise TracejuryError(f"in the case, {first_fault(error)}") from error
    if slips := misspellings(case):
        raise TracejuryError(f"in the case, {'; '.join(slips)}")
    return case
