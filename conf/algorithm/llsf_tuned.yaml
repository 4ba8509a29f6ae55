# The default, the authors' demo, and four of the settings that they publish for single data sets.
defaults: [llsf, _self_]
_title_: LLSF tuned

tuning:
  metric: average_precision
  folds: 3
  settings:
    - {alpha: 0.5, beta: 0.5, gamma: 0.5}
    - {alpha: 0.03125, beta: 0.125, gamma: 0.1}
    - {alpha: 256.0, beta: 16.0, gamma: 0.1}
    - {alpha: 1024.0, beta: 32.0, gamma: 0.1}
    - {alpha: 1024.0, beta: 64.0, gamma: 1.0}
    - {alpha: 1024.0, beta: 256.0, gamma: 1.0}
