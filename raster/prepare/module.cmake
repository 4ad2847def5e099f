paintwire_use(raster libxxhash)
