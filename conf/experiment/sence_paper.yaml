# Tables II to V and Fig. 1 of the SENCE paper. Its other studies take their settings from here.
settings:
  metrics.ties: matlab
dataset_settings:  # the paper's results on these two are those of folds cut in file order
  enron: {cv.shuffle: false}
  corel5k: {cv.shuffle: false}
method_settings:
  lplc: {algorithm.variant: by_size}
  # LIFT's own program uses LIBSVM's sigmoid, which may slope downwards.
  sence: &libsvm {algorithm.sigmoid: libsvm}
  sence_k: *libsvm
  sence_g: *libsvm
  lift: *libsvm
  liftace: *libsvm
  mlsf: *libsvm
  binary_relevance: *libsvm
blocks:
  - dataset: [
      flags, cal500, emotions, medical, llog, enron, image, scene, yeast, slashdot, corel5k, arts,
      reference, health, entertainment, business, society, nus_wide_c,
    ]
    algorithm: [sence, lift, liftace, llsf, mlsf, lplc, wrap]
