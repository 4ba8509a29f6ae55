# GnegativePseAAC: pseudo amino acid composition.
name: gnegative
standing: other
domain: Biology
source: github.com/2863818256/LDFS
credit: Xu et al., Knowledge-Based Systems 2016
url: https://raw.githubusercontent.com/2863818256/LDFS/2eab45a9c6170a160fa037b4285fc23667c970f3/data
files:
  - file: gnegative/GnegativePseAAC.csv
    sha256: 7ef52851bea7194fc60b7e691c7ac90c7f5009adacb017add5bab6500c54d621
header: false
labels: -8
settings:
  scaling: minmax
