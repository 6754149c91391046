"""Read and write tables of rows."""
