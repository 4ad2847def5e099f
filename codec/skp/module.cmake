paintwire_use(codec freetype2 jansson lcms2 libxxhash libzstd)
