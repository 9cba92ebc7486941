import sys

from ww_spec.cli import main

sys.exit(main())
