# Table VI of the SENCE paper.
defaults: [sence_paper, _self_]
blocks:
  - dataset: [cal500, emotions, scene, yeast, arts, reference, health, nus_wide_c]
    algorithm: [sence, lift, liftace, mlsf]
    base_learner: [svm, knn, cart]
