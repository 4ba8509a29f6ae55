"""The data sets of a run, each loaded at most once, and only if the store cannot describe it."""

from functools import cached_property
from typing import Any

import numpy as np
from scipy import sparse
from threadpoolctl import threadpool_limits

from sence_bench.data.dataset import Dataset
from sence_bench.data.loading import fingerprint, load_from_config
from sence_bench.data.statistics import table_2
from sence_bench.errors import InputError
from sence_bench.experiment.code_identity import CodeIndex
from sence_bench.experiment.fold.splits import Split, held_out_rows
from sence_bench.experiment.job import DataSummary, Job
from sence_bench.hashing import digest, digest_arrays
from sence_bench.results.store import Store


class Datasets:
    def __init__(self, store: Store, read_only: bool = False) -> None:
        self._store, self._read_only = store, read_only
        self._summaries: dict[str, DataSummary] = {}
        self._loaded: dict[str, Dataset] = {}
        self._splits: dict[tuple[str, Split], list[list[np.ndarray]]] = {}

    def summary(self, job: Job) -> DataSummary:
        name = digest(job.dataset_config)
        if name not in self._summaries:
            files = fingerprint(job.dataset_config)
            # After an edit to a reader the set is read anew, and refitted only if it then differs.
            key = digest(files, self._reading_code)
            if (summary := self._store.read_summary(key)) is None:
                summary = _summarise(files, self.load(job, files))
                if not self._read_only:
                    self._store.write_summary(key, summary)
            self._summaries[name] = summary
        return self._summaries[name]

    def load(self, job: Job, files: str) -> Dataset:
        """The arrays of the files whose fingerprint was ``files``."""
        if files not in self._loaded:
            with threadpool_limits(1):  # a recipe's PCA must not depend on the number of cores
                dataset = load_from_config(job.dataset_config)
            if fingerprint(job.dataset_config) != files:
                raise InputError(f"the files of {job.dataset} changed during the run; run it again")
            self._loaded[files] = dataset
        return self._loaded[files]

    def test_rows(self, job: Job, files: str) -> list[list[np.ndarray]]:
        if (files, job.split) not in self._splits:
            rows = held_out_rows(job.split, self.load(job, files).Y)
            if not all(len(fold) for repeat in rows for fold in repeat):
                raise InputError(
                    f"stratifying {job.dataset} leaves one of {job.split.folds} folds empty; "
                    "lower cv.folds or set cv.stratified=false"
                )
            self._splits[files, job.split] = rows
        return self._splits[files, job.split]

    @cached_property
    def _reading_code(self) -> str:
        return CodeIndex().of_modules([fingerprint.__module__, table_2.__module__]).hash


def _summarise(files: str, dataset: Dataset) -> DataSummary:
    X: Any = dataset.X
    parts = [X.data, X.indices, X.indptr, np.array(X.shape)] if sparse.issparse(X) else [X]
    return DataSummary(
        fingerprint=files,
        content=digest_arrays(*parts, dataset.Y),
        statistics={name: np.asarray(value).item() for name, value in table_2(dataset).items()},
        n_train=dataset.n_train,
        n_bytes=sum(part.nbytes for part in parts),
        notes=list(dataset.notes),
    )
