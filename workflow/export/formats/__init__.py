"""One module for each way of writing thresholds. `exporting.FORMATS` lists them."""
