# The LLRD paper's grid for RELIAB. τ acts as the threshold, which a ranking metric cannot see.
defaults: [reliab, _self_]
_title_: RELIAB tuned

tuning:
  metric: micro_f1
  folds: 5
  grid:
    virtual_importance: [0.1, 0.15, 0.2, 0.25, 0.3, 0.35, 0.4, 0.45, 0.5]
    ranking_penalty: [0.001, 0.01, 0.1, 1, 10]
