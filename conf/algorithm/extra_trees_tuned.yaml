# The default, the library's defaults, and the four that complement them best: see docs/rivals.md.
defaults: [extra_trees, _self_]
_title_: Extra trees tuned

tuning:
  metric: average_precision
  folds: 3
  settings:
    - {n_estimators: 300, max_features: 3sqrt, min_samples_split: 8, calibrate: true}
    - {n_estimators: 100, max_features: sqrt, min_samples_split: 2, calibrate: false}
    - {n_estimators: 300, max_features: 3sqrt, min_samples_split: 32, calibrate: true}
    - {n_estimators: 300, max_features: 6sqrt, min_samples_split: 12, calibrate: true}
    - {n_estimators: 300, max_features: sqrt, min_samples_split: 32, calibrate: true}
    - {n_estimators: 300, max_features: 6sqrt, min_samples_split: 12, calibrate: false}
