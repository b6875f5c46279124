"""`python -m boxlattice` is the `boxlattice` command."""

import sys

from boxlattice.cli import main

if __name__ == "__main__":
    sys.exit(main())
