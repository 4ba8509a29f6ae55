# The six that complement each other best on the suite core: see docs/rivals.md.
defaults: [rbf_svm, _self_]
_title_: RBF SVM tuned

tuning:
  metric: average_precision
  folds: 3
  settings:
    - {C: 3.0, gamma: 1.0, calibrate: true}
    - {C: 1.0, gamma: 2.0, calibrate: true}
    - {C: 3.0, gamma: 2.0, calibrate: true}
    - {C: 1.0, gamma: 4.0, calibrate: true}
    - {C: 1.0, gamma: 1.0, calibrate: true}
    - {C: 3.0, gamma: 2.0, calibrate: false}
