# DELA's network at two settings, and four networks of one to three layers: see docs/rivals.md.
defaults: [mlp, _self_]
_title_: MLP tuned

tuning:
  metric: average_precision
  folds: 3
  settings:
    - {layers: null, learning_rate: 1.0e-3, weight_decay: 1.0e-4}
    - {layers: null, learning_rate: 3.0e-3, weight_decay: 3.0e-3}
    - {layers: [256], learning_rate: 1.0e-3, weight_decay: 1.0e-4}
    - {layers: [256], learning_rate: 1.0e-2, weight_decay: 1.0e-3}
    - {layers: [32, 32], learning_rate: 3.0e-2, weight_decay: 1.0e-5}
    - {layers: [128, 128, 128], learning_rate: 3.0e-3, weight_decay: 1.0e-5}
