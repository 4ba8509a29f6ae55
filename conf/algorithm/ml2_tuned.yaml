# The LLRD paper's grid for ML2.
defaults: [ml2, _self_]
_title_: ML2 tuned

tuning:
  metric: average_precision
  folds: 5
  grid:
    fit_penalty: [1, 2, 3, 4, 5, 6, 7, 8, 9, 10]
    sign_penalty: [1, 2, 3, 4, 5, 6, 7, 8, 9, 10]
