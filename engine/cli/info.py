"""`gnomon info`."""

from argparse import Namespace

from engine.cli.output import Progress
from engine.levels.summary import summarise


def run(options: Namespace) -> None:
    print(summarise(options.file, root=options.root, progress=Progress(options.file)))
