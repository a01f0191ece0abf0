"""A job is a folder: job.json, the source, a module for each form, and any .npy files."""

import dataclasses
import json
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any, Self

FORMS = ("lifted", "faithful")


class HarnessError(Exception):
    """A failure whose message says all there is to say."""


@dataclass
class Parameter:
    name: str
    kind: str  # "scalar", "pointer" or "symbol"
    dtype: str  # As cuTile and NumPy name it.


@dataclass
class Job:
    kernel: str
    parameters: list[Parameter]
    grid: list[int]
    block: list[int]
    # As in a launch file, with counts worked out. An array may also be `cumulative`, lie `within` an earlier one, and
    # start at an `offset` in elements.
    args: dict[str, Any]
    shared_bytes: int = 0
    seed: int = 0
    reached: dict[str, str] = field(default_factory=dict)  # For each form asked for, the form it got.
    timed: bool = False
    stream: str = ""  # Not the default stream, but another that is "passed" or made "current".
    raises: str = ""  # A part of the ValueError's message, if the launcher must refuse.
    called_with_block: list[int] | None = None

    def save(self, folder: Path) -> None:
        (folder / "job.json").write_text(json.dumps(dataclasses.asdict(self)))

    @classmethod
    def load(cls, folder: Path) -> Self:
        fields = json.loads((folder / "job.json").read_text())
        return cls(**fields | {"parameters": [Parameter(**parameter) for parameter in fields["parameters"]]})

    def arrays(self) -> list[Parameter]:
        return [p for p in self.parameters if p.kind != "scalar" and self.args.get(p.name) is not None]
