"""Tables of detections, links and parents, as text or Parquet."""
