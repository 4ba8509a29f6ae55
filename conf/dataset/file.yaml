# Your own file: ARFF, MATLAB, CSV, TSV or LIBSVM. See docs/data.md.
name: null # the file's stem
standing: user
domain: ""
source: ""
credit: ""
path: null
labels: null # 6: the first six columns; -6: the last six; [a,b]: by name; or a Mulan XML file
test_path: null # train on path and test on this, instead of cross-validating
given_split: false # likewise for a MATLAB file that holds both parts
drop: [] # columns to leave out
nominal: one_hot # or codes
encoding: utf-8-sig
header: null # CSV: true or false, where the first row leaves it in doubt
decimal: null # CSV: point or comma, where the numbers leave it in doubt
