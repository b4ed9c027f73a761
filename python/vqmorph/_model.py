"""Training, and the trained model."""

import json
import tempfile
from collections.abc import Iterable
from pathlib import Path
from typing import Any

import numpy as np
from astropy.table import Table
from numpy.typing import NDArray

from . import _core, _options
from ._codes import table_of
from ._galaxies import Origin
from ._images import Images
from ._options import FilePath
from ._progress import listening
from ._tables import as_table


class Model:
    """A trained network with its preprocessing. `train` and `load` make one. It can be pickled.

    Its calls take `images` and `ids`, and the options for reading, as `train` does.
    """

    def __init__(self, native: _core.Model) -> None:
        self._native = native

    @property
    def checksum(self) -> str:
        """Codes and classes go together only if one model made them, which this tells."""
        return self._native.checksum()

    @property
    def settings(self) -> dict[str, Any]:
        """The recipe, with all of its numbers."""
        return dict(json.loads(self._native.settings()))

    @property
    def latents(self) -> int:
        """The length of a row of `embed`."""
        return self._native.latents()

    @property
    def history(self) -> Table:
        """A row for each step of training. A loaded model needs the history.csv of its run."""
        return as_table(self._native.history())

    def encode(
        self,
        images: Any,
        ids: Any = None,
        *,
        no_measure: bool = False,
        seeing: float = 0,
        rotated: bool = False,
        seed: int | None = None,
        device: str = "auto",
        threads: int | None = None,
        quiet: bool = False,
        **reading: Any,
    ) -> Table:
        """Gives the table of codes.fits: each galaxy's type, probabilities, measurements and code.

        A galaxy that cannot be used gets no row. There is then an `InputWarning`, and the table's
        attribute `skipped` lists them all.

        Parameters
        ----------
        no_measure : Leave out the structural measurements, which is faster.
        seeing : The full width at half maximum in pixels, for the Sersic fit.
        rotated : Also encode a rotated copy of each galaxy, for the report's check of rotation and
            for the uneven method. It takes half as long again.
        seed : Of the rotated copies' angles. By default it is the model's.
        """
        compute = _options.compute(device, threads)
        measuring = _core.Measuring(bool(no_measure), _options.real("seeing", seeing))
        source = Images(images, ids, reading)
        with listening(quiet) as listener:
            turns = None if seed is None else _options.seed_of(seed)
            codes = self._native.encode(
                source.native, compute, measuring, turns, bool(rotated), listener
            )
        return table_of(codes, Origin(source, self._native))

    def embed(
        self,
        images: Any,
        *,
        device: str = "auto",
        threads: int | None = None,
        quiet: bool = False,
        **reading: Any,
    ) -> NDArray[np.float32]:
        """Gives each galaxy's latents, which are its code before it is rounded, as (N, D) float32.

        For arrays there is a row for each image, of NaN if it cannot be used. For files the rows
        are those of `encode`.
        """
        source = Images(images, None, reading)
        with listening(quiet) as listener:
            ids, latents = self._native.embed(
                source.native, _options.compute(device, threads), listener
            )
        if source.ids is None or len(ids) == len(source.ids):
            return latents
        rows = np.full((len(source.ids), latents.shape[1]), np.nan, np.float32)
        rows[list(map(int, ids))] = latents
        return rows

    def save(self, path: FilePath, *, force: bool = False) -> None:
        """Writes a file such as model.h5, which `vqtrain encode` takes. `force` replaces one."""
        place = Path(_options.path(path))
        self._native.save(place / "model.h5" if place.is_dir() else place, bool(force))

    def __getstate__(self) -> bytes:
        with tempfile.TemporaryDirectory() as folder:
            self.save(folder)
            return Path(folder, "model.h5").read_bytes()

    def __setstate__(self, saved: bytes) -> None:
        with tempfile.TemporaryDirectory() as folder:
            Path(folder, "model.h5").write_bytes(saved)
            self._native = _core.Model.load(folder)

    def __repr__(self) -> str:
        return f"<vqmorph.Model {self.checksum}, of the recipe {self.settings['recipe']}>"


def load(path: FilePath = "builtin") -> Model:
    """Reads a model.h5, or a run's folder. "builtin" is the model that needs no training."""
    return Model(_core.Model.load(_options.path(path)))


def train(
    images: Any,
    ids: Any = None,
    *,
    recipe: str | None = None,
    without: str | Iterable[str] = (),
    start: FilePath | None = None,
    sample: int | None = None,
    precision: str = "auto",
    seed: int = 0,
    device: str = "auto",
    threads: int | None = None,
    output: FilePath | None = None,
    resume: bool = False,
    force: bool = False,
    quiet: bool = False,
    **options: Any,
) -> Model:
    """Trains a model on galaxies, as `vqtrain` does. Ctrl-C stops it.

    Parameters
    ----------
    images : An array (N, height, width) or (N, bands, height, width), masked or not. Or a list of
        arrays, CCDData or Cutout2D, of any sizes. Or a file, a folder, or a list of those.
    ids : For arrays, an integer or a text for each galaxy. By default they are numbered from 0.
    recipe : "types", which is the default, "contrast", "paper" or "cae".
    without : Ingredients of the recipe to leave out.
    start : The file of a taught model to start from, in place of the builtin.
    sample : Train on at most this many galaxies, chosen at random.
    output : A folder for checkpoints and results, as `vqtrain -o` has. With `resume`, a run that
        was stopped goes on there. `force` replaces what it holds.
    **options : The recipe's settings, such as `steps` and `batch`. And the options for reading,
        such as `band`, `box` and `catalogue`, which may be a table. All have the commands' names.
    """
    if resume and output is None:
        raise _core.InvalidOption("`resume` needs `output`, the folder of the run")
    given = {name: options.pop(name) for name in _core.setting_names() if name in options}
    settings = {name: _options.real(name, x) for name, x in given.items() if x is not None}
    fit = _core.FitOptions(
        _options.compute(device, threads),
        0 if sample is None else _options.whole("sample", sample, 1),
        _core.Measuring(False, 0),
        "" if start is None else _options.path(start),
    )
    source = Images(images, ids, options)
    chosen = _core.Recipe.make(
        None if recipe is None else _options.text("recipe", recipe),
        source.native,
        settings,
        _options.words("without", without),
        _options.text("precision", precision),
        _options.seed_of(seed),
    )
    folder = None if output is None else _options.path(output)
    with listening(quiet) as listener:
        return Model(
            _core.Model.train(
                source.native, chosen, fit, folder, bool(force), bool(resume), listener
            )
        )
