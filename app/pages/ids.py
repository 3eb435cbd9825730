"""The ids of the components that stand on every page."""

URL = "url"
PAGE = "page"
REVISIT = "revisit"
"""A store that changes when the page is to be made anew although its path is the same."""
MEMORY = "memory"
"""A store that lasts as long as the tab: by page, what the user had set there. See `shell.remember`."""
THEME = "theme"
"""A store that holds `light` or `dark`."""
THEME_SWITCH = "theme-switch"
PROVIDER = "provider"
LAUNCH = "launch"
"""A store. Writing the id of a new run to it starts the search and opens the run's page.

A list of ids is a race: its runs search one after another, and the library compares them.
"""
