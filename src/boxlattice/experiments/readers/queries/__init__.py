"""Reading of the rows to predict, in chunks, with the columns and formats of a fitted model."""
