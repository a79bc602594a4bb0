"""Lets PYTHONPATH name the checkout whose engine is measured. `python -m` would put this one's ahead of it."""

import os
import sys

sys.path[:0] = filter(None, os.environ.get("PYTHONPATH", "").split(os.pathsep))
