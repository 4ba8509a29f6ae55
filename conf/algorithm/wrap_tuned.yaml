# The default, and each penalty ten times weaker or stronger. We lack its paper's ranges.
defaults: [wrap, _self_]
_title_: WRAP tuned

tuning:
  metric: average_precision
  folds: 3
  settings:
    - {lambda1: 0.5, lambda2: 0.5, lambda3: 0.1}
    - {lambda1: 0.05, lambda2: 0.05, lambda3: 0.01}
    - {lambda1: 5.0, lambda2: 5.0, lambda3: 1.0}
    - {lambda1: 0.05, lambda2: 5.0, lambda3: 0.1}
    - {lambda1: 5.0, lambda2: 0.5, lambda3: 0.1}
    - {lambda1: 0.5, lambda2: 5.0, lambda3: 0.01}
