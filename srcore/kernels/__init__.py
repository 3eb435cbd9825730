"""All compiled code. Importing a module here compiles it, or loads it from the cache."""
