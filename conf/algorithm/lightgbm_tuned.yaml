# The default, the library's defaults, and the four that complement them best: see docs/rivals.md.
defaults: [lightgbm, _self_]
_title_: LightGBM tuned

tuning:
  metric: average_precision
  folds: 3
  settings:
    - {learning_rate: 0.05, num_leaves: 8, min_child_samples: 5, feature_fraction: 8sqrt,
       bagging_fraction: 0.7, reg_lambda: 1.0, max_bin: 255, max_rounds: 150, calibrate: true}
    - {learning_rate: 0.1, num_leaves: 31, min_child_samples: 20, feature_fraction: 1.0,
       bagging_fraction: 1.0, reg_lambda: 0.0, max_bin: 255, max_rounds: 100, calibrate: false}
    - {learning_rate: 0.05, num_leaves: 16, min_child_samples: 2, feature_fraction: 0.2,
       bagging_fraction: 1.0, reg_lambda: 0.3, max_bin: 31, max_rounds: 100, calibrate: true}
    - {learning_rate: 0.04, num_leaves: 8, min_child_samples: 5, feature_fraction: 16sqrt,
       bagging_fraction: 0.5, reg_lambda: 1.0, max_bin: 255, max_rounds: 150, calibrate: false}
    - {learning_rate: 0.05, num_leaves: 10, min_child_samples: 5, feature_fraction: 4sqrt,
       bagging_fraction: 0.8, reg_lambda: 1.0, max_bin: 255, max_rounds: 150, calibrate: true}
    - {learning_rate: 0.05, num_leaves: 16, min_child_samples: 2, feature_fraction: 2sqrt,
       bagging_fraction: 0.8, reg_lambda: 1.0, max_bin: 255, max_rounds: 100, calibrate: true}
