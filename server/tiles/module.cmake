paintwire_use(server libxxhash)
