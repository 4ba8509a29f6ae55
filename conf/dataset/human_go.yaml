# Where in the cell human proteins are found, from Gene Ontology features.
defaults: [shared/cut@_here_, shared/normalised@_here_, _self_]
name: human_go
standing: other
domain: Biology
source: github.com/JiaxuanGood/SCTML
credit: Xu et al., Knowledge-Based Systems 2016
url: https://raw.githubusercontent.com/JiaxuanGood/SCTML/c78cf1d6ec654ac9f08340a517664c4dadc12695/arff
files:
  - file: human_go/HumanGO.arff
    sha256: 554349d190a0664a77b64aa2f69c850f28cbbe87956fcf3441b3ffce1a59679b
labels: -14
