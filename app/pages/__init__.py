"""The pages. Each has a `layout(**query)` and module-level callbacks that read, call and return."""
