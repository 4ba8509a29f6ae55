# The hooks use the tools in .venv, at the versions that `make test` uses. Run `make lint` once first.
repos:
  - repo: local
    hooks:
      - id: ruff-check
        name: ruff check
        entry: .venv/bin/ruff check --fix
        language: system
        types: [python]
      - id: ruff-format
        name: ruff format
        entry: .venv/bin/ruff format
        language: system
        types: [python]
      - id: yaml
        name: YAML parses
        entry: .venv/bin/python -c "import sys, yaml; [list(yaml.safe_load_all(open(p, 'rb'))) for p in sys.argv[1:]]"
        language: system
        types: [yaml]
