"""Styles, icons and scripts. This is a package so that every kind of install can find them."""
