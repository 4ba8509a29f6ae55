# The default, and the five that complement it best on the suite core: see docs/rivals.md.
defaults: [mlp, _self_]
_title_: MLP tuned

tuning:
  metric: average_precision
  folds: 3
  settings:
    - {learning_rate: 1.0e-3, weight_decay: 1.0e-4}
    - {learning_rate: 3.0e-3, weight_decay: 3.0e-3}
    - {learning_rate: 3.0e-4, weight_decay: 1.0e-4}
    - {learning_rate: 3.0e-3, weight_decay: 1.0e-4}
    - {learning_rate: 3.0e-3, weight_decay: 3.0e-2}
    - {learning_rate: 3.0e-4, weight_decay: 3.0e-3}
