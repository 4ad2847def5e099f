paintwire_use(client freetype2 jansson lcms2 libxxhash libzstd)
