# The default, and ratios across the range of its paper's Fig. 2.
defaults: [sence, _self_]
_title_: SENCE tuned

tuning:
  metric: average_precision
  folds: 3
  settings:
    - {ratio: 0.4}
    - {ratio: 0.1}
    - {ratio: 0.2}
    - {ratio: 0.6}
    - {ratio: 0.8}
    - {ratio: 1.0}
