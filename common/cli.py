"""The command line: picks a command, and turns errors and signals into exit codes."""

import argparse
import importlib
import io
import os
import re
import signal
import sys
from collections.abc import Sequence
from typing import NoReturn

from common.core.errors import Exit, LayercheckError
from common.core.text import one_line
from common.reports.terminal import note

COMMANDS = {
    "test": "check ops, or upstream-style test files, against TensorFlow",
    "accept": "write what the last run did into your own file of expectations",
    "query": "list targets, their cases, or what depends on a file",
    "defects": "list what OpenVINO gets wrong, the most harmful first",
    "model": "check a whole model, and name the op that goes wrong",
    "fix": "write an IR of a model that is right, or say what stands in the way",
    "bench": "time OpenVINO against TensorFlow and NumPy",
    "replay": "run a saved failure again",
    "blame": "find whether a translator, a transformation or the plugin is at fault",
    "explore": "search for new disagreements, and shrink them",
    "mutate": "plant faults in an op, and list those that its cases let through",
    "compare": "list what was fixed and what regressed between two runs or two builds",
    "bisect": "name the release of OpenVINO that fixed or broke a case",
    "report": "write an HTML report and a Markdown summary",
    "table": "print the op × cell table of saved results",
    "cache": "show the cache's size, or clean it",
}

# The sessions that have no command of their name.
INSTEAD = {
    "precommit": "test",
    "nightly": "test --tier nightly",
    "gpu": "test --device GPU",
    "upstream": "test PATH",
}
OTHER_BUILDS = """
Any command takes these, and otherwise checks the OpenVINO that is installed here:
  --openvino BUILD  install a release, a wheel or a folder of wheels apart, and use that
  --pinned          likewise for the build that layercheck pins for the frontend
  --emulate         with --device GPU, run the GPU plugin on the processor"""
_NEEDS_SESSIONS = re.compile(r" --(openvino|pinned|emulate)\b| --(precision|frontend)[ =]\S*,")


class _Parser(argparse.ArgumentParser):
    def error(self, message: str) -> NoReturn:
        super().error(one_line(message))  # it quotes what was typed


def main(argv: Sequence[str] | None = None) -> int:
    if isinstance(sys.stdout, io.TextIOWrapper):  # a terminal may lack some of our characters
        sys.stdout.reconfigure(errors="replace")
    typed = list(sys.argv[1:] if argv is None else argv)
    parser = _Parser(
        prog="layercheck",
        usage="layercheck COMMAND [options]",
        description="Checks that OpenVINO computes what TensorFlow computes.",
        epilog="\n".join(f"  {name:9}{purpose}" for name, purpose in COMMANDS.items())
        + f"\n{OTHER_BUILDS}",
        formatter_class=argparse.RawDescriptionHelpFormatter,
    )
    parser.add_argument("command", choices=COMMANDS, metavar="COMMAND", help="one of those below")
    if typed and typed[0] in INSTEAD:
        parser.error(f"{typed[0]} is a Nox session. Here it is: layercheck {INSTEAD[typed[0]]}")
    name = parser.parse_args(typed[:1]).command
    for number in (signal.SIGINT, signal.SIGTERM):
        signal.signal(number, _interrupt)
    try:
        if _needs_sessions(name, typed[1:]):
            from common.sessions import direct

            return int(direct.run(name, typed[1:]))
        command = importlib.import_module(f"common.commands.{name}")
        parser = _Parser(prog=f"layercheck {name}", description=COMMANDS[name], allow_abbrev=False)
        command.add_arguments(parser)
        parser.set_defaults(typed=typed[1:])
        return int(command.run(parser.parse_intermixed_args(_shield_exclusions(typed[1:]))))
    except LayercheckError as error:
        note(f"error: {error}")
        return error.code
    except BrokenPipeError:  # as in `layercheck query --cases | head`
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
        return Exit.INTERRUPTED
    except OSError as error:
        note(f"error: {error}. Check the path, its permissions and the free space.")
        return Exit.ENVIRONMENT
    except KeyboardInterrupt:
        note("interrupted")
        return Exit.INTERRUPTED


def _needs_sessions(name: str, typed: list[str]) -> bool:
    """Whether the command runs elsewhere than in this process."""
    if {"-h", "--help"} & set(typed):
        return False
    if name == "compare":
        from common.sessions.comparing import names_builds

        if names_builds(typed):
            return True
    return name == "bisect" or bool(_NEEDS_SESSIONS.search(" ".join(["", *typed])))


def _interrupt(*_: object) -> None:
    for number in (signal.SIGINT, signal.SIGTERM):  # Nox sends a second one while we tidy up
        signal.signal(number, signal.SIG_IGN)
    raise KeyboardInterrupt


def _shield_exclusions(typed: list[str]) -> list[str]:
    """argparse takes `-//ops/eye` for an option, but not ` -//ops/eye`. Readers strip the space."""
    option = r"--.*|-h|-k.*|-n(\d+|auto)?|-\d+"
    return [
        f" {word}" if word.startswith("-") and not re.fullmatch(option, word) else word
        for word in typed
        if word != "--"
    ]


if __name__ == "__main__":
    sys.exit(main())
