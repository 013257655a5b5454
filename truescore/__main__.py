"""`python -m truescore`."""

from truescore.cli import main

main()
