paintwire_use(server libssl)
