# The six that complement each other best on the suite core: see docs/rivals.md.
defaults: [logistic, _self_]
_title_: Logistic regression tuned

tuning:
  metric: average_precision
  folds: 3
  settings:
    - {C: 2.0, calibrate: true}
    - {C: 5.0, calibrate: true}
    - {C: 0.5, calibrate: true}
    - {C: 10.0, calibrate: false}
    - {C: 0.5, calibrate: false}
    - {C: 2.0, calibrate: false}
