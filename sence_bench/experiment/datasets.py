"""The data sets of a run, each loaded at most once, and only if the store cannot describe it."""

from collections.abc import Mapping
from dataclasses import asdict
from functools import cached_property
from pathlib import Path
from typing import Any

import numpy as np
from scipy import sparse

from sence_bench._utils.errors import InputError
from sence_bench._utils.hashing import digest, digest_arrays, digest_bytes
from sence_bench.data.dataset import Dataset, table_2
from sence_bench.data.files import find_files
from sence_bench.data.loading import fingerprint, load_from_config
from sence_bench.data.recipe import DESCRIPTIVE, parse_recipe
from sence_bench.experiment.code_identity import CodeIndex
from sence_bench.experiment.job import DataSummary, Job
from sence_bench.experiment.splits import Split, make_split
from sence_bench.model.building import Config
from sence_bench.model.groups import n_rows_with_copies
from sence_bench.model.rows import Rows
from sence_bench.model.suitability import n_tfidf_columns
from sence_bench.results.records import Store
from sence_bench.results.row_index import remember_index


class Datasets:
    """``given`` holds the Datasets that were passed in Python, by their ``in_memory`` hash."""

    def __init__(self, store: Store, given: Mapping[str, Dataset], read_only: bool = False) -> None:
        self.given = given
        self.store = store
        self._read_only = read_only
        self._summaries: dict[str, DataSummary] = {}
        self._loaded = dict(given)
        self._rows: dict[tuple[str, str], Rows] = {}
        self._with_near_copies: dict[str, Rows] = {}
        self._splits: dict[tuple[Any, ...], Split] = {}

    def summary(self, job: Job) -> DataSummary:
        name = digest(job.dataset_config)
        if name not in self._summaries:
            self._summaries[name] = self._summary(job)
        return self._summaries[name]

    def load(self, job: Job, files: str) -> Dataset:
        """The arrays of the files whose fingerprint was ``files``."""
        if files not in self._loaded:
            dataset = load_from_config(job.dataset_config)
            if fingerprint(job.dataset_config) != files:
                raise InputError(f"the files of {job.dataset} changed during the run; run it again")
            self._loaded[files] = dataset
        return self._loaded[files]

    def rows(self, job: Job, files: str) -> Rows:
        key = files, job.protocol.copies
        if key not in self._rows:
            self._rows[key] = Rows.of(self.load(job, files), job.protocol.copies)
        return self._rows[key]

    def split(self, job: Job, files: str) -> Split:
        key = files, job.protocol, job.is_catalogue_set
        if key not in self._splits:
            rows = self._rows_to_split(job, files)
            self._splits[key] = make_split(job, self.load(job, files), rows, files)
        return self._splits[key]

    def _rows_to_split(self, job: Job, files: str) -> Rows:
        if not job.model_config.near_copies:
            return self.rows(job, files)
        if files not in self._with_near_copies:
            self._with_near_copies[files] = self.rows(job, files).with_near_copies()
        return self._with_near_copies[files]

    def _summary(self, job: Job) -> DataSummary:
        if given := job.dataset_config.get("in_memory"):
            self._remember_index(given, self.given[given])
            return _summarise(given, self.given[given], job.dataset_config)
        files = fingerprint(job.dataset_config)
        # After an edit to a reader the set is read anew, and refitted only if it then differs.
        key = digest(files, self._reading_code)
        if remembered := self.store.recall(key):
            return DataSummary(**remembered)
        summary = _summarise(files, self.load(job, files), job.dataset_config)
        self._remember_index(files, self.load(job, files))
        if not self._read_only:
            self.store.remember(key, asdict(summary))
        return summary

    def _remember_index(self, files: str, dataset: Dataset) -> None:
        if not self._read_only:
            remember_index(self.store, files, dataset.index)

    @cached_property
    def _reading_code(self) -> str:
        return CodeIndex().of_modules([__name__]).hash


def hash_of_arrays(dataset: Dataset) -> str:
    Y = dataset.Y if dataset.known is None else np.where(dataset.known, dataset.Y, -1)
    return digest_arrays(*_parts(dataset.X), Y)


def hash_of_order(times: np.ndarray) -> str:
    return digest_arrays(np.unique(times, return_inverse=True)[1])


def _exact_hash(dataset: Dataset, arrays: str) -> str:
    """Of all that a fold starts from: the arrays, groups, times, and a table with its encoder."""
    parts = [arrays]
    if dataset.groups is not None:
        parts.append(digest_arrays(dataset.groups))
    if dataset.times is not None:
        parts += ["times", hash_of_order(dataset.times)]
    if dataset.table is not None:
        from pandas.util import hash_pandas_object  # slow to import, and a matrix does not need it

        rows = hash_pandas_object(dataset.table, index=False)
        parts.append(digest_bytes(rows.to_numpy().tobytes()))
        parts.append(CodeIndex().of_modules([type(dataset.encoder).__module__]).hash)
    return digest(parts)


def files_of(config: Config) -> list[Path]:
    """Every file that the data set is read from, those of its labels included."""
    if "in_memory" in config or config.get("built_in"):
        return []
    files = find_files(parse_recipe(config))
    xml = [files.labels] if isinstance(files.labels, Path) else []
    return [*files.paths, *files.label_files, *xml]


def origin_of(config: Config) -> str:
    """Tells a user's file that was edited in place from another one of the same name."""
    if "in_memory" in config or not config.get("path"):
        return config.get("in_memory", "")
    recipe = {key: value for key, value in config.items() if value and key not in DESCRIPTIVE}
    paths = {k: str(Path(recipe[k]).expanduser().resolve()) for k in recipe if k.endswith("path")}
    return digest(recipe | paths)


def _parts(X: Any) -> list[np.ndarray]:
    return [X.data, X.indices, X.indptr, np.array(X.shape)] if sparse.issparse(X) else [X]


def _summarise(files: str, dataset: Dataset, config: Config) -> DataSummary:
    X: Any = dataset.X
    content = hash_of_arrays(dataset)
    exact = _exact_hash(dataset, content)
    if config.get("pca_variance"):
        # The last bits and the signs of principal components differ between processors.
        lengths = np.linalg.norm(X, axis=1).round(4)
        content = digest_arrays(np.array(X.shape), lengths, dataset.Y)
    return DataSummary(
        fingerprint=files,
        exact=exact,
        content=content,
        statistics={name: np.asarray(value).item() for name, value in table_2(dataset).items()},
        label_names=list(dataset.label_names),
        n_train=dataset.n_train,
        n_stored=int(X.nnz) if sparse.issparse(X) else None,
        n_bytes=sum(part.nbytes for part in _parts(X)),
        n_with_copies=n_rows_with_copies(X),
        has_unknown=dataset.known is not None,
        has_times=dataset.times is not None,
        n_tfidf=n_tfidf_columns(dataset),
        reading=dataset.reading,
        notes=list(dataset.notes),
    )
