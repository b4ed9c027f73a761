"""Clustering, and the classes that it finds."""

import functools
from collections.abc import Iterable, Sequence
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np
from astropy.table import Table

from . import _core, _options, _pictures
from ._codes import galaxy_table, native_codes, origin_of, table_of
from ._core import Error
from ._galaxies import GalaxyTable, Origin, given_images
from ._model import Model
from ._options import FilePath
from ._progress import Listener, listening
from ._tables import Spool, as_table, labels_of

NOTEBOOK_CLASSES, NOTEBOOK_MEMBERS = 50, 8


class SavedClasses:
    """Classes that were read from a folder. They can take new galaxies, and be pickled.

    Attributes
    ----------
    table : A row for each galaxy that was clustered, with its `id` and `cluster`.
    """

    def __init__(self, native: _core.Classes, origin: Origin) -> None:
        self._native, self._origin = native, origin
        self.table: Table = galaxy_table(native.galaxies(), origin)

    def assign(self, codes: Any) -> Table:
        """Puts more galaxies in these classes, as `hcluster assign` does.

        Their codes must be from the same model. There is an `InputWarning` if they are unlike the
        galaxies that made the classes.
        """
        with listening(quiet=True) as listener:
            native = native_codes(codes)
            return galaxy_table(
                self._native.assign(native, listener), origin_of(codes).with_record(native)
            )

    def to_pandas(self) -> Any:
        """Gives `table` as a DataFrame."""
        return self.table.to_pandas()

    def __getstate__(self) -> dict[str, Any]:
        spool = Spool()
        self._native.save(spool.folder / "tree.h5")
        return {"tree": (spool.folder / "tree.h5").read_bytes(), "table": self.table}

    def __setstate__(self, saved: dict[str, Any]) -> None:
        spool = Spool()
        self._native = _core.Classes.load(spool.add("tree.h5", saved["tree"]))
        self._origin, self.table = Origin(), saved["table"]

    def __len__(self) -> int:
        return int(self.table["cluster"].max())

    def __repr__(self) -> str:
        return f"<vqmorph: {len(self)} classes of {len(self.table)} galaxies>"


class How(NamedTuple):
    """The options of `cluster` that decide the classes."""

    method: str
    clusters: int
    threshold: float | None
    seed: int
    device: str
    threads: int | None

    def fit(self, codes: _core.Codes, listener: Listener) -> _core.Classes:
        compute = _options.compute(self.device, self.threads)
        return _core.Classes.fit(
            codes, self.method, self.clusters, self.threshold, self.seed, compute, listener
        )


class Classes(SavedClasses):
    """What `cluster` finds. In a notebook it shows its classes' names and some of their members.

    Attributes
    ----------
    table : The table of clusters.fits: each galaxy's `id`, `cluster`, type and measurements.
    summary : The table of classes.csv: each class's `name`, size and medians.
    """

    def __init__(
        self, codes: _core.Codes, origin: Origin, how: How, labels: Any, labels_id: str, quiet: bool
    ) -> None:
        self._how, self._labels_id, self._spool = how, labels_id, Spool()
        self._labels = None if labels is None else labels_of(labels, "label")
        with listening(quiet, depth=2) as listener:
            self._fitted = how.fit(codes, listener)
            self.summary: Table = as_table(
                self._fitted.summary(self._labels_file(), labels_id, listener)
            )
        super().__init__(self._fitted, origin)
        self._ids = [str(name) for name in self.table["id"]]  # The user may sort the table.

    def _labels_file(self) -> str | None:
        return None if self._labels is None else self._spool.labels(self._labels)

    @functools.cached_property
    def _fitted(self) -> _core.Classes:
        """A tree lacks what pictures and reports need, so after a pickle that is found again."""
        assert self._origin.record is not None
        with listening(quiet=True) as listener:
            again = self._how.fit(self._origin.record, listener)
        if not np.array_equal(again.galaxies()["cluster"], self._native.galaxies()["cluster"]):
            raise Error("this version finds other classes than the pickled ones; cluster again")
        return again

    def __getstate__(self) -> dict[str, Any]:
        origin = self._origin
        assert origin.record is not None
        return {
            **super().__getstate__(),
            "own": (self.summary, self._how, self._labels, self._labels_id, self._ids),
            "codes": table_of(origin.record, Origin()),
            "images": origin.images or origin.record.path(),
            "model": origin.model and Model(origin.model),
        }

    def __setstate__(self, saved: dict[str, Any]) -> None:
        super().__setstate__(saved)
        self.summary, self._how, self._labels, self._labels_id, self._ids = saved["own"]
        self._spool, codes, images = Spool(), native_codes(saved["codes"]), saved["images"]
        if isinstance(images, Path):
            codes.take_sources(images)
            images = None
        self._origin = Origin(images, saved["model"] and saved["model"]._native, codes)
        if isinstance(self.table, GalaxyTable):
            self.table.origin = self._origin

    def _titles(self) -> list[str]:
        named = "name" in self.summary.colnames
        rows = sorted(self.summary, key=lambda row: row["cluster"])
        return [
            f"{row['cluster']}: {row['name']}" if named else f"Class {row['cluster']}"
            for row in rows
        ]

    def _members(self, clusters: Sequence[int], count: int) -> list[list[str]]:
        rows = self._fitted.random_members(count)
        return [[self._ids[row] for row in rows[cluster - 1]] for cluster in clusters]

    def _thumbnails(self, ids: Iterable[str]) -> _pictures.Thumbnails:
        return self._origin.thumbnails(list(ids))

    def gallery(self, cluster: int | Iterable[int] | None = None, n: int = 8) -> Any:
        """Gives a matplotlib figure of `n` random members of one class, of several, or of all.

        Classes are numbered from 1. Galaxies with flag 32 are shown last.
        """
        wanted = range(1, len(self) + 1) if cluster is None else cluster
        listed = wanted if isinstance(wanted, Iterable) else [wanted]
        clusters = [_options.whole("cluster", number, 1, len(self)) for number in listed]
        _options.whole("the number of classes to show", len(clusters), 1, 100)
        members = self._members(clusters, _options.whole("n", n, 1, 400))
        titles = self._titles()
        return _pictures.gallery(
            [titles[number - 1] for number in clusters],
            members,
            self._thumbnails(x for row in members for x in row),
        )

    def strangest(self, n: int = 24, *, flagged: bool = False) -> GalaxyTable:
        """Gives the `n` rows of highest anomaly among the galaxies without flag 32, or with it."""
        return galaxy_table(
            self._fitted.strangest(bool(flagged), _options.whole("n", n, 1)), self._origin
        )

    def tsne(self) -> GalaxyTable:
        """Gives each galaxy's place on a t-SNE map, as `tsne_x` and `tsne_y`. It takes seconds."""
        with listening(quiet=True) as listener:
            return galaxy_table(self._fitted.tsne(listener), self._origin)

    def plot_map(self, *, pictures: bool = True) -> Any:
        """Gives a matplotlib figure of the t-SNE map, coloured by class, with some thumbnails."""
        places = self.tsne()
        clusters = dict(zip(self.table["id"], self.table["cluster"], strict=True))
        places["cluster"] = [clusters.get(name, 0) for name in places["id"]]
        return _pictures.scatter_map(places, self._thumbnails if pictures else lambda ids: {})

    def plot_tree(self) -> Any:
        """Gives a matplotlib figure of the tree, with each class's most typical member."""
        nodes = as_table(self._fitted.tree())
        try:
            medoids = self._thumbnails(str(name) for name in nodes["medoid"] if name)
        except Error:
            medoids = {}
        return _pictures.tree(nodes, self._titles(), medoids)

    def _repr_html_(self) -> str:
        shown = range(1, min(len(self), NOTEBOOK_CLASSES) + 1)
        members = self._members(shown, NOTEBOOK_MEMBERS)
        try:
            thumbnails, remark = self._thumbnails(x for row in members for x in row), ""
        except Error as error:
            thumbnails, remark = {}, f" There are no pictures: {error}."
        sizes = dict(zip(self.summary["cluster"], self.summary["size"], strict=True))
        rows = zip(self._titles(), (sizes[number] for number in shown), members, strict=False)
        return _pictures.page(
            f"{len(self)} classes of {len(self._ids)} galaxies.{remark}", rows, thumbnails
        )

    def save(
        self,
        folder: FilePath,
        *,
        force: bool = False,
        no_report: bool = False,
        plane: Iterable[str] = (),
        compare: FilePath | None = None,
        quiet: bool = False,
    ) -> None:
        """Writes all that `hcluster -o` does: the tables, tree.h5, the montages and report.html.

        `force` replaces earlier results. `plane` lists pairs of the labels' columns to plot, as
        "X,Y". `compare` is the file of another run's codes of the same galaxies.
        """
        options = _core.ReportOptions(
            not no_report,
            self._labels_file(),
            self._labels_id,
            [plane] if isinstance(plane, str) else list(plane),
            self._origin.images.native if self._origin.images else None,
            self._origin.model,
            None if compare is None else _options.path(compare),
        )
        with listening(quiet) as listener:
            self._fitted.write_folder(_options.path(folder), bool(force), options, listener)


def cluster(
    codes: Any,
    clusters: int | None = None,
    *,
    method: str | None = None,
    threshold: float | None = None,
    labels: Any = None,
    labels_id: str = "",
    images: Any = None,
    ids: Any = None,
    model: Model | None = None,
    seed: int = 0,
    device: str = "auto",
    threads: int | None = None,
    quiet: bool = False,
    **reading: Any,
) -> Classes:
    """Sorts galaxies into classes by their codes, as `hcluster` does. Ctrl-C stops it.

    Parameters
    ----------
    codes : A table from `Model.encode`, or some of its rows, or a codes.fits or its run's folder.
    clusters : Make exactly this many classes. By default the method chooses.
    method : "divisive", which is the default, "uneven", "ward", "average", "complete" or "single".
    labels : A table of known types, or its file. They describe the classes, and never change them.
    images, ids, **reading : For the pictures, if the codes no longer know their images. Images
        in memory need no `ids`, and may be in any order: the codes' `image_crc` tells them apart.
    model : For the report, if the codes no longer know it.
    """
    native = native_codes(codes)
    known = origin_of(codes)
    if images is None and (ids is not None or reading):
        raise TypeError(f"there is no option `{next(iter(reading), 'ids')}` without `images`")
    source = known.images if images is None else given_images(images, ids, reading, native)
    how = How(
        "" if method is None else _options.text("method", method),
        0 if clusters is None else _options.whole("clusters", clusters, 1),
        None if threshold is None else _options.real("threshold", threshold),
        _options.seed_of(seed),
        device,
        threads,
    )
    origin = Origin(source, model._native if model else known.model, native)
    return Classes(native, origin, how, labels, labels_id, quiet)


def load_classes(path: FilePath) -> SavedClasses:
    """Reads the folder that `Classes.save` or `hcluster` wrote, or its tree.h5, to assign with."""
    place = Path(_options.path(path))
    classes = SavedClasses(_core.Classes.load(place), Origin())
    if (place / "clusters.fits").exists():
        classes.table = Table.read(place / "clusters.fits", memmap=False)
        classes.table.convert_bytestring_to_unicode()
    return classes
