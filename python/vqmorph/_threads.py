"""Loads the library so that its threads share the cores, and let the interpreter exit."""

import atexit
import os

# As in tools/main.cpp. OpenMP reads these as it is loaded, and no other program should get them.
_SETTINGS = {"OMP_WAIT_POLICY": "passive", "GOMP_SPINCOUNT": "1000"}
_added = {} if _SETTINGS.keys() & os.environ.keys() else _SETTINGS
os.environ.update(_added)
try:
    from . import _core
finally:
    for _name in _added:
        del os.environ[_name]

atexit.register(_core.end_calls)
