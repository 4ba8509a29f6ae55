# Twelve assays, not all made on every compound. Pieces of a SMILES string are substructures.
name: tox21
standing: other
domain: Chemistry
source: github.com/deepchem/deepchem
credit: Tox21 Data Challenge 2014; MoleculeNet version by Wu et al., Chemical Science 2018
url: https://raw.githubusercontent.com/deepchem/deepchem/fbe3b911a94a6eb8c84c1a9e7ac67a472c49ea80/datasets
files:
  - file: tox21/tox21.csv.gz
    sha256: 48b34e4e59a2bae6f95734cd206c1869ab355f50a5e50bb7371a21f861d5e297
labels: 12
drop: [mol_id]
text: [smiles]
settings:
  scaling: minmax
