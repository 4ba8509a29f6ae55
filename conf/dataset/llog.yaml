# Rebuilt to the rows and features of the paper's Table II.
defaults: [llog_raw, _self_]
name: llog
standing: rebuilt
drop_labels: [Humor]
drop_unlabelled: true
pca_variance: 0.95
