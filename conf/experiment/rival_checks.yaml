# The forests and the networks, on the sets for which docs/rivals.md has numbers from elsewhere.
settings:
  cv.folds: 5
blocks:
  - dataset: [emotions, scene]
    algorithm: forest_per_label
    scaling: none
    cv.repeats: 5
  - dataset: [emotions, scene]
    algorithm: ecc
    base_learner: forest
    scaling: none
    cv.repeats: 5
  - dataset: [emotions, scene, yeast]
    algorithm: [mlp, dela, clif]
