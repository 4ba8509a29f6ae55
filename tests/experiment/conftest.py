from tests.experiment.workspace import real_workspace, workspace  # noqa: F401
