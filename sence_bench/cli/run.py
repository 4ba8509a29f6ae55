"""``sence-bench run``. The work is imported after the arguments, to keep --help quick."""

import argparse
import gc
import textwrap
from collections.abc import Collection
from pathlib import Path

from sence_bench._utils.resources import CONF_DIR
from sence_bench.cli.report_options import Parser
from sence_bench.protocol import RUN_DEFAULTS, SETTINGS

_DESCRIPTION = """\
Cross-validate methods on data sets, and write OUTPUT/folds.csv.
Finished folds are kept, so the same command resumes a run."""
_EXAMPLES = """\
examples:
  sence-bench run dataset=emotions algorithm=sence output=out
  sence-bench run -m dataset=emotions,yeast algorithm.ratio=0.1,0.4 output=out
  sence-bench run experiment=sence_paper output=out
  sence-bench run dataset=file dataset.path=my.arff algorithm=lift output=out
  sence-bench run --config-dir my_conf algorithm=my_method dataset=scene output=out
  sence-bench run experiment=sence_paper hydra/launcher=submitit_slurm output=out
"""


class _Parser(Parser):
    def format_help(self) -> str:
        lines = [super().format_help()]
        for group in ("dataset", "algorithm", "base_learner", "experiment"):
            names = " ".join(sorted(path.stem for path in (CONF_DIR / group).glob("*.yaml")))
            lines.append(textwrap.fill(f"{group}: {names}", 80, subsequent_indent="  "))
        keys = (CONF_DIR / "config.yaml").read_text("utf-8").partition("- _self_\n\n")[2]
        for setting in SETTINGS:
            default = RUN_DEFAULTS[setting.key]
            shown = f"{setting.key}: {'null' if default is None else str(default).lower()}"
            keys += f"{shown:<20} # {setting.meaning}\n"
        lines += ["", "other keys, with their defaults:", textwrap.indent(keys, "  "), _EXAMPLES]
        return "\n".join(lines)


def overrides_parser(
    command: str, description: str, epilog: str | None = None, kind: type[Parser] = Parser
) -> Parser:
    """The parser of a command that takes Hydra's ``key=value`` words."""
    parser = kind(
        prog=f"sence-bench {command}",
        description=description,
        epilog=epilog,
        formatter_class=argparse.RawDescriptionHelpFormatter,
    )
    add = parser.add_argument
    add("overrides", nargs="*", metavar="KEY=VALUE", help="Hydra overrides")
    add("-m", "--multirun", action="store_true", help="run every combination of key=a,b,c")
    names = "-cd", "--config-dir", "-cp", "--config-path"
    add(*names, action="append", default=[], type=Path, metavar="DIR", help="your own YAML files")
    return parser


def take_keys(words: list[str], keys: Collection[str]) -> tuple[dict[str, str], list[str]]:
    """The values of a command's own keys, and the words that are left for Hydra."""
    pairs = {word: word.lstrip("+").partition("=") for word in words}
    own = {key: text.strip("'\"") for key, _, text in pairs.values() if key in keys}
    return own, [word for word, (key, _, _) in pairs.items() if key not in keys]


def main(argv: list[str]) -> int:
    parser = overrides_parser("run", _DESCRIPTION, kind=_Parser)
    add = parser.add_argument
    add("-cn", "--config-name", default="config", help="your file of defaults, in a --config-dir")
    add("-c", "--cfg", choices=["job"], help="print the resolved configs and stop")
    add("--resolve", action="store_true", help=argparse.SUPPRESS)  # --cfg always resolves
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
