# Two plain methods that the SENCE paper leaves out, on its folds and with its settings.
defaults: [sence_paper, _self_]
blocks:
  - dataset: [
      flags, cal500, emotions, medical, llog, enron, image, scene, yeast, slashdot, corel5k, arts,
      reference, health, entertainment, business, society, nus_wide_c,
    ]
    algorithm: [kernel_ridge, binary_relevance]
