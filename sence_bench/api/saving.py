"""A trained model's file. It is a pickle, so opening one runs whatever code it names."""

import io
from pathlib import Path

import joblib

from sence_bench._utils.errors import InputError
from sence_bench.model.trained import TrainedModel
from sence_bench.results.files import write_atomically


def save_model(model: TrainedModel, file: Path) -> None:
    content = io.BytesIO()
    try:
        joblib.dump(model, content)
    except Exception as error:  # a user's method may hold anything
        raise InputError(f"the model cannot be saved ({type(error).__name__}: {error})") from error
    write_atomically(file, content.getvalue())


def load_model(file: Path) -> TrainedModel:
    if not file.is_file():
        raise InputError(f"{file}: no such file; `sence-bench train` writes one")
    try:
        model = joblib.load(file)
    except InputError as error:
        raise InputError(f"{file}: {error}") from error
    except ImportError as error:
        raise InputError(
            f"{file} needs code that cannot be imported ({error}); install it, or give the "
            "--config-dir that the model was trained with"
        ) from error
    except Exception as error:  # a damaged pickle may raise anything
        raise InputError(f"{file} is not a saved model, or is damaged ({error!r:.80})") from error
    if not isinstance(model, TrainedModel) or not hasattr(model, "model_"):
        raise InputError(
            f"{file} holds a {type(model).__name__}, not a model that train has fitted"
        )
    return model
