# LOOStack beside SENCE on sets that were first run after its design was fixed.
defaults: [sence_paper, _self_]
blocks:
  - dataset: [birds, genbase, water_quality, plant, gpositive]
    algorithm: [loo_stack, loo_stack_forest, sence]
  - dataset: [computers, education, recreation, science, social]
    algorithm: [loo_stack, sence]
    cv.folds: 3  # SENCE is slow on these
