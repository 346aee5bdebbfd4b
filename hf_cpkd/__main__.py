import sys

from hf_cpkd.cli import main

sys.exit(main())
