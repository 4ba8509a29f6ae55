# The default, and ratios on both sides of it.
defaults: [lift, _self_]
_title_: LIFT tuned

tuning:
  metric: average_precision
  folds: 3
  settings:
    - {ratio: 0.1}
    - {ratio: 0.02}
    - {ratio: 0.05}
    - {ratio: 0.2}
    - {ratio: 0.3}
    - {ratio: 0.5}
