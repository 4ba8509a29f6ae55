defaults: [shared/normalised@_here_, _self_]
name: genbase
standing: other
domain: Biology
source: github.com/tsoumakas/mulan
credit: Diplaris, Tsoumakas, Mitkas and Vlahavas, PCI 2005
url: https://raw.githubusercontent.com/tsoumakas/mulan/43f6389095ad71984264db4387a8074b22bc7d4a/data/multi-label/genbase
files:
  - file: genbase/genbase.arff
    sha256: cb23052a49191e36e9a59cd661e97d79bed2e3f2583030a206692b57bf1e3671
  - file: genbase/genbase.xml
    sha256: 198e8a1d7070e9603119e02e626cedc589db7577339b307b06f5192047b69eb9
settings:
  cv.copies: apart # its folds follow the literature
