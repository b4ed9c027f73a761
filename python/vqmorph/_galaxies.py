"""Tables of galaxies that can show their pictures."""

import functools
from collections.abc import Sequence
from typing import Any

import numpy as np
from astropy.table import Table

from . import _core, _options, _pictures
from ._core import Error
from ._images import Images
from ._progress import listening
from ._tables import as_ids


def given_images(images: Any, ids: Any, reading: dict[str, Any], codes: _core.Codes) -> Images:
    """Throws if nothing tells which of them is which galaxy's."""
    source = Images(images, ids, reading)
    if source.in_memory and ids is None and not codes.can_identify_images():
        raise Error(
            "the table has lost its column image_crc, so give `ids`, one for each of the `images`"
        )
    return source


class Origin:
    """What made some codes. Their pictures and their report need it."""

    def __init__(
        self,
        images: Images | None = None,
        model: _core.Model | None = None,
        record: _core.Codes | None = None,
    ) -> None:
        self.images, self.model, self.record = images, model, record

    @functools.cached_property
    def _matched(self) -> _core.Images | None:
        given = self.images.native if self.images else None
        return self.record.images(given) if self.record else None

    def thumbnails(self, ids: Sequence[str]) -> _pictures.Thumbnails:
        if self.record is None or self._matched is None:
            raise Error(
                "these codes do not say where their images are; "
                "give `cluster` the `images`, or give them to `gallery`"
            )
        with listening(quiet=True) as listener:
            return self.record.thumbnails(self._matched, ids, listener)

    def with_record(self, codes: _core.Codes) -> "Origin":
        """The same for these galaxies, and falling back on the files that their codes name."""
        return Origin(self.images, self.model, codes)


class GalaxyTable(Table):
    """A table with a row for each galaxy. It remembers their images, as do its parts and copies."""

    origin = Origin()

    def __getitem__(self, item: Any) -> Any:
        found = super().__getitem__(item)
        if isinstance(found, GalaxyTable):
            found.origin = self.origin
        return found

    def copy(self, copy_data: bool = True) -> "GalaxyTable":
        found: GalaxyTable = super().copy(copy_data)
        found.origin = self.origin
        return found

    def gallery(self, n: int = 24, *, images: Any = None, ids: Any = None, **reading: Any) -> Any:
        """Gives a matplotlib figure of the galaxies in the first `n` rows.

        `images`, `ids` and the options for reading are needed only if the table has lost them.
        """
        shown = [str(name) for name in self["id"][: _options.whole("n", n, 1, 400)]]
        origin = self.origin
        if images is not None:
            record = origin.record
            if record is None or "image_crc" in self.colnames:
                record = _core.Codes.make(
                    as_ids(self["id"]),
                    np.zeros((len(self), 1), np.uint16),
                    None,
                    {
                        name: np.ma.filled(self[name].astype(float), np.nan)
                        for name in self.colnames
                        if name == "image_crc"
                    },
                    0,
                    _core.Provenance(self.meta.get("OPTIONS", "{}"), 0, ""),
                )
            origin = Origin(given_images(images, ids, reading, record), None, record)
        return _pictures.gallery([""], [shown], origin.thumbnails(shown))
