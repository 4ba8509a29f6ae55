defaults:
  - dataset: digits
  - algorithm: sence
  - base_learner: null  # svm, unless the algorithm's config names another
  - experiment: null
  - _self_

output: out          # gets folds.csv
store: null          # the folds' records; by default <output>/records
n_jobs: null         # workers; by default one for each granted core
dry_run: false       # only list what is finished and what remains
stability: false     # also compare the runs that differ only in seed, in stability.csv
seed: 0              # the models' seed
scaling: minmax      # or none, standard; a data set's config may differ
cv:
  folds: 10
  repeats: 1
  shuffle: true
  stratified: false  # iterative stratification
  seed: null         # the split's seed; by default the same as seed
metrics:
  ties: strict       # or matlab
