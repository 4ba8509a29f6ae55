"""From YAML files and overrides to checked jobs. The only code that composes with Hydra."""
