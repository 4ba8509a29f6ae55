# How much a method's clusters, scores and predictions change with its seed alone.
# All run at SENCE's ratio, so that each of its parts gets the credit that it is due.
defaults: [sence_paper, _self_]
settings:
  stability: true
  cv: {folds: 3, seed: 0}  # every row is tested once, in 15 fits instead of ten-fold's 50
  algorithm.ratio: 0.4
blocks:
  - dataset: &small [flags, cal500, emotions, medical, enron, image, scene, yeast]
    algorithm: [sence, sence_k, sence_g, lift, liftace]
    seed: &seeds [0, 1, 2, 3, 4]
  - dataset: *small  # EM without the consensus
    algorithm: sence
    algorithm.init: kmeans
    seed: *seeds
  - dataset: *small  # the consensus without EM
    algorithm: sence
    algorithm.max_iter: 0
    seed: *seeds
