# Five fast methods on the sets and folds of core, with missing and with false training labels.
defaults: [core, _self_]
blocks:
  - dataset: &sets [
      flags, emotions, birds, cal500, genbase, medical, enron, llog_raw, image, scene, yeast,
      water_quality, plant, gpositive,
    ]
    algorithm: &methods [loo_stack, lift, llsf, wrap, mlknn]
  - dataset: *sets
    algorithm: *methods
    noise.kind: missing
    noise.level: [0.3, 0.6]
  - dataset: *sets
    algorithm: *methods
    noise.kind: partial
    noise.level: [1, 3]
