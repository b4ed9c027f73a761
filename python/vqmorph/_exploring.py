"""Searching by example, spreading labels, and the explorer."""

import atexit
import html
from dataclasses import dataclass
from typing import Any, NamedTuple

import numpy as np
from astropy.table import Row, Table
from numpy.typing import NDArray

from . import _core, _options
from ._codes import code_matrix, galaxy_table, native_codes, origin_of
from ._galaxies import GalaxyTable
from ._images import Images, is_path
from ._model import Model
from ._options import FilePath
from ._progress import listening
from ._tables import Spool, as_ids, as_table, is_frame, labels_of


def source_of(codes: Any) -> _core.CodesSource:
    """A file is read a part at a time, so it may be of any size."""
    return _core.CodesSource.of(_options.path(codes) if is_path(codes) else native_codes(codes))


def listed_ids(ids: Any) -> list[str]:
    """From one id, a list of them, or rows of a table."""
    if ids is None:
        return []
    if isinstance(ids, Table | Row) or is_frame(ids):
        ids = ids["id"]
    return as_ids([ids] if np.isscalar(ids) else ids)


def similar(
    codes: Any,
    examples: Any = (),
    n: int = 10,
    *,
    unlike: Any = (),
    image: Any = None,
    model: Model | None = None,
    search: Any = None,
    by: str | None = None,
    threads: int | None = None,
    quiet: bool = False,
    **reading: Any,
) -> GalaxyTable:
    """Gives the `n` galaxies most like all the examples, best first, as `hcluster similar` does.

    The table's `gallery()` draws them.

    Parameters
    ----------
    codes : A table from `Model.encode`, or a codes.fits or its run's folder.
    examples : One of its ids, a list of them, or rows of a table that has them.
    unlike : The same, of galaxies that are not what you want.
    image, **reading : New examples: one image, or whatever `Model.encode` takes.
    model : To encode those, if the codes no longer know theirs.
    search : Other codes of the same model, to look among in place of `codes`.
    by : "code" for the Hamming distance, which is the default for one example, or "shape".
    """
    source = source_of(codes)
    if image is None and reading:
        raise TypeError(f"there is no option `{next(iter(reading))}` without `image`")
    searched = None if search is None else source_of(search)
    encoded = None
    if image is not None:
        encoder = model or Model(origin_of(codes).model or source.model())
        alone = isinstance(image, np.ndarray) and image.ndim == 2
        encoded = native_codes(
            encoder.encode([image] if alone else image, threads=threads, quiet=quiet, **reading)
        )
    with listening(quiet) as listener:
        found, matches = source.similar(
            listed_ids(examples),
            listed_ids(unlike),
            encoded,
            _options.whole("n", n, 1, 1_000_000),
            "" if by is None else _options.text("by", by),
            searched,
            _options.threads_of(threads),
            listener,
        )
    return galaxy_table(found, origin_of(codes if search is None else search).with_record(matches))


class SampleAccuracy(NamedTuple):
    """An estimate from the labels that were `drawn` at random, with its 95% interval."""

    drawn: int
    accuracy: float
    low: float
    high: float


@dataclass(repr=False)
class Labelling:
    """What `label` finds.

    Attributes
    ----------
    table : A row for each galaxy, with its `label` and the `probability` that it is right.
    confusion : A row for each of your labels, and a column for what they were taken for.
    accuracy, balanced_accuracy : Of your labels, each predicted without itself.
    suggested : The rows of `table` that are most worth labelling next, the best first.
    sample : The accuracy to expect of the other galaxies. Every fourth suggestion adds to it.
    """

    table: GalaxyTable
    confusion: Table
    accuracy: float
    balanced_accuracy: float
    suggested: GalaxyTable
    sample: SampleAccuracy

    def __repr__(self) -> str:
        return (
            f"<vqmorph: {len(self.confusion)} labels spread to {len(self.table)} galaxies, "
            f"with a cross-validated accuracy of {self.accuracy:.2f}>"
        )


def label(
    codes: Any,
    labels: Any,
    column: str = "",
    *,
    labels_id: str = "",
    suggest: int = 20,
    apply: Any = None,
    threads: int | None = None,
    quiet: bool = False,
) -> Labelling:
    """Spreads a few labels to every galaxy, as `hcluster label` does. No model or tree changes.

    Parameters
    ----------
    labels : A table with ids, or its file, or a dict or Series from each id to its label.
    column : The table's column of labels, if it is neither `label` nor the only one.
    suggest : How many galaxies to suggest labelling next.
    apply : Other codes of the same model. The table is then of those.
    """
    native = native_codes(codes)
    other = None if apply is None else native_codes(apply)
    spool = Spool()
    with listening(quiet) as listener:
        columns, confusion, accuracy, balanced, sample = _core.label(
            native,
            spool.labels(labels_of(labels, column or "label")),
            _options.text("column", column),
            _options.text("labels_id", labels_id),
            _options.whole("suggest", suggest),
            other,
            _options.threads_of(threads),
            listener,
        )
    table = galaxy_table(
        columns, origin_of(codes if apply is None else apply).with_record(other or native)
    )
    suggested = table[table["suggested"] > 0]
    suggested.sort("suggested")
    return Labelling(
        table, as_table(confusion), accuracy, balanced, suggested, SampleAccuracy(*sample)
    )


class Explorer:
    """A running explorer. It stops with `stop()`, at the end of a `with` block, or with Python.

    Attributes
    ----------
    url : The address to open in a browser, with its token.
    """

    def __init__(self, native: _core.RunningExplorer, images: Images | None) -> None:
        self._native, self._images, self.url = native, images, native.url()
        atexit.register(self.stop)

    def stop(self) -> None:
        self._native.stop()
        atexit.unregister(self.stop)

    def __enter__(self) -> "Explorer":
        return self

    def __exit__(self, *failure: object) -> None:
        self.stop()

    def __repr__(self) -> str:
        return f"<vqmorph.Explorer at {self.url}>"

    def _repr_html_(self) -> str:
        return f'<a href="{html.escape(self.url)}" target="_blank">Open the explorer</a>'


def explore(
    folder: FilePath,
    *,
    labels: FilePath | None = None,
    columns: FilePath | None = None,
    codes: FilePath | None = None,
    images: Any = None,
    ids: Any = None,
    port: int = 0,
    **reading: Any,
) -> Explorer:
    """Serves the explorer in the background, as `hcluster explore` does, and returns at once.

    Parameters
    ----------
    folder : What `Classes.save` or `hcluster` wrote.
    labels : The CSV file in which to keep your labels. By default it is labels.csv there.
    columns : The file of a table with ids, by whose columns the map can be coloured and filtered.
    codes : The file of the codes, if it has moved.
    images, ids, **reading : For the pictures, if the images are in memory or have moved.
    """
    if images is None and (ids is not None or reading):
        raise TypeError(f"there is no option `{next(iter(reading), 'ids')}` without `images`")
    source = None if images is None else Images(images, ids, reading)
    with listening(quiet=True) as listener:
        native = _core.RunningExplorer.start(
            _options.path(folder),
            "" if codes is None else _options.path(codes),
            "" if labels is None else _options.path(labels),
            "" if columns is None else _options.path(columns),
            source.native if source else None,
            _options.whole("port", port, 0, 65535),
            listener,
        )
    return Explorer(native, source)


class HammingIndex:
    """Exact search among many codes in memory, for many queries.

    `codes` is a matrix with a row for each galaxy, such as the column `code`, of up to 255 numbers
    from 0. No query may hold a number of more bits than those or `largest` do.
    """

    def __init__(self, codes: Any, largest: int = 15) -> None:
        self._native = _core.HammingIndex(
            code_matrix("codes", codes), _options.whole("largest", largest, 0, 65535)
        )

    def search(
        self, queries: Any, n: int = 10, *, threads: int | None = None
    ) -> tuple[NDArray[np.int32], NDArray[np.int64]]:
        """Gives the mismatches and the rows of each query's `n` nearest, as two matrices.

        The nearest comes first, and of equals the first row.
        """
        return self._native.search(
            code_matrix("queries", np.atleast_2d(queries)),
            _options.whole("n", n, 1),
            _options.threads_of(threads),
        )
