"""Where configs, published numbers and results lie: in a wheel, or at the top of a checkout."""

from pathlib import Path

_PACKAGE = Path(__file__).resolve().parents[1]
_ROOT = _PACKAGE / "_bundled" if (_PACKAGE / "_bundled" / "conf").is_dir() else _PACKAGE.parent

CONF_DIR = _ROOT / "conf"
PUBLISHED_DIR = _ROOT / "data" / "published"
RESULTS_DIR = _ROOT / "results"
