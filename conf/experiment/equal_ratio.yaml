# The SENCE paper gives SENCE a ratio of 0.4 and LIFT 0.1. Here each gets both, on the
# 12 sets that are comparable with the paper's.
defaults: [sence_paper, _self_]
blocks:
  - dataset: [
      flags, cal500, emotions, medical, llog, enron, image, scene, yeast, slashdot, corel5k, arts,
    ]
    algorithm: [sence, lift]
    algorithm.ratio: [0.1, 0.4]
