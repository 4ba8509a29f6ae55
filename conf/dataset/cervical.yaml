# Risk factors for cervical cancer, with the results of four tests.
name: cervical
standing: other
domain: Medicine
source: github.com/denisect/cervical_cancer_dataset
credit: Fernandes, Cardoso and Fernandes, IbPRIA 2017
url: https://raw.githubusercontent.com/denisect/cervical_cancer_dataset/2e3fd3df45977bca65e26f7b594d3af1f9c7d481
files:
  - file: cervical/risk_factors_cervical_cancer.csv
    sha256: f749419274544950bdb971781b26187bc16440b0a86ad96f932854ac7dc530a7
labels: -4
settings:
  scaling: minmax
