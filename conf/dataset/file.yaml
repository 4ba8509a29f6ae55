# Your own file: ARFF, CSV, JSON lines, LIBSVM, MATLAB, NumPy, Parquet or a workbook. See docs/data.md.
name: null # the file's stem
standing: user
domain: ""
source: ""
credit: ""
path: null
labels: null # 6: the first six columns; -6: the last six; [a,b]: by name; or a file
tag_separator: null # between the tags of one cell, if not | ; or ,
tag_names: [] # the names of tags that are written as numbers
negative: [] # in the label columns, the values that mean no; all others then mean yes
unknown: [] # in the label columns, the values that mean unknown
blanks: null # negative: a blank label means no; unknown: it is unknown, as is a row without tags
features: [] # only these columns are features
text: [] # columns of text, besides those that plainly are
embed: null # a sentence-transformers model, by name or folder; its embeddings are added
test_path: null # train on path and test on this, instead of cross-validating
test_labels: null # the labels of test_path, if labels is a file that holds them
given_split: false # likewise for a MATLAB file that holds both parts
drop: [] # columns to leave out
keep: [] # columns that are features, although they look like identifiers
groups: null # a column; rows with the same value are never on both sides of a split
time: null # a column of dates or numbers; each fold trains on the rows before those it tests
nominal: one_hot # or codes
encoding: utf-8-sig
header: null # CSV: true or false, where the first row leaves it in doubt
decimal: null # CSV: point or comma, where the numbers leave it in doubt
multiline: null # CSV: true if a quoted cell may span lines, where that is in doubt
sheet: null # of a workbook that has several
variables: [] # MATLAB and NumPy: [features,labels], and then the test part's two if it has one
