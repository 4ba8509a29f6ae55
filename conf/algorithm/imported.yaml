# Scores that were computed elsewhere, on the folds that `sence-bench export` wrote.
_source_: files
path: null       # a directory with one file for each data set
name: null       # the method's name in the results
threshold: null  # a score above it is relevant; by default, the files' predictions
