"""The ``cospeech`` command, with a stopwatch on each stage.

Each is wrapped as its module loads, since importing them here would change what overlaps what.
"""

import sys
from importlib.machinery import PathFinder

from stopwatch import timed

STAGES = "ingest", "pose", "tokenize", "score", "style", "speak", "assemble"


class Wrapping:
    @staticmethod
    def find_spec(name, path, target=None):
        package, _, stage = name.rpartition(".")
        if package != "cospeech.stages" or stage not in STAGES:
            return None
        spec = PathFinder.find_spec(name, path)
        load = spec.loader.exec_module

        def load_and_wrap(module):
            with timed("importing stages"):
                load(module)
            setattr(module, stage, timed(stage)(getattr(module, stage)))

        spec.loader.exec_module = load_and_wrap
        return spec


sys.meta_path.insert(0, Wrapping)  # also in a spawned worker, which imports this file again

if __name__ == "__main__":
    from cospeech.cli import main

    main()
