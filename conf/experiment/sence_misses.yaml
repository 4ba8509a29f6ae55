# Why some cells of sence_paper miss the published values: the same folds under the other scaling
# and LPLC's other variant. This only explains them; the tables keep the protocol fixed beforehand.
defaults: [sence_paper, _self_]
blocks:
  - dataset: [llog, slashdot, corel5k]
    algorithm: [llsf, mlsf]
    scaling: none
  - dataset: [llog, enron, slashdot, corel5k]
    algorithm: lplc
    algorithm.variant: [main, by_size]
    scaling: [minmax, none]
