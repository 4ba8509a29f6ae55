# The same problem by scikit-learn's LIBSVM, to cross-check.
_target_: sklearn.svm.SVC
kernel: linear
C: 1.0
max_iter: 10000000  # LIBSVM's own cap; without one, rounding can make it cycle for ever
