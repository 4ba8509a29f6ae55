"""A user's program, written for this release."""

from sklearn.model_selection import GridSearchCV
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import MinMaxScaler

import sence_bench
from sence_bench import LIFT, SENCE, Dataset, LinearSVM, evaluate, load_dataset

digits = load_dataset(name_or_path="digits", labels=None)
data = Dataset(
    "few", digits.X[:160], digits.Y[:160, :4], digits.feature_names, list("abcd"), (), 120
)
X, Y, X_new, Y_new = data.X[:120] / 16, data.Y[:120], data.X[120:] / 16, data.Y[120:]
models = {
    "sence": SENCE(0.4, 5, random_state=0).fit(X=X, y=Y),
    "lift": LIFT(base_learner=LinearSVM(C=0.5), random_state=0).fit(X, Y),
    "pipeline": make_pipeline(MinMaxScaler(), sence_bench.LLSF()).fit(X, Y),
    "search": GridSearchCV(sence_bench.MLkNN(), {"n_neighbors": [3, 9]}, scoring="f1_micro", cv=2)
    .fit(X, Y)
    .best_estimator_,
    **{name: getattr(sence_bench, name)().fit(X, Y) for name in ("KernelRidge", "MSVR", "RELIAB")},
    **{
        name: getattr(sence_bench, name)(random_state=0).fit(X, Y)
        for name in ("LIFTACE", "SENCEK", "MLSF", "LPLC", "CLR")
    },
}
metrics = {
    name: evaluate(Y_new, model.decision_function(X_new), model.predict(X_new), ties="matlab")
    for name, model in models.items()
}
