"""Install paretoscope if need be, and open the dashboard. Arguments go to `paretoscope`."""

import sys

import environment

environment.install()
# Without -P, a `random.py` in the working folder would be imported.
environment.become("-P", "-m", "paretoscope", *sys.argv[1:])
