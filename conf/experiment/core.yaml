# The leaderboard's suite for development: see docs/leaderboard.md. Its sets and folds never change.
settings:
  cv.seed: 0  # whatever the models' seed
  timeout: 600
  tuned_timeout: 3600
  memory_gib: 8
  accept_limits: true
dataset_settings:
  cal500: {scaling: minmax}  # for LLSF too, whose exception there was inferred from a paper
blocks:
  - dataset: &sets [
      flags, emotions, birds, cal500, genbase, medical, enron, llog_raw, image, scene, yeast,
      water_quality, plant, gpositive,
    ]
    algorithm: [
      sence, lift, liftace, llsf, mlsf, lplc, wrap, llrd, mlfe, ml2, reliab, rakel, clr, msvr,
      binary_relevance, classifier_chain, label_powerset, mlknn, kernel_ridge, loo_stack,
      loo_stack_forest, random_forest, forest_per_label, ecc, lightgbm, boomer, mlp, dela, clif,
      extra_trees, logistic, rbf_svm, ensemble,
    ]
  - dataset: *sets
    algorithm: lift
    algorithm.ratio: 0.4  # SENCE's
    admits_others: false
