"""A history as one page."""

from rockslab.report.history import history_html as history_html
