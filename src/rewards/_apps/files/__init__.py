"""Read and write data sets as JSON, JSON Lines, Parquet or CSV."""
