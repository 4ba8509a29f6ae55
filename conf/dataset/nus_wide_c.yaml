# The paper uses 10,000 rows of NUS-WIDE with 128 cVLAD+ features, but does not say which rows.
# Get the set from Mulan, and put its ARFF and XML files in nus_wide_c/ in the data directory.
defaults: [shared/normalised@_here_, _self_]
name: nus_wide_c
standing: not_available
domain: Image
source: a sample of your own copy of Mulan's NUS-WIDE (cVLAD+)
credit: Chua, Tang, Hong, Li, Luo and Zheng, CIVR 2009
own_copy: nus_wide_c
path: null # or name the file here
labels: null
drop_unlabelled: true
sample: 10000
settings:
  cv.copies: apart # its folds follow the literature
