import sys

from herd_hooks.cli.main import main

sys.exit(main())
