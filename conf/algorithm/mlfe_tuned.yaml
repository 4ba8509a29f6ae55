# The LLRD paper's grid for MLFE.
defaults: [mlfe, _self_]
_title_: MLFE tuned

tuning:
  metric: average_precision
  folds: 5
  grid:
    fit_penalty: [1, 2, 3, 4, 5, 6, 7, 8, 9, 10]
    sign_penalty: [1, 10, 15]
    count_penalty: [1, 10]
