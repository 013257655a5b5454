"""Build the site from the studies beside this file. Arguments go to `truescore build`."""

import os
import sys
from pathlib import Path

from truescore.cli import main

if __name__ == "__main__":
    here = Path(os.path.relpath(Path(__file__).parent))
    main(["build", str(here / "studies"), "-o", str(here / "site"), *sys.argv[1:]])
