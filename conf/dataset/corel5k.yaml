# Rebuilt to the rows and features of the paper's Table II.
defaults: [corel5k_raw, shared/pca@_here_, _self_]
name: corel5k
standing: rebuilt
