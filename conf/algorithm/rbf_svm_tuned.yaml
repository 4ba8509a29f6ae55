# The default, the library's defaults, and the four that complement them best: see docs/rivals.md.
defaults: [rbf_svm, _self_]
_title_: RBF SVM tuned

tuning:
  metric: average_precision
  folds: 3
  settings:
    - {C: 3.0, gamma: 1.0, standardise: 1.0, calibrate: true}
    - {C: 1.0, gamma: scale, standardise: 0.0, calibrate: false}
    - {C: 2.0, gamma: 2.0, standardise: 1.0, calibrate: true}
    - {C: 10.0, gamma: 0.5, standardise: 1.0, calibrate: true}
    - {C: 1.0, gamma: scale, standardise: 0.0, calibrate: true}
    - {C: 2.0, gamma: 2.0, standardise: 1.0, calibrate: false}
