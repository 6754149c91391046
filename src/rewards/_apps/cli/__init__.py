"""The `rewards` command. Each subcommand but `serve` calls a function of `rewards.audit` and prints its report."""

import argparse
import contextlib
import dataclasses
import fractions
import importlib.metadata
import importlib.util
import json
import math
import os
import re
import signal
import sys
import warnings
from collections.abc import Sequence
from typing import Any, TextIO

from rewards._config import ConfigError
from rewards._core.display import printable
from rewards._core.errors import RewardsWarning, WorkerError

from ..server import command as serving

FOUND_A_FAULT, CANNOT_RUN, INTERRUPTED = 1, 2, 130


def main(argv: Sequence[str] | None = None) -> int:
    """Run the command. Return 0 for success, 1 if it found a fault, 2 if it could not run and 130 if interrupted."""
    if sys.stdout is None:
        return _fail("standard output is closed.")
    try:
        try:
            return _dispatch(_parser().parse_args(argv))
        finally:
            sys.stdout.flush()  # at exit, it would be too late to report a failure
    except KeyboardInterrupt:
        return INTERRUPTED
    except OSError as error:
        _discard(sys.stdout)
        return _fail(f"cannot write the report ({error.strerror or error}).")


def _discard(stream: TextIO) -> None:
    """Drop what a failed stream still holds. Otherwise Python tries to write it again at exit, and prints an error."""
    with open(os.devnull, "w") as nowhere:
        os.dup2(nowhere.fileno(), stream.fileno())


def _dispatch(arguments: argparse.Namespace) -> int:
    """Run the chosen subcommand, print its report or its error, and return the exit code."""
    if arguments.verb == "serve":
        try:
            return serving.run(arguments)
        except (ConfigError, ImportError, OSError) as error:
            return _fail(error)
    if not all(importlib.util.find_spec(name) for name in ("pyarrow", "rich")):
        return _fail('the command needs its extra: pip install "grpo-rewards[cli]"')
    from rewards import audit

    from . import render

    previous = signal.signal(signal.SIGTERM, signal.default_int_handler)  # unwinding removes any temporary output
    try:
        with (
            warnings.catch_warnings(action="ignore", category=RewardsWarning),  # the report covers these warnings
            contextlib.redirect_stdout(sys.stderr),  # keep a reward's prints out of the report
            render.progress_bar() as progress,
        ):
            if arguments.verb == "list":
                report = audit.list_rewards()
            else:
                report = getattr(audit, arguments.verb)(**_keywords(arguments), progress=progress)
    except (ConfigError, audit.InputError, WorkerError, ImportError, OSError) as error:
        return _fail(error)
    except RecursionError:  # for example, from JSON inside a string, which the readers do not look into
        return _fail("a value in the input is nested too deep.")
    except MemoryError:
        return _fail("there is not enough memory.")
    finally:
        signal.signal(signal.SIGTERM, previous)
    try:
        if arguments.json:
            print(json.dumps(_as_json(report), indent=2), flush=True)
        else:
            render.VERBS[arguments.verb](report)
    except BrokenPipeError:  # the reader has seen enough, as with `| head`
        _discard(sys.stdout)
    return 0 if getattr(report, "ok", True) else FOUND_A_FAULT


def _keywords(arguments: argparse.Namespace) -> dict[str, Any]:
    """Return the arguments for the subcommand's function. Most options are stored under their parameter's name."""
    if arguments.verb == "check":
        _move_recipe_to_config(arguments)
    converted = ("verb", "json", "files", "reward", "config", "set", "all")
    keywords = {name: value for name, value in vars(arguments).items() if name not in converted}
    keywords |= {"data": arguments.files or None, "rewards": arguments.config, "settings": dict(arguments.set or ())}
    if arguments.reward:
        keywords["rewards"], keywords["weights"] = map(list, zip(*arguments.reward, strict=True))
    if arguments.all:
        keywords["limit"] = None
    return keywords


def _move_recipe_to_config(arguments: argparse.Namespace) -> None:
    """Treat `rewards check recipe.yaml` as `rewards check --config recipe.yaml`. Raise if there is nothing to check."""
    recipes = [name for name in arguments.files if name.lower().endswith((".yaml", ".yml"))]
    if len(recipes) == 1 and not (arguments.config or arguments.reward):
        arguments.config = recipes[0]
        arguments.files.remove(recipes[0])
    if not (arguments.files or arguments.config or arguments.reward or arguments.tokenizer):
        raise ConfigError("there is nothing to check. Name a file of data, a recipe, or both.")


def _setting(text: str) -> tuple[str, Any]:
    """Parse a value of `--set`, such as `accuracy.rel_tol=0.01`."""
    from rewards._config.yaml_file import value_of

    name, is_set, value = text.partition("=")
    if not is_set:
        raise argparse.ArgumentTypeError(f"{text!r} has no value. Write it as in accuracy.rel_tol=0.01")
    return name, value_of(value)


def _pass_rates(text: str) -> tuple[float, float]:
    """Parse a value of `--keep`, such as `0.1:0.9` or `1/8:7/8`."""
    try:
        low, high = text.split(":")
        return float(fractions.Fraction(low or 0)), float(fractions.Fraction(high or 1))
    except (ValueError, ArithmeticError):
        raise argparse.ArgumentTypeError(f"{text!r} must be two pass rates, as in 0.1:0.9 or 1/8:7/8") from None


def _weighted_name(text: str) -> tuple[str, float]:
    """Parse a value of `--reward`, such as `format` or `format:0.5`."""
    name, *weight = re.split("[:=]", text, maxsplit=1)
    with contextlib.suppress(ValueError):
        if math.isfinite(value := float(weight[0]) if weight else 1.0):
            return name, value
    raise argparse.ArgumentTypeError(f"the weight in {text!r} must be a number, as in {name}:0.5")


def _as_json(report: Any) -> Any:
    if isinstance(report, dict):
        return {
            name: {"low": _finite(facts.low), "high": _finite(facts.high), "needs": [n.split("|") for n in facts.needs]}
            for name, facts in report.items()
        }
    return dataclasses.asdict(report) | ({"ok": report.ok} if hasattr(report, "ok") else {})


def _finite(bound: float) -> float | None:
    return bound if math.isfinite(bound) else None


def _fail(error: object) -> int:
    """Print the error as one line on standard error, and return exit code 2."""
    try:
        print(f"rewards: {printable(' '.join(str(error).splitlines()))}", file=sys.stderr)
    except OSError:
        _discard(sys.stderr)
    return CANNOT_RUN


def _parser() -> argparse.ArgumentParser:
    parser = argparse.ArgumentParser(prog="rewards", description="Test reward functions before you train with them.")
    parser.add_argument("--version", action="version", version=f"rewards {importlib.metadata.version('grpo-rewards')}")
    verbs = parser.add_subparsers(dest="verb", required=True)

    def verb(name: str, summary: str) -> argparse.ArgumentParser:
        sub = verbs.add_parser(name, help=summary, description=summary[0].upper() + summary[1:] + ".")
        sub.add_argument("--json", action="store_true", help="print the report as JSON")
        return sub

    verb("list", "show each reward's name, range and columns")
    check = verb("check", "show how a data set's golds are read, and which of them no reply could match")
    _add_inputs(check, files="*")
    check.add_argument("--all", action="store_true", help="list every gold and fault, not just the first 20")
    score = verb("score", "score a column of completions")
    _add_inputs(score, files="+")
    score.add_argument("--completion-column", metavar="NAME", default="completion", help="(default: completion)")
    score.add_argument("-o", "--output", metavar="OUT", help="write the rows with their scores, in any input format")
    score.add_argument("--reasons", dest="with_reasons", action="store_true", help="also write each row's reason")
    score.add_argument("--by", metavar="COLUMN", help="also give the figures for each value of this column")
    score.add_argument("--plot", metavar="FILE", help="draw the result: .png, .svg, .pdf")
    score.add_argument("--keep", type=_pass_rates, metavar="LOW:HIGH", help="write only problems with such a pass rate")
    score.add_argument(
        "--threshold", type=float, metavar="VALUE", help="count a sample as right from this reward up, as for IoU"
    )
    score.add_argument("--all", action="store_true", help="list every suspect gold, not just the first 20")
    probe = verb("probe", "play lazy policies against the weighted mix, or search a file for exploits")
    _add_inputs(probe, files="*")
    probe.add_argument("--all", action="store_true", help="play on every problem of the file, not just 500")
    probe.add_argument("--budget", type=int, metavar="N", help="score at most N replies for each reward searched")
    serving.add_options(verbs.add_parser("serve", help="score over HTTP, for trainers on other machines"))
    return parser


def _add_inputs(sub: argparse.ArgumentParser, files: str) -> None:
    """Add the options that choose the rewards and the data. `files` is the `nargs` of the file names."""
    choice = sub.add_mutually_exclusive_group()
    choice.add_argument(
        "--reward",
        action="append",
        type=_weighted_name,
        metavar="NAME[:WEIGHT]",
        help="a name from `rewards list` or a dotted path; repeatable "
        "(default: a run's logged rewards, or accuracy_reward; for check and probe FILE, verifiable_reward)",
    )
    choice.add_argument("--config", metavar="YAML", help="a list of rewards, or a TRL or open-r1 recipe")
    example = "as in accuracy.rel_tol=0.01; repeatable"
    sub.add_argument("--set", action="append", type=_setting, metavar="NAME.PARAMETER=VALUE", help=example)
    sub.add_argument("--tokenizer", metavar="NAME", help="a Hugging Face name or a folder")
    sub.add_argument("files", nargs=files, metavar="FILE", help="JSON, JSON Lines, Parquet or CSV, or a folder")
    sub.add_argument("--solution-column", metavar="NAME", help="the gold (default: solution, answer or ground_truth)")
    sub.add_argument("--prompt-column", metavar="NAME", help="(default: prompt, problem or question)")
