"""`python -m game_sample`."""

import argparse
import re
import sys
from pathlib import Path

from engine import App, GnomonError, NoDisplayError
from game_sample.game import TITLE, Game
from game_sample.heist.levels import LEVELS
from game_sample.progress import Progress, default_folder
from game_sample.quality import CHOICES
from game_sample.showcase.views import save_best_view, save_tour

_TOUR_FOLDER = Path("gnomon-tour")


def _size(text: str) -> tuple[int, int]:
    if not (sides := re.fullmatch(r"([1-9]\d{0,3})x([1-9]\d{0,3})", text)):
        raise argparse.ArgumentTypeError(f"write a size such as 1280x720, not {text!r}")
    return int(sides[1]), int(sides[2])


def _picture_file(text: str) -> Path:
    if Path(text).suffix.lower() not in (".png", ".jpg", ".jpeg", ".webp", ".bmp"):
        raise argparse.ArgumentTypeError(f"name a .png, .jpg, .webp or .bmp file, not {text!r}")
    return Path(text)


def _parser() -> argparse.ArgumentParser:
    parser = argparse.ArgumentParser("python -m game_sample", description=f"{TITLE}: Gnomon's sample game.")
    start = parser.add_mutually_exclusive_group()
    start.add_argument("--showcase", action="store_true", help="go straight to the courtyard and its shadow keys")
    start.add_argument("--level", type=int, choices=range(1, len(LEVELS) + 1), help="go straight to a level")
    start.add_argument("--screenshot", type=_picture_file, metavar="OUT.png", help="save the showcase's best view")
    parser.add_argument("--quality", choices=CHOICES, help="in place of the saved setting")
    parser.add_argument("--size", type=_size, default=(1280, 720), metavar="WxH", help="of the window or the pictures")
    parser.add_argument("--fullscreen", action="store_true", help="fill the screen")
    return parser


def _play(options: argparse.Namespace) -> None:
    with App(TITLE, options.size, fullscreen=options.fullscreen) as app:
        game = Game(app, Progress(default_folder()), options.quality)
        if options.showcase:
            game.visit_showcase()
        elif options.level:
            game.play(options.level - 1)
        else:
            game.show_title()
        app.run()


def _run(options: argparse.Namespace) -> None:
    if options.screenshot:
        save_best_view(options.screenshot, options.size, options.quality or "high")
        print(f"Saved {options.screenshot}")
        return
    try:
        _play(options)
    except NoDisplayError:
        print("There is no display to play on, so here is a tour of the courtyard in pictures:", flush=True)
        for path in save_tour(_TOUR_FOLDER, options.size, options.quality or "high"):
            print(f"  {path.resolve()}", flush=True)


def main(arguments: list[str] | None = None) -> int:
    try:
        _run(_parser().parse_args(arguments))
    except (GnomonError, OSError) as error:
        print(f"game_sample: {error}", file=sys.stderr)
        return 1
    except KeyboardInterrupt:
        return 130
    return 0


if __name__ == "__main__":
    sys.exit(main())
