# Fig. 2 of the SENCE paper: ratio is its ϖ, and n_clusterings its r.
defaults: [sence_paper, _self_]
blocks:
  - dataset: [emotions, image, yeast]
    algorithm: sence
    algorithm.ratio: [0.1, 0.2, 0.3, 0.4, 0.5, 0.6, 0.7, 0.8, 0.9, 1.0]
    algorithm.n_clusterings: [1, 2, 3, 4, 5, 6, 7, 8, 9, 10]
