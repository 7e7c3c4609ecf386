"""The panel as HTML that needs nothing else."""

from collections.abc import Iterable
from html import escape
from importlib.metadata import distribution
from importlib.resources import files
from pathlib import Path

from eigenatlas.report.panel import image
from eigenatlas.report.panel.contents import contents_of
from eigenatlas.report.panel.packing import Json, packed
from eigenatlas.report.panel.shown import Shown
from eigenatlas.report.subject import Subject

# They share one scope, and each uses only those before it.
SCRIPTS = (
    "dom", "unpack", "data", "hits", "keys", "marks", "places", "view", "arrows", "scatters", "map",
    "spectra", "differences", "table", "download", "panel",
)  # fmt: skip
IMAGE_SCRIPTS = ("dom", "unpack", "keys", "download", "pixels", "image")


def panel_html(subject: Subject) -> str:
    """The panel with its styles, its data and its scripts."""
    if subject.analysis.grid is not None:
        return _markup(
            image.contents_of(subject), image.notes(subject.analysis.found("image")), IMAGE_SCRIPTS
        )
    shown = Shown(subject.analysis)
    # The scripts make the models, so only Bokeh's core bundle is needed, and Python is spared importing it.
    bokeh = Path(str(distribution("bokeh").locate_file("bokeh/server/static/js/bokeh.min.js")))
    return _markup(contents_of(subject, shown), shown.notes(), SCRIPTS, bokeh.read_text(encoding="utf-8"))


def _markup(contents: Json, notes: Iterable[str], names: Iterable[str], library: str = "") -> str:
    static = files(__package__) / "static"
    scripts = "\n".join((static / f"{name}.js").read_text(encoding="utf-8") for name in names)
    return f"""<style>
{(static / "panel.css").read_text(encoding="utf-8")}</style>
<div class="ea-panel">
<p class="ea-waiting">The linked views need JavaScript, which is not running here.</p>
<p class="ea-notes">{escape(" ".join(notes))}</p>
<script type="application/json">{packed(contents)}</script>
<script>{library}</script>
<script>
(() => {{
"use strict";
{scripts}
start(document.currentScript.parentElement);
}})();
</script>
</div>"""
