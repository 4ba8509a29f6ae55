"""``sence-bench run``. The work is imported after the arguments, to keep --help quick."""

import argparse
import gc
import textwrap
from pathlib import Path
from typing import NoReturn

from sence_bench._utils.errors import InputError
from sence_bench._utils.resources import CONF_DIR
from sence_bench.protocol import SETTINGS

_EXAMPLES = """\
examples:
  sence-bench run dataset=emotions algorithm=sence output=out
  sence-bench run -m dataset=emotions,yeast algorithm.ratio=0.1,0.4 output=out
  sence-bench run experiment=sence_paper output=out
  sence-bench run dataset=file dataset.path=my.arff algorithm=lift output=out
  sence-bench run --config-dir my_conf algorithm=my_method dataset=scene output=out
  sence-bench run experiment=sence_paper hydra/launcher=submitit_slurm output=out
"""


class _Parser(argparse.ArgumentParser):
    def error(self, message: str) -> NoReturn:
        raise InputError(f"{message}; see sence-bench run --help")

    def format_help(self) -> str:
        groups = []
        for group in ("dataset", "algorithm", "base_learner", "experiment"):
            names = " ".join(sorted(path.stem for path in (CONF_DIR / group).glob("*.yaml")))
            groups.append(textwrap.fill(f"{group}: {names}", 80, subsequent_indent="  "))
        keys = (CONF_DIR / "config.yaml").read_text("utf-8").partition("- _self_\n\n")[2]
        for setting in SETTINGS:
            default = (
                "null" if setting.default is None or setting.key == "cv.seed" else setting.default
            )
            keys += f"{f'{setting.key}: {str(default).lower()}':<20} # {setting.meaning}\n"
        keys = f"other keys, with their defaults:\n{textwrap.indent(keys, '  ')}"
        return "\n".join([super().format_help(), *groups, "", keys, _EXAMPLES])


def main(argv: list[str]) -> int:
    parser = _Parser(
        prog="sence-bench run",
        description="Cross-validate methods on data sets, and write OUTPUT/folds.csv. "
        "Finished folds are kept, so the same command resumes a run.",
    )
    parser.add_argument("overrides", nargs="*", metavar="KEY=VALUE", help="Hydra overrides")
    parser.add_argument(
        "-m", "--multirun", action="store_true", help="run every combination of key=a,b,c"
    )
    parser.add_argument(
        "-cd",
        "--config-dir",
        "-cp",
        "--config-path",
        action="append",
        default=[],
        type=Path,
        metavar="DIR",
        help="your own algorithm/, base_learner/, dataset/, experiment/ and metric/ files",
    )
    parser.add_argument(
        "-cn",
        "--config-name",
        default="config",
        metavar="NAME",
        help="the file in a --config-dir that holds your defaults (default: config)",
    )
    parser.add_argument("-c", "--cfg", choices=["job"], help="print the resolved configs and stop")
    parser.add_argument(
        "--resolve", action="store_true", help=argparse.SUPPRESS
    )  # --cfg always does
    try:
        arguments = parser.parse_intermixed_args(argv)
    except SystemExit:  # --help
        return 0

    from sence_bench.experiment.workers.process import one_worker_early

    with one_worker_early():
        return _run(arguments)


def _run(arguments: argparse.Namespace) -> int:
    gc.disable()  # it would only slow the imports down
    try:
        from sence_bench.api.running import Runner
        from sence_bench.cli.summary import print_dry_run, print_outcome
        from sence_bench.config.files import Configs
        from sence_bench.config.overrides import parse_overrides
        from sence_bench.config.resolution import resolve
    finally:
        gc.freeze()
        gc.enable()

    configs = Configs(arguments.config_dir, arguments.config_name)
    config = resolve(parse_overrides(arguments.overrides, arguments.multirun, configs), configs)
    if arguments.cfg:
        print(config.as_yaml(), end="")
        return 0
    runner = Runner(config, configs)
    if config.dry_run:
        print_dry_run(runner)
        return 0
    runner.finish()
    print_outcome(runner)
    return 1 if runner.run.failures.keys() - runner.run.accepted_failures() else 0
