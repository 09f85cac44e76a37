"""Reading tables, the catalogue and batch records."""
