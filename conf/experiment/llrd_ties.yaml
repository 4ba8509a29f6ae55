# The two methods of llrd_paper that score by votes, with ties judged as MATLAB's scripts do.
# On a store shared with that study it fits nothing.
settings:
  metrics.ties: matlab
blocks:
  - dataset: [
      flags, cal500, emotions, birds, genbase, medical, llog_raw, enron, image, scene, yeast,
      slashdot_raw, arts,
    ]
    algorithm: [rakel, clr]
