# Table VII of the SENCE paper.
defaults: [sence_paper, _self_]
blocks:
  - dataset: [cal500, emotions, scene, yeast, arts, reference, health, nus_wide_c]
    algorithm: [sence, sence_k, sence_g]
