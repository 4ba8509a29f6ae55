# The protocol's keys, such as seed, scaling and cv.folds, may be set here too.
# `sence-bench run --help` lists them with their defaults.
defaults:
  - dataset: digits
  - algorithm: sence
  - base_learner: null  # svm, unless the algorithm's config names another
  - experiment: null
  - _self_

output: out          # gets folds.csv
store: null          # the folds' records; by default <output>/records
n_jobs: null         # workers; by default one for each granted core
timeout: null        # the seconds that one fold may take
tuned_timeout: null  # the same for a tuned entry or the ensemble; by default, timeout
memory_gib: null     # the memory that one fold's worker may hold
accept_limits: false # true: passing either limit is a result, not an error
recheck: true        # refit one stored fold of your own method before using the others
dry_run: false       # only list what is finished and what remains
stability: false     # also compare the runs that differ only in seed, in stability.csv
