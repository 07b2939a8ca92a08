"""The steps of `layercheck test`: choose, run, keep a record, and sum up."""
