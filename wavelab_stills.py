"""Save an explorer as its still. JupyterLab would show the dead widget, as "model not found".

This extension of Jupyter Server is enabled in every Jupyter of the environment, by
``wavelab/classroom/jupyter/jupyter_server_config.d``. It stands outside the package so that a
server does not import NumPy, SciPy and matplotlib.
"""

from typing import Any

WIDGET = "application/vnd.jupyter.widget-view+json"


def keep_stills(model: dict[str, Any], **_: Any) -> None:
    """Take the widget out of each output that an explorer has marked as its own."""
    if model.get("type") != "notebook":
        return
    for cell in model.get("content", {}).get("cells", ()):
        for output in cell.get("outputs", ()):
            if output.get("metadata", {}).get("wavelab", {}).get("explorer"):
                output["data"].pop(WIDGET, None)


def _jupyter_server_extension_points() -> list[dict[str, str]]:
    return [{"module": __name__}]


def _load_jupyter_server_extension(server: Any) -> None:
    server.contents_manager.register_pre_save_hook(keep_stills)
