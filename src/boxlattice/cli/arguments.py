"""The argument parser. This module imports only the standard library, so that `--help` is fast."""

import argparse
import re
from collections.abc import Callable
from typing import NoReturn

HYPERBOX_MODEL_NAMES = (
    "default",
    "nphbgrc",
    "ihbgrc",
    "compact",
    "refined",
    "forest",
    "hbgrc",
    "flr",
    "dmnn",
    "rule_list",
    "gfmm",
    "fuzzy_artmap",
)
MODEL_NAMES = ", ".join((*HYPERBOX_MODEL_NAMES, "tree", "1nn", "svm", "random-forest"))
TABLE_NAMES = ("ripley", "spirals", "sensor2", "nphbgrc", "yeast", "ihbgrc")
FORMAT_OPTIONS = ("header", "sheet", "encoding", "decimal", "date_order")
FILE_OPTIONS = ("categorical", *FORMAT_OPTIONS)
"""The parameters of `read` that do not apply to a named data set."""

_FILE_HELP = "a CSV, ARFF, KEEL, UCI, Excel or Parquet file"
_MODEL_FILE_HELP = "a file that fit or boxlattice.save wrote"
_FLAGS = {"header=True": "--header", "header=False": "--no-header"} | {
    name: f"--{name.replace('_', '-')}" for name in ("target", "ignore", *FILE_OPTIONS)
}


def replace_parameters_with_flags(message: str) -> str:
    """Replace each backquoted Python parameter in `message` with its command-line flag.

    >>> replace_parameters_with_flags("pass `header=False` or `date_order`")
    'pass --no-header or --date-order'
    """
    return re.sub(r"`([\w=]+)`", lambda match: _FLAGS.get(match[1], match[0]), message)


class _OneLineParser(argparse.ArgumentParser):
    def error(self, message: str) -> NoReturn:
        self.exit(2, f"{self.prog}: {message} (see {self.prog} --help)\n")


class _VersionAction(argparse.Action):
    def __call__(self, parser: argparse.ArgumentParser, *_: object, **__: object) -> NoReturn:
        from importlib.metadata import version

        print("boxlattice", version("boxlattice"))
        parser.exit()


def create_parser() -> argparse.ArgumentParser:
    parser = _OneLineParser(prog="boxlattice", description="Granular computing on hyperboxes.")
    parser.add_argument("--version", action=_VersionAction, nargs=0, help="show the version and exit")
    commands = parser.add_subparsers(dest="command", metavar="COMMAND")

    def add_command(name: str, summary: str) -> argparse.ArgumentParser:
        return commands.add_parser(name, help=summary, description=f"{summary[0].upper()}{summary[1:]}.")

    _add_evaluate_arguments(
        add_command("evaluate", "cross-validate classifiers on a file or a named data set")
    )
    _add_compare_arguments(
        add_command("compare", "compare classifiers on several data sets, with ranks and significance tests")
    )
    _add_fit_arguments(add_command("fit", "fit a model to a file or a named data set, and save it"))
    _add_predict_arguments(add_command("predict", "write a saved model's predictions for a file, as CSV"))
    add_command("rules", "print a saved model's rules").add_argument(
        "model", metavar="MODEL", help=_MODEL_FILE_HELP
    )
    _add_reproduce_arguments(
        add_command("reproduce", "run the two papers' experiments, and compare with their results")
    )
    add_command("verify", "check, and with Z3 prove, every law; show each refuted claim's counterexample")
    return parser


def _add_evaluate_arguments(command: argparse.ArgumentParser) -> None:
    data_help = f"{_FILE_HELP}, or a name such as wine (default: scikit-learn's)"
    command.add_argument("data", nargs="?", metavar="DATA", help=data_help)
    _add_benchmark_options(command)


def _add_compare_arguments(command: argparse.ArgumentParser) -> None:
    add, parse_count = command.add_argument, _make_integer_parser(1)
    add("data", nargs="*", metavar="DATA", help="files or names (default: scikit-learn's four)")
    _add_benchmark_options(command)
    add(
        "--repeats",
        metavar="N",
        type=parse_count,
        default=1,
        help="reshuffled runs of the folds (default: 1)",
    )
    add(
        "--metric",
        metavar="NAME",
        action="append",
        help="a scikit-learn scorer, fit_time or rule_count (default: accuracy)",
    )
    add("--jobs", metavar="N", type=parse_count, help="processes (default: 1)")
    add("--latex", metavar="FILE", help="write the LaTeX tables")
    add(
        "--diagram",
        metavar="FILE",
        help="write the first metric's critical-difference diagram (.pdf, .svg, .png)",
    )
    add("--scores", metavar="FILE", help="write every fold's scores as CSV")


def _add_fit_arguments(command: argparse.ArgumentParser) -> None:
    add = command.add_argument
    add("data", metavar="DATA", help=f"{_FILE_HELP}, or a name such as wine")
    add("--output", "-o", metavar="MODEL", required=True, help="the model file to write")
    add(
        "--model",
        metavar="NAME",
        type=lambda name: name.lower().replace("-", "_"),
        choices=HYPERBOX_MODEL_NAMES,
        default="default",
        help=f"one of {', '.join(HYPERBOX_MODEL_NAMES)}",
    )
    _add_training_options(command)
    command.epilog = "COL is a name, or a 1-based position. --ignore and --categorical repeat."


def _add_predict_arguments(command: argparse.ArgumentParser) -> None:
    add = command.add_argument
    add("model", metavar="MODEL", help=_MODEL_FILE_HELP)
    add("data", metavar="DATA", help=_FILE_HELP)
    add("--probabilities", action="store_true", help="add a column probability_LABEL for each class")
    add("--rule", action="store_true", help="add the number of the rule that decides each row")
    _add_format_options(command)
    command.epilog = (
        "Numbers and dates are parsed as in the training file, unless --decimal or --date-order is given."
    )


def _add_benchmark_options(command: argparse.ArgumentParser) -> None:
    add = command.add_argument
    add("--model", metavar="NAME", action="append", type=str.lower, help=f"one of {MODEL_NAMES}")
    _add_training_options(command)
    add("--json", action="store_true", help="print JSON instead of tables")
    command.epilog = "COL is a name, or a 1-based position. --ignore, --categorical and --model repeat."


def _add_training_options(command: argparse.ArgumentParser) -> None:
    add = command.add_argument
    add("--target", metavar="COL", help="the class column (default: the declared output, else the last)")
    add("--ignore", metavar="COL", action="append", default=[], help="drop a column")
    add("--categorical", metavar="COL", action="append", default=[], help="read a column as categories")
    _add_format_options(command)
    add(
        "--folds",
        metavar="N",
        type=_make_integer_parser(2),
        default=10,
        help="stratified folds (default: 10)",
    )
    add(
        "--seed",
        metavar="N",
        type=_make_integer_parser(0),
        default=0,
        help="seeds the folds and models (default: 0)",
    )


def _add_format_options(command: argparse.ArgumentParser) -> None:
    add = command.add_argument
    add("--header", action=argparse.BooleanOptionalAction, help="whether the first row names the columns")
    add("--sheet", metavar="NAME", help="a workbook's sheet, if several have a table")
    add("--encoding", metavar="NAME", help="a text file's encoding, such as cp1252 (default: utf-8)")
    add(
        "--decimal",
        metavar="MARK",
        choices=(".", ","),
        help="the decimal mark in numbers such as 1,250: . or ,",
    )
    add("--date-order", choices=("day_first", "month_first"), help="the order in dates such as 01/02/2024")


def _add_reproduce_arguments(command: argparse.ArgumentParser) -> None:
    add = command.add_argument
    add(
        "tables",
        nargs="*",
        metavar="TABLE",
        type=str.lower,
        help=f"{', '.join(TABLE_NAMES)} (default: these six), or readings, for variants of ambiguous steps",
    )
    add(
        "--jobs",
        metavar="N",
        type=_make_integer_parser(1),
        help="processes (default: up to 4, for the long tables)",
    )
    add("--json", action="store_true", help="print JSON, one object per result, instead of tables")


def _make_integer_parser(minimum: int) -> Callable[[str], int]:
    def parse_integer(text: str) -> int:
        if not (text.isdecimal() and minimum <= int(text) < 2**32):
            raise argparse.ArgumentTypeError(f"{text!r} is not an integer from {minimum} to {2**32 - 1}")
        return int(text)

    return parse_integer
