# Emotions in short texts, on the published splits: see docs/our-methods.md.
settings:
  thresholds: micro_f1
blocks:
  - dataset: &sets [semeval2018, goemotions]
    algorithm: loo_stack
  - dataset: *sets
    dataset.embed: [  # needs the extra `text`
      sentence-transformers/all-MiniLM-L6-v2, sentence-transformers/all-mpnet-base-v2,
    ]
    algorithm: ensemble
