"""The panel as HTML that needs nothing else."""

from html import escape
from importlib.metadata import distribution
from importlib.resources import files
from pathlib import Path

from eigenatlas.report.panel.contents import contents_of
from eigenatlas.report.panel.packing import packed
from eigenatlas.report.panel.shown import Shown
from eigenatlas.report.subject import Subject

# They share one scope, and each uses only those before it.
SCRIPTS = (
    "dom", "data", "hits", "keys", "marks", "places", "view", "arrows", "scatters", "map", "spectra", "differences",
    "table", "download", "panel",
)  # fmt: skip


def panel_html(subject: Subject) -> str:
    """The panel with its styles, its data and its scripts."""
    shown, static = Shown(subject.analysis), files(__package__) / "static"
    # The scripts make the models, so only Bokeh's core bundle is needed, and Python is spared importing it.
    bokeh = Path(str(distribution("bokeh").locate_file("bokeh/server/static/js/bokeh.min.js")))
    scripts = "\n".join((static / f"{name}.js").read_text(encoding="utf-8") for name in SCRIPTS)
    notes = escape(" ".join(shown.notes()))
    return f"""<style>
{(static / "panel.css").read_text(encoding="utf-8")}</style>
<div class="ea-panel">
<p class="ea-waiting">The linked views need JavaScript, which is not running here.</p>
<p class="ea-notes">{notes}</p>
<script type="application/json">{packed(contents_of(subject, shown))}</script>
<script>{bokeh.read_text(encoding="utf-8")}</script>
<script>
(() => {{
"use strict";
{scripts}
start(document.currentScript.parentElement);
}})();
</script>
</div>"""
