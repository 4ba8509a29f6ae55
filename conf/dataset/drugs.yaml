# Personality and drug use. CL0 is never, and CL1 over ten years ago. Semer is a made-up drug.
name: drugs
standing: other
domain: Psychology
source: github.com/owenhamburger/personalityDrugData
credit: Fehrman, Muhammad, Mirkes, Egan and Gorban, 2017
url: https://raw.githubusercontent.com/owenhamburger/personalityDrugData/b4d92cbe019a374630f5210234668c1530dc0f60
files:
  - file: drugs/drug_consumption.data
    sha256: 50fcd5e599c2ade211e52d77606d57a377a525c7b05b84fcaa14608d53bfd87e
labels: -19
negative: [CL0, CL1]
drop: [ID, Semer]
settings:
  scaling: minmax
