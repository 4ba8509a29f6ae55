# The leaderboard's suite of larger sets: see docs/leaderboard.md. Its sets and folds never change.
settings:
  cv.seed: 0  # whatever the models' seed
  cv.first_folds: 1
  timeout: 600
  tuned_timeout: 3600
  memory_gib: 8
  accept_limits: true
blocks:
  - dataset: &sets [
      slashdot_raw, arts, business, corel5k_raw, rcv1, bibtex, corel16k, ohsumed, delicious, tmc2007,
    ]
    algorithm: [
      loo_stack, loo_stack_forest, sence, lift, llsf, wrap, mlknn, binary_relevance, random_forest,
      lightgbm, mlp, ensemble,
    ]
  - dataset: *sets
    algorithm: lift
    algorithm.ratio: 0.4  # SENCE's
    admits_others: false
