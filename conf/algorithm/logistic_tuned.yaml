# The default, the library's defaults, and the four that complement them best: see docs/rivals.md.
defaults: [logistic, _self_]
_title_: Logistic regression tuned

tuning:
  metric: average_precision
  folds: 3
  settings:
    - {C: 5.0, standardise: 1.0, unit_variance: true, calibrate: true}
    - {C: 1.0, standardise: 0.0, unit_variance: false, calibrate: false}
    - {C: 300.0, standardise: 1.0, unit_variance: true, calibrate: false}
    - {C: 1.0, standardise: 1.0, unit_variance: true, calibrate: true}
    - {C: 0.3, standardise: 0.5, unit_variance: true, calibrate: true}
    - {C: 300.0, standardise: 1.0, unit_variance: true, calibrate: true}
