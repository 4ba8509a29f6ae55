"""Sentence embeddings: their cache, and models that change or move."""

import os
import pickle
import shutil
import sys
import zlib
from pathlib import Path
from types import SimpleNamespace

import numpy as np
import pandas as pd
import pytest
from numpy.testing import assert_allclose, assert_array_equal

from sence_bench import load_dataset
from sence_bench._utils.errors import InputError
from sence_bench.data import embeddings
from sence_bench.data.text import EmbeddingEncoder, with_embedding_model
from tests.data.test_text import FRAME, TEXTS

pytestmark = pytest.mark.filterwarnings("ignore::UserWarning")
MODEL = "sentence-transformers/all-MiniLM-L6-v2"


@pytest.fixture(autouse=True)
def empty_caches(tmp_path, monkeypatch):
    monkeypatch.setattr("pooch.os_cache", lambda name: tmp_path / name)
    embeddings._load.cache_clear()


def toy_vectors(texts, weights):
    """Like a real model, it reads only the start of a text."""
    seeds = [zlib.crc32((weights + text[:100]).encode()) for text in texts]
    vectors = np.array([np.random.default_rng(seed).normal(size=8) for seed in seeds])
    return vectors / np.linalg.norm(vectors, axis=1, keepdims=True)


@pytest.fixture
def hub(monkeypatch):
    """Stands in for the two libraries, which take seconds to import."""
    hub = SimpleNamespace(models={"toy/model": "a"}, downloaded={}, n_requests=0)

    def load(model, local_files_only=False):
        if Path(model).is_dir():
            weights = (Path(model) / "weights").read_text()
        elif local_files_only:
            weights = hub.downloaded[model]
        else:
            hub.n_requests += 1
            weights = hub.downloaded[model] = hub.models[model]
        return SimpleNamespace(encode=lambda texts, **_: toy_vectors(texts, weights))

    cache = SimpleNamespace(try_to_load_from_cache=lambda name, *_: hub.downloaded.get(name))
    library = SimpleNamespace(SentenceTransformer=load)
    monkeypatch.setitem(sys.modules, "sentence_transformers", library)
    monkeypatch.setitem(sys.modules, "huggingface_hub", cache)
    return hub


@pytest.fixture
def folder(hub, tmp_path):
    (tmp_path / "model").mkdir()
    (tmp_path / "model" / "weights").write_text("a")
    return tmp_path / "model"


def embedded(encoder, rows):
    return encoder.transform(rows)[:, encoder.column_kinds() == "embedding"].toarray()


def saved_encoder(model, frame=FRAME):
    return pickle.loads(pickle.dumps(load_dataset(frame, "y", embed=model).encoder))


def test_a_model_that_is_replaced_in_its_folder_gives_its_own_vectors(folder):
    assert_allclose(embedded(saved_encoder(folder), FRAME), toy_vectors(TEXTS, "a"), atol=1e-6)
    before = (folder / "weights").stat()
    (folder / "new").write_text("b")
    (folder / "new").replace(folder / "weights")
    os.utime(folder / "weights", ns=(before.st_atime_ns, before.st_mtime_ns))
    assert_allclose(embedded(saved_encoder(folder), FRAME), toy_vectors(TEXTS, "b"), atol=1e-6)


def test_a_saved_encoder_refuses_a_folder_whose_model_has_changed(folder):
    encoder = saved_encoder(folder)
    (folder / "weights").write_text("trained further")
    with pytest.raises(InputError, match=r"other vectors than it did in training.*dataset\.embed"):
        encoder.transform(FRAME)


def test_two_models_behind_one_name_are_never_mixed(hub):
    encoder = saved_encoder("toy/model")
    hub.downloaded["toy/model"] = "b"
    embeddings._load.cache_clear()  # as in a new process
    with pytest.raises(InputError, match="other vectors"):
        encoder.transform(FRAME.assign(note="a new text"))
    assert_allclose(embeddings.embeddings(TEXTS, "toy/model"), toy_vectors(TEXTS, "b"), atol=1e-6)


def test_a_saved_encoder_follows_its_model_to_a_new_folder(folder, tmp_path):
    encoder = saved_encoder(folder)
    new_rows = FRAME.assign(note="a new text")
    place = shutil.move(folder, tmp_path / "moved")
    with pytest.raises(InputError, match=r"cannot load the model .*dataset\.embed"):
        encoder.transform(new_rows)
    moved = with_embedding_model(encoder, place)
    assert_allclose(embedded(moved, new_rows), toy_vectors(new_rows.note, "a"), atol=1e-6)
    assert (encoder.embed, moved.embed) == (str(folder), str(place))

    (place / "weights").write_text("another")
    with pytest.raises(InputError, match="other vectors"):
        with_embedding_model(encoder, place)
    with pytest.raises(InputError, match="trained without it"):
        with_embedding_model(load_dataset(FRAME, "y").encoder, place)


def test_a_column_counts_although_the_one_before_it_is_long(folder):
    bodies = [text * 20 for text in TEXTS]
    frame = pd.DataFrame({"body": bodies, "title": TEXTS[::-1], "y": 1})
    expected = np.hstack([toy_vectors(bodies, "a"), toy_vectors(TEXTS[::-1], "a")])
    assert_allclose(embedded(saved_encoder(folder, frame), frame), expected, atol=1e-6)


def test_an_encoder_of_an_earlier_release_still_joins_its_columns(folder):
    old = EmbeddingEncoder(str(folder))
    old.names_ = {"title": [f"embedding {number}" for number in range(1, 9)]}
    table = pd.DataFrame({"body": ["one", ""], "title": ["two", "three"]})
    found = pickle.loads(pickle.dumps(old)).transform(table)
    assert_allclose(found, toy_vectors(["one\ntwo", "three"], "a"), atol=1e-6)


def test_a_downloaded_model_is_loaded_without_asking_the_hub(hub):
    embeddings.embeddings(["one"], "toy/model")
    embeddings._load.cache_clear()
    assert_allclose(embeddings.embeddings(["two"], "toy/model"), toy_vectors(["two"], "a"), 1e-6)
    assert hub.n_requests == 1


@pytest.mark.slow
def test_each_text_is_embedded_once_and_a_saved_encoder_embeds_new_rows(monkeypatch):
    pytest.importorskip("sentence_transformers")
    data = load_dataset(FRAME, "y", embed=MODEL)
    stored = data.X[:, data.encoder.column_kinds() == "embedding"].toarray()
    network = embeddings._load(MODEL, embeddings.model_identity(MODEL))
    assert_allclose(stored, network.encode(TEXTS), atol=1e-5)
    assert embeddings._is_downloaded(MODEL)
    saved = pickle.loads(pickle.dumps(data.encoder))
    found = embedded(saved, FRAME[:1].assign(note="a new text"))
    assert_allclose(found, network.encode(["a new text"]), atol=1e-5)

    monkeypatch.setattr(embeddings, "_load", None)  # so that a call fails
    fold = data.encoder.fitted_to(data.table[:4])
    assert_array_equal(embedded(fold, FRAME), stored)


@pytest.mark.slow
def test_a_folder_without_a_model_is_refused_in_one_line(tmp_path):
    pytest.importorskip("sentence_transformers")
    (tmp_path / "empty").mkdir()
    with pytest.raises(InputError, match=r"\Acannot load the model .* the folder of a copy\Z"):
        load_dataset(FRAME, "y", embed=tmp_path / "empty")


def test_embedding_needs_the_extra_and_some_text(monkeypatch):
    monkeypatch.setitem(sys.modules, "sentence_transformers", None)
    with pytest.raises(InputError, match=r"sence-bench\[text\]"):
        load_dataset(FRAME, "y", embed="any")
    with pytest.raises(InputError, match="embed needs a column of text"):
        load_dataset(FRAME, "y", embed="any", drop="note")
