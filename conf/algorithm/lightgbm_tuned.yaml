# Six settings that complement each other on the suite core: see docs/rivals.md.
defaults: [lightgbm, _self_]
_title_: LightGBM tuned

tuning:
  metric: average_precision
  folds: 3
  settings:
    - {learning_rate: 0.05, num_leaves: 16, min_child_samples: 2, feature_fraction: 0.2,
       reg_lambda: 0.3, max_rounds: 100, calibrate: true}
    - {learning_rate: 0.08, num_leaves: 8, min_child_samples: 3, feature_fraction: 0.2,
       reg_lambda: 1.0, max_rounds: 100, calibrate: true}
    - {learning_rate: 0.12, num_leaves: 4, min_child_samples: 2, feature_fraction: 0.3,
       reg_lambda: 1.0, max_rounds: 100, calibrate: true}
    - {learning_rate: 0.08, num_leaves: 8, min_child_samples: 3, feature_fraction: 0.2,
       reg_lambda: 1.0, max_rounds: 60, calibrate: true}
    - {learning_rate: 0.08, num_leaves: 16, min_child_samples: 2, feature_fraction: 0.1,
       reg_lambda: 1.0, max_rounds: 100, calibrate: false}
    - {learning_rate: 0.06, num_leaves: 8, min_child_samples: 5, feature_fraction: 0.1,
       reg_lambda: 1.0, max_rounds: 100, calibrate: true}
