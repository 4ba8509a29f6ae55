seed: 3
cv: {folds: 2}
