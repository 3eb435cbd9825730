"""From a kernel's source to a function that Python can call.

Child processes compile each kernel with Numba into an object file in the cache. The process that searches
only links those files, so it never imports Numba, which would take longer than a short search does.
"""
