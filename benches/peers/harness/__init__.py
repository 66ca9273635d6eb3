"""What `benches/compare` is made of: it builds the servers, measures them and reports."""
