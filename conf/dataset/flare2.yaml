# Whether a region of the sun had a flare of each class. The file gives their numbers.
name: flare2
standing: other
domain: Astronomy
source: github.com/tsoumakas/mulan
credit: UCI Solar Flare data
url: https://raw.githubusercontent.com/tsoumakas/mulan/43f6389095ad71984264db4387a8074b22bc7d4a/data/multi-target
files:
  - file: flare2/sf2.arff
    sha256: 2c1ac60f3e612b0e0bc9884ffe98a205ce07ca83f3f89c019220fde350396795
labels: -3
negative: [0]
settings:
  scaling: minmax
