# Table VI of the SENCE paper. It gives no settings for kNN and CART: these were inferred from
# LIFT's published rows, by the study sence_learner_misses.
defaults: [sence_paper, _self_]
blocks:
  - dataset: [cal500, emotions, scene, yeast, arts, reference, health, nus_wide_c]
    algorithm: [sence, lift, liftace, mlsf]
    base_learner: [svm, knn, cart_merged]
    base_learner.n_neighbors: 5
