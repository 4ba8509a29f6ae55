# Learning curves: the sets and folds of core, with a tenth, three tenths and all of each training fold.
defaults: [core, _self_]
blocks:
  - dataset: [
      flags, emotions, birds, cal500, genbase, medical, enron, llog_raw, image, scene, yeast,
      water_quality, plant, gpositive,
    ]
    algorithm: [loo_stack, loo_stack_forest, ensemble, lift, llsf, wrap, mlknn]
    cv.train_share: [0.1, 0.3, 1]
