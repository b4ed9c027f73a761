"""Training, and the trained model."""

import contextlib
import json
import tempfile
from collections.abc import Iterable, Mapping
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
        """The recipe, with all of its layers and numbers. `train` takes it as a recipe."""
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
        bulge_disc: bool = False,
        rotated: bool = False,
        seed: int | None = None,
        device: str = "auto",
        threads: int | None = None,
        kernel: str | None = None,
        quiet: bool = False,
        **reading: Any,
    ) -> Table:
        """Gives the table of codes.fits: each galaxy's type, probabilities, measurements and code.

        A galaxy that cannot be used gets no row. There is then an `InputWarning`, and the table's
        attribute `skipped` lists them all.

        Parameters
        ----------
        no_measure : Leave out the structural measurements, which is faster.
        bulge_disc : Also fit a bulge and a disc.
        rotated : Also encode a rotated copy of each galaxy, for the report's check of rotation and
            for the uneven method. It takes half as long again.
        seed : Of the rotated copies' angles. By default it is the model's.
        kernel : A variant from the kernel lab, to use in place of the shipped kernel.
        """
        compute = _options.compute(device, threads, kernel)
        measuring = _core.Measuring(bool(no_measure), bool(bulge_disc))
        source = Images(images, ids, reading)
        with listening(quiet) as listener:
            turns = None if seed is None else _options.seed_of(seed)
            codes = self._native.encode(
                source.native, compute, measuring, turns, bool(rotated), listener
            )
        return table_of(codes, Origin(source, self._native, codes))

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

        For images in memory there is a row for each, of NaN if it cannot be used. For files the
        rows are those of `encode`.
        """
        source = Images(images, None, reading)
        return self._embed(source, source.in_memory > 0, device, threads, quiet)

    def _embed(
        self, source: Images, every_row: bool, device: str, threads: int | None, quiet: bool
    ) -> NDArray[np.float32]:
        with listening(quiet, depth=2) as listener:
            latents, skipped_at = self._native.embed(
                source.native, _options.compute(device, threads), listener
            )
        return np.insert(latents, skipped_at, np.nan, 0) if every_row and skipped_at else latents

    def save(self, path: FilePath, *, force: bool = False) -> None:
        """Writes a file such as model.h5, which `vqtrain encode` takes. `force` replaces one."""
        place = Path(_options.path(path))
        self._native.save(place / "model.h5" if place.is_dir() else place, bool(force))

    def __getstate__(self) -> tuple[bytes, dict[str, Any]]:
        history: dict[str, Any] = {}
        with contextlib.suppress(_core.Error):  # It was loaded without the rest of its run.
            history = self._native.history()
        with tempfile.TemporaryDirectory() as folder:
            self.save(folder)
            return Path(folder, "model.h5").read_bytes(), history

    def __setstate__(self, saved: tuple[bytes, dict[str, Any]] | bytes) -> None:
        # The pickles of version 0.2.0 hold only the file.
        self._native = _core.Model.parse(*((saved, {}) if isinstance(saved, bytes) else saved))

    def __repr__(self) -> str:
        return f"<vqmorph.Model {self.checksum}, of the recipe {self.settings['recipe']}>"


def load(path: FilePath = "builtin") -> Model:
    """Reads a model.h5, or a run's folder. "builtin" is the model that needs no training."""
    return Model(_core.Model.load(_options.path(path)))


def recipe(name: FilePath = "types") -> dict[str, Any]:
    """Gives a recipe as a dict, to change and then give to `train`.

    `name` is that of a built-in recipe, a YAML file, or a model.
    """
    return dict(json.loads(_core.recipe(_options.path(name))))


def _plain(value: object) -> object:
    """For what JSON does not know."""
    if isinstance(value, np.generic | np.ndarray):
        return value.tolist()
    if isinstance(value, Mapping):
        return dict(value)
    raise TypeError(f"`recipe` may hold only dicts, lists, text and numbers, and has {value!r}")


def _name_and_text(given: FilePath | Mapping[str, Any] | None) -> tuple[str, str]:
    if isinstance(given, Mapping):
        return "", json.dumps(given, default=_plain, ensure_ascii=False)
    return "" if given is None else _options.path(given), ""


def train(
    images: Any,
    ids: Any = None,
    *,
    recipe: FilePath | Mapping[str, Any] | None = None,
    without: str | Iterable[str] = (),
    start: FilePath | None = None,
    sample: int | None = None,
    precision: str | None = None,
    seed: int | None = None,
    device: str = "auto",
    threads: int | None = None,
    kernel: str | None = None,
    output: FilePath | None = None,
    resume: bool = False,
    force: bool = False,
    checkpoint_every: float | None = None,
    no_measure: bool = False,
    bulge_disc: bool = False,
    profile: bool = False,
    quiet: bool = False,
    **options: Any,
) -> Model:
    """Trains a model on galaxies, as `vqtrain` does. Ctrl-C stops it.

    Parameters
    ----------
    images : An array (N, height, width) or (N, bands, height, width), masked or not. Or a list of
        arrays, HDUs, open FITS files, CCDData, Cutout2D or Pillow images, of any sizes. Or a file,
        a folder, or a list of those.
    ids : For images in memory, an integer or a text for each. By default they are numbered from 0.
    recipe : "types", which is the default, "contrast", "paper" or "cae". Or a YAML file, or a
        dict with the keys of one, such as `vqmorph.recipe` gives.
    without : Ingredients of the recipe to leave out.
    start : The file of a taught model to start from, in place of the builtin.
    sample : Train on at most this many galaxies, chosen at random.
    kernel : A variant from the kernel lab, to use in place of the shipped kernel.
    output : A folder for checkpoints and results, as `vqtrain -o` has. With `resume`, a run that
        was stopped goes on there, with its own recipe. `force` replaces what it holds.
    checkpoint_every : The seconds between that folder's checkpoints. By default they are 10.
    no_measure, bulge_disc : As in `Model.encode`, for that folder's codes.fits.
    profile : Also time each layer of a step, into that folder's profile.csv.
    **options : The recipe's settings, such as `steps` and `batch`. And the options for reading,
        such as `band`, `seeing`, `psf`, which may be an array, and `catalogue`, which may be a
        table. All have the commands' names.
    """
    of_folder = {
        "resume": resume,
        "checkpoint_every": checkpoint_every is not None,
        "no_measure": no_measure,
        "bulge_disc": bulge_disc,
        "profile": profile,
    }
    if output is None and (used := [name for name, value in of_folder.items() if value]):
        raise _core.InvalidOption(f"`{used[0]}` needs `output`, the folder of the run")
    seconds = (
        10 if checkpoint_every is None else _options.real("checkpoint_every", checkpoint_every)
    )
    if not 0 <= seconds <= 1e9:
        raise _core.InvalidOption(f"`checkpoint_every` is {seconds}, and must be from 0 to 1e9")
    given = {name: options.pop(name) for name in _core.setting_names() if name in options}
    settings = {name: _options.real(name, x) for name, x in given.items() if x is not None}
    fit = _core.FitOptions(
        _options.compute(device, threads, kernel),
        0 if sample is None else _options.whole("sample", sample, 1),
        _core.Measuring(bool(no_measure), bool(bulge_disc)),
        "" if start is None else _options.path(start),
    )
    source = Images(images, ids, options)
    changes = _core.RecipeChanges(
        *_name_and_text(recipe),
        settings,
        _options.words("without", without),
        "" if precision is None else _options.text("precision", precision),
        None if seed is None else _options.seed_of(seed),
    )
    with listening(quiet) as listener:
        if output is None:
            return Model(_core.Model.fit(source.native, changes, fit, listener))
        run = (_options.path(output), bool(force), bool(resume), seconds, bool(profile))
        return Model(_core.Model.run(source.native, changes, fit, *run, listener))
