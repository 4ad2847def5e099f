#include "server/listener/tls.h"

#include <glib.h>
#include <openssl/err.h>
#include <openssl/ssl.h>

G_DEFINE_AUTOPTR_CLEANUP_FUNC(SSL_CTX, SSL_CTX_free)

static bool refuse(const char *path, const char *wanted, struct pwr_error *error)
{
    unsigned long code = ERR_get_error();
    const char *reason =
        ERR_SYSTEM_ERROR(code) ? g_strerror(ERR_GET_REASON(code)) : ERR_reason_error_string(code);
    return pwr_fail(error, PWR_ERROR_SYSTEM, "cannot use %s as %s: %s", path, wanted,
                    reason ? reason : "OpenSSL refuses it");
}

bool pwr_tls_check(const struct pwr_tls_files *files, struct pwr_error *error)
{
    g_autoptr(SSL_CTX) context = SSL_CTX_new(TLS_server_method());
    if (!context)
        return refuse("OpenSSL", "a TLS server", error);
    SSL_CTX_set_default_passwd_cb_userdata(context, ""); /* or else it asks at the terminal */
    if (!SSL_CTX_use_certificate_chain_file(context, files->certificate))
        return refuse(files->certificate, "a PEM certificate", error);
    return (SSL_CTX_use_PrivateKey_file(context, files->key, SSL_FILETYPE_PEM) &&
            SSL_CTX_check_private_key(context)) ||
           refuse(files->key, "the certificate's unencrypted PEM key", error);
}
