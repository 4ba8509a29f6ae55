# What two inferred choices of the protocol are worth: the cells of sence_paper that miss the
# published values with the PCA scores scaled, or with LPLC's other variant.
defaults: [sence_paper, _self_]
blocks:
  - dataset: [llog, slashdot, corel5k]
    algorithm: [llsf, mlsf]
    scaling: minmax
  - dataset: [llog, enron, slashdot, corel5k]
    algorithm: lplc
    algorithm.variant: [main, block]
    scaling: [minmax, none]
