"""The report: one HTML page that opens offline."""

from cospeech.report.page import renamed, to_html

__all__ = ["renamed", "to_html"]
