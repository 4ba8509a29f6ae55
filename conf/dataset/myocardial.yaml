# Complications of heart attacks. LET_IS is the cause of death, and SUM adds up the labels.
name: myocardial
standing: other
domain: Medicine
source: github.com/danghaidang04/Myocardial_Infraction_Complications_Analysis
credit: Golovenkin et al., GigaScience 2020
url: https://raw.githubusercontent.com/danghaidang04/Myocardial_Infraction_Complications_Analysis/826c30c487ececcddbe39d3933eada8896bbea22
files:
  - file: myocardial/MI.csv
    sha256: ebeef1ef67ec4d3afc35cd4211954bb043c0787fd4da9fc7b3a3732e8cdd9cf1
labels: -13
drop: [ID, LET_IS, SUM]
settings:
  scaling: minmax
