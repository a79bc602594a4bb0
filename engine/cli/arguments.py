"""The command line's grammar."""

import argparse
import json
from importlib.metadata import PackageNotFoundError, version
from pathlib import Path
from typing import NoReturn, get_args

from engine.components.graphics import VIEWS
from engine.components.techniques import PRESETS, Counting, Extrusion

DISTRIBUTION = "gnomon-engine"


def installed_version(package: str) -> str:
    """Even the engine is "absent" when it runs from a checkout that was never installed."""
    try:
        return version(package)
    except PackageNotFoundError:
        return "absent"


class _Parser(argparse.ArgumentParser):
    def error(self, message: str) -> NoReturn:
        self.exit(2, f"{self.prog}: {message} (see {self.prog} --help)\n")


def _size(text: str) -> tuple[int, int]:
    width, _, height = text.lower().partition("x")
    if not (width.isdecimal() and height.isdecimal() and int(width) and int(height)):
        raise argparse.ArgumentTypeError(f"{text!r} is not a size such as 1280x720")
    return int(width), int(height)


def _count(text: str) -> int:
    if not text.isdecimal() or not int(text):
        raise argparse.ArgumentTypeError(f"{text!r} is not a whole number above 0")
    return int(text)


def _setting(text: str) -> tuple[str, object]:
    name, equals, value = text.partition("=")
    if not equals:
        raise argparse.ArgumentTypeError(f"{text!r} is not NAME=VALUE, such as width=7")
    try:
        return name, json.loads(value.lower())
    except ValueError:
        return name, value


def _add_scene(command: argparse.ArgumentParser, size: str = "1280x720", techniques: bool = True) -> None:
    add = command.add_argument
    add("files", nargs="+", type=Path, metavar="FILE", help="glTF, GLB, OBJ, STL or PLY; all load into one world")
    add("--size", type=_size, default=size, metavar="WxH", help="default: %(default)s")
    add("--camera", metavar="NAME", help="the camera's node; default: the first, or one that frames everything")
    add("--samples", type=_count, default=4 if techniques else 1, metavar="N", help="default: %(default)s")
    add("--exposure", type=float, default=1.0, help="multiplies all light")
    add("--clip", metavar="NAME", help="pose the models with this animation")
    add("--time", type=float, metavar="SECONDS", help="how far into the clip")
    add("--root", type=Path, metavar="FOLDER", help="let the files read from this folder too")
    add("--sky-shadows", choices=("on", "off"), default="on", help="whether casters keep the sky's light out")
    add("--physical-lights", action="store_true", help="keep the files' lux and candela")
    if not techniques:
        command.set_defaults(shadows=None, extrusion=None, counting=None, set=[], ao=None, view="lit", light=None)
        return
    add("--shadows", choices=PRESETS, help="give every light this technique")
    add("--extrusion", choices=get_args(Extrusion), help="for volume lights")
    add("--counting", choices=get_args(Counting), help="for volume lights")
    add("--set", type=_setting, action="append", default=[], metavar="NAME=VALUE", help="any field of a technique")
    add("--ao", type=float, nargs="?", const=1.0, metavar="RADIUS", help="turn ambient occlusion on")
    add("--view", choices=VIEWS, default="lit", help="the picture, or a way to see inside it")
    add("--light", metavar="NAME", help="the node of the light that the view shows")


def parser() -> argparse.ArgumentParser:
    """Each command is run by the module of its name."""
    top = _Parser(prog="gnomon", description="Look at levels and models, and start games.")
    top.add_argument("--version", action="version", version=installed_version(DISTRIBUTION))
    commands = top.add_subparsers(dest="command", required=True, metavar="COMMAND")

    def command(name: str, purpose: str) -> argparse.ArgumentParser:
        return commands.add_parser(name, help=purpose, description=purpose[0].upper() + purpose[1:] + ".")

    _add_scene(render := command("render", "draw a picture to a file"))
    render.add_argument("-o", "--output", type=Path, required=True, metavar="OUT.png")
    _add_scene(command("view", "look around in a window, which reloads the files when they change"))
    _add_scene(compare := command("compare", "draw each technique beside the ray-traced picture"), "480x270", False)
    compare.add_argument("-o", "--output", type=Path, default=Path("comparison.png"), metavar="OUT.png")
    _add_scene(bench := command("bench", "time frames, and print the figures as JSON"))
    bench.add_argument(
        "--frames", type=_count, default=20, metavar="N", help="default: %(default)s, after 3 to warm up"
    )
    bench.add_argument("--move", metavar="NAME", help="bob the nodes of this name, and sway the camera")
    bench.add_argument("-o", "--output", type=Path, metavar="LAST.png")
    info = command("info", "list a file's size, cameras, lights, clips and meshes")
    info.add_argument("file", type=Path, metavar="FILE")
    info.add_argument("--root", type=Path, metavar="FOLDER", help="let the file read from this folder too")
    command("new", "write a small working game").add_argument("folder", type=Path, metavar="NAME")
    command("doctor", "report the driver, and hold each way of drawing to a known answer")
    return top
