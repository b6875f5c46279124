"""Settings of the manual. Build it with `sphinx-build -W docs docs/_build`."""

import shutil
from importlib.metadata import version as version_of
from pathlib import Path

project = "boxlattice"
release = version_of(project)

extensions = ["myst_nb", "sphinx.ext.autodoc", "numpydoc", "sphinxcontrib.bibtex"]
bibtex_bibfiles = ["references.bib"]
numpydoc_show_class_members = False
numpydoc_class_members_toctree = False
numpydoc_attributes_as_param_list = True
exclude_patterns = ["_build"]
myst_heading_anchors = 3

# The notebooks are rendered with their stored outputs. A widget needs a kernel, so its static picture is shown.
nb_execution_mode = "off"
nb_mime_priority_overrides = [("html", "application/vnd.jupyter.widget-view+json", None)]
nb_ipywidgets_js = {}

# Docstrings put code between single backticks, as Markdown does.
default_role = "literal"
autodoc_member_order = "bysource"
autodoc_inherit_docstrings = False
# Most annotations are aliases that would be spelt out over several lines.
autodoc_typehints = "none"
add_module_names = False
toc_object_entries_show_parents = "hide"

html_theme = "furo"
html_title = f"{project} {release}"
html_show_copyright = False
html_static_path = ["_static"]
html_css_files = ["manual.css"]


def copy_notebooks(app, config):
    """Copy the notebooks into the source directory, since Sphinx reads no page outside it. Git ignores the copy."""
    output_directory = Path(app.srcdir, "notebooks")
    shutil.rmtree(output_directory, ignore_errors=True)
    ignore = shutil.ignore_patterns(".*", "__pycache__")
    shutil.copytree(Path(app.srcdir).parent / "notebooks", output_directory, ignore=ignore)
    (output_directory / ".gitignore").write_text("*\n")


def rewrite_links(app, docname, source):
    """Convert links between `docs` and `notebooks` from the repository's layout to the manual's."""
    source[0] = source[0].replace("](../notebooks/", "](notebooks/").replace("../docs/", "../")


def setup(app):
    app.connect("config-inited", copy_notebooks)
    app.connect("source-read", rewrite_links)
