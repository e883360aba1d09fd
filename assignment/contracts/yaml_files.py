"""Read the YAML files that people write, with errors that name the file and the key."""

from __future__ import annotations

from pathlib import Path
from typing import TypeVar

import yaml
from pydantic import BaseModel, ValidationError

from assignment.errors import UserError

Schema = TypeVar("Schema", bound=BaseModel)


def read_yaml(path: Path, schema: type[Schema]) -> Schema:
    try:
        return schema.model_validate(yaml.safe_load(path.read_bytes()))
    except (OSError, yaml.YAMLError, ValidationError) as error:
        raise UserError(f"{path}: {error}") from error
