# The two methods of llrd_paper that score by votes, with no credit for a tie.
# On a store shared with that study it fits nothing.
defaults: [sence_paper, _self_]
settings:
  metrics.ties: strict
blocks:
  - dataset: [
      flags, cal500, emotions, birds, genbase, medical, llog, enron, image, scene, yeast, slashdot,
      arts,
    ]
    algorithm: [rakel, clr]
