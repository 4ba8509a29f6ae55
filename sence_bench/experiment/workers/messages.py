"""What a run and its workers say to each other."""

from dataclasses import dataclass
from enum import Enum, auto
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from sence_bench.experiment.job import PlannedJob, Task
    from sence_bench.model.rows import Rows
    from sence_bench.splitting import Fold


@dataclass(frozen=True)
class Setup:
    """The first message to a worker."""

    import_path: list[str]
    jobs: "list[PlannedJob]"  # one for each method's code


@dataclass(frozen=True)
class Request:
    task: "Task"
    fold: "Fold"
    split_hash: str
    rows: "Rows | None"  # None if they are those of the last request


class Signal(Enum):
    READY = auto()  # the answer to Setup
    COMPILING = auto()
    FITTING = auto()  # the fold's own time starts now


@dataclass(frozen=True)
class Failure:
    message: str
    details: str = ""
    over_limit: str = ""  # time or memory, if that is what it ran out of
    allowed: float = 0.0  # the seconds or GiB that it had
