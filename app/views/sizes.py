"""Sizes on disk, as pages and commands put them."""


def size_text(size: float) -> str:
    """Such as 340 KB, 4.2 MB or 1.3 GB, in powers of 1,000 like the disk budget."""
    for unit, name in ((1e9, "GB"), (1e6, "MB")):
        if size >= 0.9995 * unit:
            return f"{size / unit:,.{1 if size < 9.95 * unit else 0}f} {name}"
    return f"{size / 1e3:.0f} KB"
