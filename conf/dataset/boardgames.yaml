# The domains of the games that have any. Each common mechanic is a column of 0 and 1.
name: boardgames
standing: other
domain: Games
source: github.com/EricWang228/Board-Game-Helper
credit: Samarasinghe, 2021; from BoardGameGeek and its users
url: https://raw.githubusercontent.com/EricWang228/Board-Game-Helper/a340301ebda7176f4847c17868cd8c81bff61621
files:
  - file: boardgames/bgg_dataset.csv
    sha256: 6cfe9261c0d2e02ceea62e14a9548e0a3925246f2ad0bf37170e11788710d410
prepared_by: boardgames
labels: [Domains]
tag_separator: comma
keep: [BGG Rank]
settings:
  scaling: minmax
