# The six that complement each other best on the suite core: see docs/rivals.md.
defaults: [extra_trees, _self_]
_title_: Extra trees tuned

tuning:
  metric: average_precision
  folds: 3
  settings:
    - {max_features: sqrt, min_samples_split: 12, calibrate: true}
    - {max_features: sqrt, min_samples_split: 5, calibrate: true}
    - {max_features: 0.15, min_samples_split: 12, calibrate: true}
    - {max_features: sqrt, min_samples_split: 20, calibrate: true}
    - {max_features: sqrt, min_samples_split: 3, calibrate: true}
    - {max_features: sqrt, min_samples_split: 20, calibrate: false}
