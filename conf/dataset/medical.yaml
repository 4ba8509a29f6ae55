defaults: [shared/normalised@_here_, _self_]
name: medical
standing: paper
domain: Text
source: github.com/tsoumakas/mulan
credit: Pestian et al., BioNLP 2007
url: https://raw.githubusercontent.com/tsoumakas/mulan/43f6389095ad71984264db4387a8074b22bc7d4a/data/multi-label/medical
files:
  - file: medical/medical.arff
    sha256: ad0630a9a409ed0023c3bb56a0be7610b635c1ca185c6035e3b198b01167aac4
  - file: medical/medical.xml
    sha256: 51fa9d5c09e48caff3f0a0c75db1c9aa85944f8e35451f3ad8bd56fc422286ce
settings:
  cv.copies: apart # its folds follow the literature
