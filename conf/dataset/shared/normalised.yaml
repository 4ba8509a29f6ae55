# For features that are normalised already, or are PCA scores.
settings:
  scaling: none
method_settings:
  # LLSF has no bias, and fails on centred features.
  llsf: {scaling: minmax}
  # The published rows of these two were matched with min-max on every set.
  mlsf: {scaling: minmax}
  lplc: {scaling: minmax}
  # LLRD and the methods that it is compared with take features in [0, 1].
  llrd: {scaling: minmax}
  mlfe: {scaling: minmax}
  ml2: {scaling: minmax}
  msvr: {scaling: minmax}
  reliab: {scaling: minmax}
  rakel: {scaling: minmax}
  clr: {scaling: minmax}
