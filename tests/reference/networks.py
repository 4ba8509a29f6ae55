"""The networks' losses in NumPy, one row and one label at a time.

``p`` maps the names of a network's parameters and buffers to arrays.
"""

import numpy as np


def layer(p, name, x):
    return p[f"{name}.weight"] @ x + p[f"{name}.bias"]


def relu(x, slope=0.0):
    return np.where(x > 0, x, slope * x)


def sigmoid(x):
    return 1 / (1 + np.exp(-x))


def cross_entropy(logit, y):
    return -np.log(sigmoid(logit) if y else sigmoid(-logit))


def trunk(p, x):
    return relu(layer(p, "trunk.4", relu(layer(p, "trunk.2", relu(layer(p, "trunk.0", x))))))


def decoded_logit(p, x, z, k):
    features = relu(layer(p, "decoder_2", relu(layer(p, "decoder_1", np.concatenate([x, z])))))
    return layer(p, "classifiers", features)[k]


def mlp_logits(p, X):
    labels = range(len(p["classifiers.bias"]))
    return np.array(
        [[decoded_logit(p, x, layer(p, "mean", trunk(p, x)), k) for k in labels] for x in X]
    )


def mlp_loss(p, X, Y):
    return sum(map(cross_entropy, mlp_logits(p, X).flat, Y.flat)) / len(X)


def smooth_gates(p, U):
    logits = np.array([layer(p, "gate_layer", row) for row in p["gate_logits"]])
    return sigmoid((logits + np.log(U / (1 - U))) / (2 / 3))


def dela_loss(p, X, Y, gates, noise, beta):
    total = 0.0
    for x, y, epsilon in zip(X, Y, noise, strict=True):
        mu, v = layer(p, "mean", trunk(p, x)), layer(p, "log_variance", trunk(p, x))
        for k, m in enumerate(gates):
            total += cross_entropy(decoded_logit(p, x, mu + m * np.exp(v / 2) * epsilon, k), y[k])
            variance = m**2 * np.exp(v)
            total += beta * np.sum(variance + mu**2 - 1 - np.log(variance)) / 2 / len(gates)
    return total / len(X)


def label_graph(Y):
    q = Y.shape[1]
    P = np.zeros((q, q))
    for j in range(q):
        for k in range(q):
            if j != k and Y[:, j].any():
                P[j, k] = Y[Y[:, j] == 1, k].mean()
    return (P + P.T) / 2


def label_embeddings(p, A):
    H = p["start"]
    for name in ("graph_layers.0", "graph_layers.1"):
        new = (1 + p[f"{name}.epsilon"]) * H + A @ H
        for linear, norm in ((f"{name}.f.0", f"{name}.f.1"), (f"{name}.f.3", f"{name}.f.4")):
            new = np.array([layer(p, linear, row) for row in new])
            new = (new - new.mean(axis=0)) / np.sqrt(new.var(axis=0) + 1e-5)
            new = relu(new * p[f"{norm}.weight"] + p[f"{norm}.bias"], 0.1)
        H = new + H if H.shape[1] == 256 else new
    return H


def clif_logits(p, X, A):
    logits = np.zeros((len(X), len(A)))
    for k, e in enumerate(label_embeddings(p, A)):
        for i, x in enumerate(X):
            gated = relu(layer(p, "encoder", x), 0.1) * sigmoid(layer(p, "gate", e))
            logits[i, k] = layer(p, "classifiers", relu(layer(p, "mixer", gated), 0.1))[k]
    return logits


def clif_loss(p, X, Y, A, weight):
    E, norm = label_embeddings(p, A), np.linalg.norm
    errors = [
        (E[j] @ E[k] / norm(E[j]) / norm(E[k]) - A[j, k] - (j == k)) ** 2
        for j, k in np.ndindex(A.shape)
    ]
    entropies = list(map(cross_entropy, clif_logits(p, X, A).flat, Y.flat))
    return np.mean(entropies) + weight * np.mean(errors)
