"""Plotly figures. They know no callbacks and no store."""
