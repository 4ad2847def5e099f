paintwire_use(codec lcms2 libisal libjpeg libwebp libwebpdemux spng)
