"""Multi-label classifiers as scikit-learn estimators, with their data sets and metrics.

The names in ``__init__.pyi`` are the public interface; every submodule is private. They are
imported on first use, so that the command line starts without loading the numerical libraries.
"""

import lazy_loader

from sence_bench import migrations

migrations.install()
__getattr__, __dir__, __all__ = lazy_loader.attach_stub(__name__, __file__)
