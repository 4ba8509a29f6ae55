# Drugs' side effects by organ system, from their SMILES strings.
defaults: [shared/cut@_here_, _self_]
name: sider
standing: other
domain: Chemistry
source: github.com/deepchem/deepchem
credit: Kuhn, Letunic, Jensen and Bork, 2016; MoleculeNet version by Wu et al., 2018
url: https://raw.githubusercontent.com/deepchem/deepchem/fbe3b911a94a6eb8c84c1a9e7ac67a472c49ea80/examples/sider
files:
  - file: sider/sider.csv.gz
    sha256: 4cc7ccb20dded475853c583596e227116c222c6ca7dbb40159bdbe9ee3f099b9
labels: -27
text: [smiles]
settings:
  scaling: minmax
