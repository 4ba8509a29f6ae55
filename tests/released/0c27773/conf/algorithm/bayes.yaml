_target_: sklearn.multioutput.MultiOutputClassifier
estimator:
  _target_: sklearn.naive_bayes.GaussianNB
