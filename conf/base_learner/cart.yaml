_target_: sklearn.tree.DecisionTreeClassifier
