# Rebuilt to the rows and features of the paper's Table II.
defaults: [slashdot_raw, shared/pca@_here_, _self_]
name: slashdot
standing: rebuilt
min_positives: 100
drop_unlabelled: true
