# The kinds of medical care that older people used at least once. The file gives their numbers.
defaults: [shared/cut@_here_, _self_]
name: nmes
standing: other
domain: Health
source: github.com/vincentarelbundock/Rdatasets
credit: Deb and Trivedi, 1997; R package AER
url: https://raw.githubusercontent.com/vincentarelbundock/Rdatasets/1dcc2bf5f955cc1224a3e1307256e1fe86b68dae/csv/AER
files:
  - file: nmes/NMES1988.csv
    sha256: cbaf6eb0ae09f36ef6ff64efe6e31c1e2e18e2c0b95d5813a9ebb63ded19fd3f
labels: [visits, nvisits, ovisits, novisits, emergency, hospital]
negative: [0]
drop: [rownames]
settings:
  scaling: minmax
