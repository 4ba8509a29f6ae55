# The default, the ends of its paper's range, and three more outside it.
defaults: [mlknn, _self_]
_title_: ML-kNN tuned

tuning:
  metric: average_precision
  folds: 3
  settings:
    - {n_neighbors: 10}
    - {n_neighbors: 8}
    - {n_neighbors: 12}
    - {n_neighbors: 5}
    - {n_neighbors: 20}
    - {n_neighbors: 40}
