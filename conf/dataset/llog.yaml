# Rebuilt to the rows and features of the paper's Table II.
defaults: [llog_raw, shared/pca@_here_, _self_]
name: llog
standing: rebuilt
drop_labels: [Humor]
drop_unlabelled: true
