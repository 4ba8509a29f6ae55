# The proteins of gnegative, with Gene Ontology features.
defaults: [shared/normalised@_here_, _self_]
name: gnegative_go
standing: other
domain: Biology
source: github.com/JiaxuanGood/EML2
credit: Xu et al., Knowledge-Based Systems 2016
url: https://raw.githubusercontent.com/JiaxuanGood/EML2/27c28e242815f6a2a7b2169404bd990cfe98236a/data
files:
  - file: gnegative_go/GnegativeGO.arff
    sha256: b93ed5d433f9e2a35ac834eb5a143b6201b062b85a3a30c497382fe264243c73
labels: -8
