"""Tables of galaxies that can show their pictures."""

from collections.abc import Sequence
from typing import Any

from astropy.table import Table

from . import _core, _options, _pictures
from ._core import Error
from ._images import Images
from ._progress import Listener


class Origin:
    """What made some codes. Their pictures and their report need it."""

    def __init__(
        self,
        images: Images | None = None,
        model: _core.Model | None = None,
        record: _core.Codes | None = None,
    ) -> None:
        self.images, self.model, self.record = images, model, record
        self._recorded: _core.Images | None = None

    def thumbnails(self, ids: Sequence[str]) -> _pictures.Thumbnails:
        if self.record and not (self.images or self._recorded):
            self._recorded = self.record.images()
        images = self.images.native if self.images else self._recorded
        if images is None:
            raise Error(
                "these codes do not say where their images are; "
                "give `cluster` the `images`, or give them to `gallery`"
            )
        return images.thumbnails(ids, Listener(quiet=True))

    def with_record(self, codes: _core.Codes) -> "Origin":
        """The same, but falling back on the files that the codes name."""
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
        origin = self.origin if images is None else Origin(Images(images, ids, reading))
        return _pictures.gallery([""], [shown], origin.thumbnails(shown))
