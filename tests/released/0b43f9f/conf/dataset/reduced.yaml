defaults: [file, _self_]
name: reduced
labels: tags
pca_variance: 0.9
drop: [tempo, mood, live, mode]
