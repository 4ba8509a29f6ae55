# Our own method on the SENCE paper's sets and folds, which are also the sets that shaped it.
# Its rivals' folds are those of sence_paper and controls.
defaults: [sence_paper, _self_]
blocks:
  - dataset: [
      flags, cal500, emotions, medical, llog, enron, image, scene, yeast, slashdot, corel5k, arts,
      reference, health, entertainment, business, society,
    ]
    algorithm: loo_stack
  - dataset: [flags, cal500, emotions, medical, llog, enron, image, scene, yeast]
    algorithm: loo_stack_forest
