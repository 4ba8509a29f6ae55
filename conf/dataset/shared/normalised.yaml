# For features that are normalised already, or are PCA scores. They are left as they are, except
# for a method which declares that it needs them in [0, 1].
normalised: true
settings:
  scaling: none
