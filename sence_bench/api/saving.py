"""A trained model's file. It is a pickle, so opening one runs whatever code it names."""

import io
import re
import warnings
from pathlib import Path

import joblib
import sklearn
from sklearn.exceptions import InconsistentVersionWarning

from sence_bench._utils.errors import InputError
from sence_bench.model.self_check import other_release_error
from sence_bench.model.trained import TrainedModel
from sence_bench.results.files import write_atomically
from sence_bench.results.replacing import check_replaceable

# Both are looked for in the file's bytes, since unpickling runs code, and may be what has failed.
_STARTS_AS_A_MODEL = re.compile(rb"\x80.{,20}sence_bench\.[\w.]+.{,8}TrainedModel", re.DOTALL)
_SCIKIT_LEARN_VERSION = re.compile(rb"_sklearn_version.{1,10}?(\d+\.\d+[a-z\d.]*)", re.DOTALL)


def check_may_save_to(file: Path) -> None:
    if file.is_dir():
        raise InputError(f"{file} is a directory; name a file, as in model={file}/my.joblib")
    check_replaceable(file, _is_saved_model, "a saved model", "model")


def save_model(model: TrainedModel, file: Path) -> None:
    content = io.BytesIO()
    try:
        joblib.dump(model, content)
    except Exception as error:  # a user's method may hold anything
        raise InputError(f"the model cannot be saved ({type(error).__name__}: {error})") from error
    check_may_save_to(file)
    write_atomically(file, content.getvalue())


def load_model(file: Path) -> TrainedModel:
    if not file.is_file():
        raise InputError(f"{file}: no such file; `sence-bench train` writes one")
    try:
        with warnings.catch_warnings():
            warnings.simplefilter("ignore", InconsistentVersionWarning)
            model = joblib.load(file)
    except InputError as error:
        raise InputError(f"{file}: {error}") from error
    except Exception as error:  # a damaged pickle may raise anything
        raise InputError(_why_it_does_not_open(file, error)) from error
    if not isinstance(model, TrainedModel) or not hasattr(model, "model_"):
        raise InputError(
            f"{file} holds a {type(model).__name__}, not a model that train has fitted"
        )
    if model.self_check_ is None and (release := _other_release(file)):
        warnings.warn(
            f"{file} was saved with scikit-learn {release}, and keeps no rows by which to check it "
            f"under {sklearn.__version__}; to be sure, run `pip install scikit-learn=={release}`",
            stacklevel=2,
        )
    return model


def _why_it_does_not_open(file: Path, error: Exception) -> str:
    lacks_other_code = isinstance(error, ImportError) and "sklearn" not in str(error)
    if lacks_other_code:
        return (
            f"{file} needs code that cannot be imported ({error}); install it, or give the "
            "--config-dir that the model was trained with"
        )
    if release := _other_release(file):
        return f"{file}: {other_release_error(release, f'it does not open ({error!r:.80})')}"
    return f"{file} is not a saved model, or is damaged ({error!r:.80})"


def _other_release(file: Path) -> str | None:
    """The release of scikit-learn that the file was saved with, unless it is the present one."""
    found = _SCIKIT_LEARN_VERSION.search(file.read_bytes())
    release = found[1].decode() if found else None
    return None if release == sklearn.__version__ else release


def _is_saved_model(file: Path) -> bool:
    with file.open("rb") as stream:
        return _STARTS_AS_A_MODEL.match(stream.read(200)) is not None
