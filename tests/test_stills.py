"""The save hook, which every Jupyter of the environment loads."""

import json
import subprocess
import sys
import urllib.request
from urllib.parse import urlsplit

import nbformat
from browsing import serving
from jupyter_client.jsonutil import json_default
from nbformat.v4 import new_code_cell, new_notebook, new_output

from wavelab.course.lesson06 import figures
from wavelab_stills import WIDGET


def test_a_plain_jupyter_saves_an_explorer_as_its_still_and_other_widgets_whole(tmp_path):
    def broken(*_):
        raise ValueError

    bundles = [
        view._repr_mimebundle_() for view in (figures.steepening(), figures.steepening(broken))
    ]
    bundles = json.loads(json.dumps(bundles, default=json_default))  # as a kernel sends them
    ipympl = {WIDGET: {"model_id": "1"}, "image/png": "", "text/plain": "Cannot show this."}
    outputs = [new_output("display_data", d, metadata=m) for d, m in [*bundles, (ipympl, {})]]
    assert all(WIDGET in output.data for output in outputs)
    notebook = new_notebook(cells=[new_code_cell(outputs=outputs)])
    command = (sys.executable, "-m", "jupyter_server")
    with serving(["--allow-root", "--no-browser"], tmp_path, command) as address:
        url = urlsplit(address)
        body = json.dumps({"type": "notebook", "content": notebook}).encode()
        target = f"http://{url.netloc}/api/contents/saved.ipynb?{url.query}"
        urllib.request.urlopen(urllib.request.Request(target, body, method="PUT")).close()
    still, error, other = nbformat.read(tmp_path / "saved.ipynb", 4).cells[0].outputs
    assert "image/png" in still.data and WIDGET not in still.data and WIDGET not in error.data
    assert other == outputs[2]


def test_the_hook_imports_only_the_standard_library():
    code = (
        "import sys; old = set(sys.modules); import wavelab_stills; print(*set(sys.modules) - old)"
    )
    loaded = subprocess.check_output([sys.executable, "-c", code], text=True).split()
    assert {name.partition(".")[0] for name in loaded} - sys.stdlib_module_names == {
        "wavelab_stills"
    }
