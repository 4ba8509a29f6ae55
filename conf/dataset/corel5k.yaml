# Rebuilt to the rows and features of the paper's Table II.
defaults: [corel5k_raw, _self_]
name: corel5k
standing: rebuilt
pca_variance: 0.95
