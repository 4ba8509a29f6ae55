# Many labels. The folds have the training sizes of the Extreme Classification Repository's splits
# (4,880 and 12,920 rows), but they are not its splits: see docs/our-methods.md.
settings:
  cv.seed: 0  # whatever the models' seed
  timeout: 600
  tuned_timeout: 3600
  memory_gib: 8
  accept_limits: true
blocks:
  - dataset: bibtex
    cv.folds: 3
    cv.repeats: 3
    algorithm: &methods [loo_stack, ensemble, llsf, mlknn, mlp, logistic, wrap]
  - dataset: delicious
    cv.folds: 5
    cv.repeats: 2
    algorithm: *methods
  # These take minutes for one fold of delicious, or pass the limit.
  - dataset: bibtex
    cv.folds: 3
    cv.repeats: 3
    algorithm: [loo_stack_forest, lightgbm, random_forest, binary_relevance, lift]
