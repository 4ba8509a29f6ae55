# Adults' conditions and habits, from examinations and interviews.
defaults: [shared/cut@_here_, _self_]
name: nhanes
standing: other
domain: Health
source: github.com/ProjectMOSAIC/NHANES
credit: US National Center for Health Statistics; R package by Pruim
url: https://raw.githubusercontent.com/ProjectMOSAIC/NHANES/f076c4a65aff01dbc1fdca5fe89d2bd65324df5c/data-raw
files:
  - file: nhanes/NHANES.csv
    sha256: e421689454e48befa734a110ab99d22ade6ac6b4d0584c4d5998190a6887bf45
prepared_by: nhanes
labels: -6
settings:
  scaling: minmax
