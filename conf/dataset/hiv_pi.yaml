# Resistance to six drugs, from the amino acids of a virus's protease.
defaults: [shared/cut@_here_, _self_]
name: hiv_pi
standing: other
domain: Medicine
source: github.com/FloAvis/Masterthesis_TabPFN_HIV
credit: Stanford HIV Drug Resistance Database; Rhee et al., 2006
url: https://raw.githubusercontent.com/FloAvis/Masterthesis_TabPFN_HIV/4ed1e620f5043cac32a047eb77332fb48c4d2f30/data
files:
  - file: hiv_pi/PI_DataSet.txt
    sha256: 92473f79ede107a794f2acfb60cda7bf6c401d6380a7e2335357702cd37df65d
prepared_by: hiv_pi
labels: -6
groups: group
settings:
  scaling: minmax
