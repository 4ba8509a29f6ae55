# Syllables of frogs' calls, from 60 recordings.
name: frogs
standing: other
domain: Audio
source: github.com/mehtajinesh/HCA-DBSCAN
credit: Colonna, Nakamura, Cristo and Gordo, 2017 (Anuran Calls)
url: https://raw.githubusercontent.com/mehtajinesh/HCA-DBSCAN/46b72730bfd91bc287bb1e651d6616e2c25500a0
files:
  - file: frogs/Frogs_MFCCs.csv
    sha256: 5d134d8214c4f57ffe244ebcb7c1f69c65ad3735e2f797f96a09b869bcd73c58
labels: [Family, Genus, Species]
groups: RecordID
settings:
  scaling: minmax
