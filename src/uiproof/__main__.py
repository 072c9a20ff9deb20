import sys

from uiproof.cli.main import main

sys.exit(main())
