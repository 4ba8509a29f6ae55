# How Table VI's kNN and CART were inferred: LIFT with several settings of each, to set beside its
# published rows.
defaults: [sence_paper, _self_]
blocks:
  - dataset: &sets [cal500, emotions, scene, yeast, arts]
    algorithm: lift
    base_learner: [knn, cart]
  - dataset: *sets
    algorithm: lift
    base_learner: knn
    base_learner.n_neighbors: [3, 5]
  - dataset: *sets
    algorithm: lift
    base_learner: [cart, cart_merged]
    base_learner.min_samples_split: 10
