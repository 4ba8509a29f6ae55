# Five kinds of machine failure. The rows are synthetic, and the failures follow sharp rules.
name: ai4i
standing: other
domain: Engineering
source: github.com/RedfoxKingsley/Machine-Failure-Prediction
credit: Matzka, 2020 (UCI AI4I 2020)
url: https://raw.githubusercontent.com/RedfoxKingsley/Machine-Failure-Prediction/3e1727aa1d8c7ef6d25b3eddb16fa2df9ed09d99
files:
  - file: ai4i/ai4i2020.csv
    sha256: 96b2d26374cb9c761d5bd2b6364eb24a43b3dac73e29e306eb92b9d29b10e701
labels: [TWF, HDF, PWF, OSF, RNF]
drop: [UDI, Product ID, Machine failure]
settings:
  scaling: minmax
