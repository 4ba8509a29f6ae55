defaults: [mlknn, _self_]
smoothing: 0.5
tuning:
  grid: {n_neighbors: [3, 9]}
  folds: 2
