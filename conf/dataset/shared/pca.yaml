# The SENCE paper's versions of three sets are PCA scores. Its values for these methods are those of
# unscaled scores, although the methods take min-max elsewhere.
pca_variance: 0.95
method_settings:
  llsf: {scaling: none}
  mlsf: {scaling: none}
  lplc: {scaling: none}
