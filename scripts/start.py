"""Install paretoscope if need be, and open the dashboard. Arguments go to `paretoscope`."""

import sys

import environment

environment.install()
environment.become("-m", "paretoscope", *sys.argv[1:])
