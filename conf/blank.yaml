# A primary config that chooses nothing. Composed with a study, it shows what that alone sets.
defaults:
  - _self_
  - dataset: null
  - algorithm: null
  - base_learner: null
  - experiment: null
