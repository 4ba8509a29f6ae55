# Seven kinds of diagnosis, each of which is NEG or a letter for its form.
name: thyroid
standing: other
domain: Medicine
source: github.com/Waikato/meka
credit: UCI Thyroid Disease data (Garavan Institute, J. R. Quinlan); MEKA version by J. Read
url: https://raw.githubusercontent.com/Waikato/meka/f9ffe231e06ebaa75b4a95c5cdeb737419731621/src/main/data
files:
  - file: _formats/thyroid-L7.arff
    sha256: 718a5ecbc325d87698126a0ddf33e15a61ad40587441ec60f4c5afc4adb9cca4
negative: [NEG]
settings:
  scaling: minmax
