import enum
from collections.abc import Mapping, Sequence
from os import PathLike
from pathlib import Path
from typing import Any, TypeAlias

from numpy.typing import NDArray

from ._images import Part
from ._progress import Listener

_Path: TypeAlias = str | PathLike[str]
_Columns: TypeAlias = dict[str, NDArray[Any] | list[str]]

class Error(ValueError): ...
class InvalidOption(Error): ...

class Device(enum.Enum):
    auto = 0
    cpu = 1
    cuda = 2

class Compute:
    def __init__(self, device: Device, threads: int, kernel: str, /) -> None: ...

class Measuring:
    def __init__(self, off: bool, bulge_disc: bool, /) -> None: ...

class FitOptions:
    def __init__(
        self, compute: Compute, sample: int, measuring: Measuring, start: _Path, /
    ) -> None: ...

class Provenance:
    def __init__(self, options: str, seed: int, model_checksum: str, /) -> None: ...

class Images:
    @staticmethod
    def from_files(inputs: Sequence[_Path], catalogue: _Path | None, options: str) -> Images: ...
    @staticmethod
    def from_arrays(parts: list[Part | bytes], options: str, /) -> Images: ...
    def named(self, ids: Sequence[str], /) -> Images: ...
    def in_memory(self) -> int: ...
    def with_psf(self, psf: _Path, /) -> Images: ...
    def fitted(self, ids: Sequence[str], /) -> list[tuple[NDArray[Any], NDArray[Any]]]: ...
    def redshifted(
        self,
        from_: float,
        to: float,
        seeing: float,
        pixel_scale: float,
        noise: float,
        evolution: float,
        seed: int,
        output: _Path,
        force: bool,
        threads: int,
        listener: Listener,
        /,
    ) -> tuple[_Columns, NDArray[Any], NDArray[Any]]: ...
    def measure(self, bulge_disc: bool, threads: int, listener: Listener, /) -> _Columns: ...

class RecipeChanges:
    def __init__(
        self,
        name: str,
        text: str,
        settings: Mapping[str, float],
        without: Sequence[str],
        precision: str,
        seed: int | None,
    ) -> None: ...

class Codes:
    @staticmethod
    def load(path: _Path, /) -> Codes: ...
    @staticmethod
    def make(
        ids: Sequence[str],
        code: NDArray[Any],
        rotated: NDArray[Any] | None,
        columns: _Columns,
        codebook: int,
        provenance: Provenance,
    ) -> Codes: ...
    def columns(self) -> _Columns: ...
    def meta(self) -> dict[str, Any]: ...
    def path(self) -> Path: ...
    def take_sources(self, path: _Path, /) -> None: ...
    def can_identify_images(self) -> bool: ...
    def images(self, given: Images | None) -> Images | None: ...
    def thumbnails(
        self, images: Images, ids: Sequence[str], listener: Listener, /
    ) -> dict[str, tuple[NDArray[Any], bytes]]: ...
    def skipped(self) -> _Columns: ...

class Model:
    @staticmethod
    def load(path: _Path, /) -> Model: ...
    @staticmethod
    def parse(file: bytes, history: _Columns, /) -> Model: ...
    @staticmethod
    def fit(
        images: Images, changes: RecipeChanges, options: FitOptions, listener: Listener, /
    ) -> Model: ...
    @staticmethod
    def run(
        images: Images,
        changes: RecipeChanges,
        options: FitOptions,
        output: _Path,
        force: bool,
        resume: bool,
        checkpoint_seconds: float,
        profile: bool,
        listener: Listener,
        /,
    ) -> Model: ...
    def save(self, path: _Path, force: bool, /) -> None: ...
    def checksum(self) -> str: ...
    def settings(self) -> str: ...
    def latents(self) -> int: ...
    def history(self) -> _Columns: ...
    def embed(
        self, images: Images, compute: Compute, listener: Listener, /
    ) -> tuple[NDArray[Any], list[int]]: ...
    def encode(
        self,
        images: Images,
        compute: Compute,
        measuring: Measuring,
        seed: int | None,
        rotated: bool,
        listener: Listener,
    ) -> Codes: ...

class ReportOptions:
    def __init__(
        self,
        page: bool,
        labels: _Path | None,
        labels_id: str,
        planes: Sequence[str],
        images: Images | None,
        model: Model | None,
        compare: _Path | None,
    ) -> None: ...

class Classes:
    @staticmethod
    def fit(
        codes: Codes,
        method: str,
        clusters: int,
        threshold: float | None,
        seed: int,
        compute: Compute,
        listener: Listener,
    ) -> Classes: ...
    @staticmethod
    def load(path: _Path, /) -> Classes: ...
    def galaxies(self) -> _Columns: ...
    def save(self, path: _Path, /) -> None: ...
    def summary(self, labels: _Path | None, labels_id: str, listener: Listener) -> _Columns: ...
    def random_members(self, count: int, /) -> list[list[int]]: ...
    def tree(self) -> _Columns: ...
    def assign(self, codes: Codes, listener: Listener, /) -> _Columns: ...
    def tsne(self, listener: Listener, /) -> _Columns: ...
    def strangest(self, flagged: bool, count: int, /) -> _Columns: ...
    def write_folder(
        self, folder: _Path, force: bool, options: ReportOptions, listener: Listener, /
    ) -> None: ...

class CodesSource:
    @staticmethod
    def of(codes: Codes | _Path, /) -> CodesSource: ...
    def model(self) -> Model: ...
    def similar(
        self,
        examples: Sequence[str],
        unlike: Sequence[str],
        more_examples: Codes | None,
        count: int,
        by: str,
        search: CodesSource | None,
        threads: int,
        listener: Listener,
    ) -> tuple[_Columns, Codes]: ...

class HammingIndex:
    def __init__(self, codes: NDArray[Any], largest: int, /) -> None: ...
    def search(
        self, queries: NDArray[Any], count: int, threads: int, /
    ) -> tuple[NDArray[Any], NDArray[Any]]: ...

class RunningExplorer:
    @staticmethod
    def start(
        folder: _Path,
        codes: _Path,
        labels: _Path,
        columns: _Path,
        images: Images | None,
        port: int,
        listener: Listener,
    ) -> RunningExplorer: ...
    def url(self) -> str: ...
    def stop(self) -> None: ...

def end_calls() -> None: ...
def creator() -> str: ...
def describe_column(name: str, /) -> tuple[str, str]: ...
def hcluster(arguments: Sequence[bytes], /) -> int: ...
def fractions(
    codes: Codes,
    by: str,
    catalogue: _Path,
    bins: Sequence[float],
    labels: _Path,
    id_column: str,
    discs: bool,
    output: _Path,
    force: bool,
    listener: Listener,
    /,
) -> _Columns: ...
def label(
    codes: Codes,
    labels: _Path,
    column: str,
    labels_id: str,
    suggest: int,
    other: Codes | None,
    threads: int,
    listener: Listener,
) -> tuple[_Columns, _Columns, float, float, tuple[int, float, float, float]]: ...
def linkage(
    codes: NDArray[Any], method: str, compute: Compute, listener: Listener, /
) -> NDArray[Any]: ...
def read_options() -> dict[str, tuple[object, float, float]]: ...
def recipe(name: str, /) -> str: ...
def setting_names() -> list[str]: ...
def simulate(
    count: int, seed: int, output: _Path, force: bool, threads: int, listener: Listener, /
) -> tuple[NDArray[Any], _Columns]: ...
def vqtrain(arguments: Sequence[bytes], /) -> int: ...
