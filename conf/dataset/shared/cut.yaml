# The sets of the suite applied are all cut alike, so that every method can finish: a fixed sample
# of 4,000 rows, its 30 commonest labels, the features that three or more rows have, and of text
# the 2,000 commonest terms of each kind. dataset.cut=false gives the whole set.
cut: true
