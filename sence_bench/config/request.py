"""What the user asks for, on the command line or in Python."""

import os
from dataclasses import dataclass, field
from typing import Any

from sence_bench._utils.errors import InputError
from sence_bench.config.settings import GROUPS, RUN_KEYS, TEXT_KEYS, Values, flatten, literal
from sence_bench.config.study import Sweep


@dataclass
class Request:
    sweep: Sweep = field(default_factory=dict)  # the keys of a job
    run: Values = field(default_factory=dict)  # the keys of the run as a whole
    experiments: list[str | None] = field(default_factory=list)
    hydra: Values = field(default_factory=dict)
    words: list[str] = field(default_factory=list)  # of the command line, as typed
    multirun: bool = False

    def set(self, key: str, values: list[Any]) -> None:
        """Give a key one value, or several to sweep over."""
        if key in TEXT_KEYS:
            values = [_literal_if_it_exists(value) for value in values]
        if key == "experiment":
            self.experiments = values
            return
        is_hydras = key.startswith(("hydra.", "hydra/", "+hydra."))
        if len(values) > 1 and (is_hydras or key in (*RUN_KEYS, "metrics.ties", "stability")):
            raise InputError(f"{key} takes one value for the whole run")
        if is_hydras:
            self.hydra[key] = values[0]
        elif key in RUN_KEYS:
            self.run[key] = values[0]
        elif len(values) == 1:
            flat = flatten({key: values[0]}, "command line")
            self.sweep.update({name: [value] for name, value in flat.items()})
        else:
            self._check_sweep(key, values)
            self.sweep[key] = values

    def _check_sweep(self, key: str, values: list[Any]) -> None:
        if not self.multirun and key not in GROUPS:
            raise InputError(
                f"{key} has several values: add -m to run each, or write a list as [a,b]"
            )
        for value in values:
            flat = flatten({key: value}, "command line")
            if key not in flat:
                example = next(iter(flat), f"{key}.KEY")
                raise InputError(f"sweep over the keys of {key} one by one, as {example}=a,b")


def _literal_if_it_exists(path: Any) -> Any:
    """A file or directory that really has ``${`` in its name is not an interpolation."""
    return literal(path) if isinstance(path, str) and os.path.lexists(path) else path
