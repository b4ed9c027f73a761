"""Sorts galaxies by shape, with no human labels.

    codes = vqmorph.load("builtin").encode(images)   # each galaxy's type, probabilities and code
    classes = vqmorph.cluster(codes)                 # named classes

`images` is an array (N, height, width), a list of images, or the files that `vqtrain` takes.
"""

import atexit
from typing import TYPE_CHECKING, Any

from . import _core
from ._classes import Classes, SavedClasses, cluster, load_classes
from ._core import Error, InvalidOption
from ._distance import Redshifted, fractions, redshift
from ._exploring import Explorer, HammingIndex, Labelling, explore, label, similar
from ._fitted import draw_fits, fitted
from ._functions import linkage, measure, simulate
from ._galaxies import GalaxyTable
from ._model import Model, load, recipe, train
from ._progress import InputWarning

if TYPE_CHECKING:
    from ._encoder import Encoder as Encoder

atexit.register(_core.end_calls)

__version__ = _core.creator().split()[-1]
# Encoder is left out, because scikit-learn takes a second to import.
__all__ = [
    "Classes", "Error", "Explorer", "GalaxyTable", "HammingIndex", "InputWarning", "InvalidOption",
    "Labelling", "Model", "Redshifted", "SavedClasses", "cluster", "draw_fits", "explore", "fitted",
    "fractions", "label", "linkage", "load", "load_classes", "measure", "recipe", "redshift",
    "similar", "simulate", "train",
]  # fmt: skip


def __getattr__(name: str) -> Any:
    if name != "Encoder":
        raise AttributeError(f"module 'vqmorph' has no attribute {name!r}")
    from ._encoder import Encoder

    return Encoder


def __dir__() -> list[str]:
    return [*__all__, "Encoder", "__version__"]
