# The default, and its authors' ranges up to where alpha diverges and beta zeroes the weights.
defaults: [llsf, _self_]
_title_: LLSF tuned

tuning:
  metric: average_precision
  folds: 3
  settings:
    - {alpha: 0.5, beta: 0.5, gamma: 0.5}
    - {alpha: 0.001, beta: 0.008, gamma: 0.1}
    - {alpha: 0.001, beta: 0.125, gamma: 1.0}
    - {alpha: 0.03, beta: 0.03, gamma: 10.0}
    - {alpha: 0.125, beta: 0.25, gamma: 1.0}
    - {alpha: 0.03, beta: 2.0, gamma: 1.0}
