"""Write the SENCE paper's Table V, and the post-hoc tests and t-tests, from results/."""

from scripts.paper_items import write_items

if __name__ == "__main__":
    raise SystemExit(write_items(__doc__, ["table_5", "post_hoc"]))
