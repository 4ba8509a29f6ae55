# Viral proteins, with Gene Ontology features.
defaults: [shared/normalised@_here_, _self_]
name: virus_go
standing: other
domain: Biology
source: github.com/hxtruong6/pre-order-for-mlc
credit: Xu et al., Knowledge-Based Systems 2016
url: https://raw.githubusercontent.com/hxtruong6/pre-order-for-mlc/9004a54940b0e768d260e3af69b51348aef9651e/data
files:
  - file: virus_go/VirusGO.arff
    sha256: 9873e4d715aa60d32b326cba0225b4d4a6e717d5e2d91120250fb39e9f2d6340
