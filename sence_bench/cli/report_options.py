"""What the argument parsers of ``report`` and ``compare`` share."""

import argparse
from typing import NoReturn

from sence_bench._utils.errors import InputError
from sence_bench.analysis.options import ReportOptions


class Parser(argparse.ArgumentParser):
    """Reports a bad argument as every other bad input is reported: in one line."""

    def error(self, message: str) -> NoReturn:
        raise InputError(f"{message}; see `{self.prog} --help`")

    def add_alpha(self) -> None:
        self.add_argument(
            "--alpha", type=_level, default=0.05, help="the significance level (default: 0.05)"
        )


def _level(text: str) -> float:
    try:
        return ReportOptions.read(alpha=text).alpha
    except InputError as error:
        raise argparse.ArgumentTypeError(str(error)) from None
