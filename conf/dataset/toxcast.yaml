# The assays of one family in which a compound is active, from its SMILES string.
defaults: [shared/cut@_here_, _self_]
name: toxcast
standing: other
domain: Chemistry
source: github.com/deepchem/deepchem
credit: US EPA ToxCast; MoleculeNet version by Wu et al., 2018
url: https://raw.githubusercontent.com/deepchem/deepchem/fbe3b911a94a6eb8c84c1a9e7ac67a472c49ea80/examples/toxcast/processing
files:
  - file: toxcast/toxcast_data.csv.gz
    sha256: 56041515e0bb63c1787a26ecdbeb2bd7ae1f538681caa1b03f768853cf81b1a7
prepared_by: toxcast
labels: -47
text: [smiles]
groups: group
settings:
  scaling: minmax
