"""Islands on the workers of a Dask cluster. Dask is an extra, so it is imported only where it is used."""
