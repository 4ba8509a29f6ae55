"""Write the SENCE paper's Tables II, III, IV, VI and VII from results/."""

from scripts.paper_items import write_items

if __name__ == "__main__":
    raise SystemExit(write_items(__doc__, ["table_2", "table_3", "table_4", "table_6", "table_7"]))
