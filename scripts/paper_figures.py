"""Draw the SENCE paper's CD diagrams (Fig. 1), sensitivity (Fig. 2) and times (Fig. 3)."""

from scripts.paper_items import write_items

if __name__ == "__main__":
    raise SystemExit(write_items(__doc__, ["figure_1", "figure_2", "figure_3"]))
