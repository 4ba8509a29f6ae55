# SENCE against LIFT on the built-in set, which needs no download.
blocks:
  - dataset: digits
    algorithm: [sence, lift]
