paintwire_use(client fontconfig fribidi harfbuzz)
