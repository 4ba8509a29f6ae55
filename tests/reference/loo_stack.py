"""LOOStack with each row really left out, and with scikit-learn's logistic regression."""

import numpy as np
from scipy.spatial.distance import cdist, pdist
from scipy.special import logit
from sklearn.decomposition import PCA
from sklearn.linear_model import LogisticRegression


def kernel(A, B, X, landmarks=None):
    """Between the rows of A and of B, for the training rows X."""
    if landmarks is None:
        return np.exp(-cdist(A, B) / pdist(X).mean())
    Z = X[landmarks]
    among_landmarks = kernel(Z, Z, Z) + 0.01 * np.eye(len(Z))
    return kernel(A, Z, Z) @ np.linalg.solve(among_landmarks, kernel(Z, B, Z))


def ridge(X, Y, queries, penalty, landmarks=None, groups=None):
    """The scores of the training rows, each by a fit without its group, and the queries'."""
    K, means = kernel(X, X, X, landmarks), Y.mean(axis=0)

    def scores(similarities, rows):
        matrix = K[np.ix_(rows, rows)] + penalty * np.eye(len(rows))
        return similarities[..., rows] @ np.linalg.solve(matrix, Y[rows] - means) + means

    rows = np.arange(len(X))
    groups = rows if groups is None else groups
    left_out = np.array([scores(K[row], rows[groups != groups[row]]) for row in rows])
    return left_out, scores(kernel(queries, X, X, landmarks), rows)


def offset_logistic(inputs, y, offset, penalty):
    """scikit-learn has no offset, so it becomes an input whose weight is pinned to 1.

    Two heavy rows with opposite labels do that: their loss is least at a weight of exactly 1.
    """
    pin = np.eye(inputs.shape[1] + 1)[[-1, -1]]
    heavy = 1e9 * np.array([np.e, 1]) / (1 + np.e)
    model = LogisticRegression(fit_intercept=False, solver="newton-cholesky", tol=1e-14).fit(
        np.vstack([np.column_stack([inputs, offset]), pin]),
        np.append(y, [True, False]),
        sample_weight=np.append(np.ones(len(y)), heavy) / penalty,  # the same as C = 1 / penalty
    )
    return model.coef_[0, :-1]


def filled(Y, known):
    """The labels, with each one's mean where it is unknown."""
    return np.where(known, Y, Y.mean(axis=0, where=known))


def level_two(learners, Y, groups=None, known=None):
    """The queries' log-odds, from each learner's scores for the training rows and the queries."""
    n_samples, n_labels = Y.shape
    groups = np.arange(n_samples) if groups is None else groups
    known = np.ones(Y.shape, bool) if known is None else known
    targets = filled(Y, known)
    shift = targets.mean(axis=0) - [targets[groups != group].mean(axis=0) for group in groups]
    stacked = [np.vstack([left_out + shift, queries]) for left_out, queries in learners]
    shares = (Y.sum(axis=0, where=known) + 0.5) / (known.sum(axis=0) + 1)
    noise, train = shares * (1 - shares) / n_samples, slice(n_samples)

    def pair(row, label):
        features = [1]
        for scores in stacked:
            score, spread = scores[row, label], (scores[train, label].var() + noise[label]) ** 0.5
            excess = score - shares[label]
            features += [excess, np.arcsinh(excess / spread), max(score, 0) ** 2, max(scores[row])]
        return features

    pairs = np.array([[pair(i, k) for k in range(n_labels)] for i in range(len(stacked[0]))])
    priors = np.tile(logit(shares), (n_samples, 1))
    weights = offset_logistic(pairs[train][known], Y[known], priors[known], 0.2)
    log_odds = logit(shares) + pairs @ weights

    components = PCA(min(20, n_labels)).fit(stacked[0][train]).transform(stacked[0])
    components /= (components[train].var(axis=0).mean() + noise.mean()) ** 0.5
    for own, y, rows in zip(log_odds.T, Y.T, known.T, strict=True):
        standardised = (own - own[train].mean()) / (own[train].var() + 1) ** 0.5
        inputs = np.column_stack([np.ones(len(own)), standardised, components])
        own += inputs @ offset_logistic(inputs[train][rows], y[rows], own[train][rows], 25)
    return log_odds[n_samples:]
