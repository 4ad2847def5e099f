paintwire_use(client libwebsockets openssl)
