paintwire_use(server libcrypto jansson)
