# The penalty is left at 1, since scikit-learn 1.10 replaces its name C by alpha = 1/C.
_target_: sklearn.linear_model.LogisticRegression
max_iter: 1000
