"""`python3 -m mediabot`."""

import sys

from mediabot.cli import main

sys.exit(main())
