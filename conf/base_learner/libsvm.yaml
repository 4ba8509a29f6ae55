# The same problem by scikit-learn's LIBSVM, to cross-check.
_target_: sklearn.svm.SVC
kernel: linear
C: 1.0
