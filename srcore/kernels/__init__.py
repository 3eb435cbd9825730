"""All compiled code. A kernel is compiled, or loaded from the cache, when it is first needed."""
