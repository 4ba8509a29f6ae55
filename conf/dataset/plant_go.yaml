# The proteins of plant, with Gene Ontology features.
defaults: [shared/normalised@_here_, _self_]
name: plant_go
standing: other
domain: Biology
source: github.com/hxtruong6/pre-order-for-mlc
credit: Xu et al., Knowledge-Based Systems 2016
url: https://raw.githubusercontent.com/hxtruong6/pre-order-for-mlc/8ec62161d7249407815c85c98a43f48a8c3b2644/data
files:
  - file: plant_go/PlantGO.arff
    sha256: 8e79144c64a9ecbcd43febee415005705dbe8259fac0f4ac19828cddb5237435
