# Emotions in short texts, on the published splits. TF-IDF alone; add dataset.embed for embeddings.
settings:
  thresholds: micro_f1
blocks:
  - dataset: [semeval2018, goemotions]
    algorithm: [loo_stack, binary_relevance]
    base_learner: logistic
