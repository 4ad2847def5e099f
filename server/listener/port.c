#include "server/listener/port.h"

#include <errno.h>
#include <glib.h>
#include <netdb.h>
#include <netinet/tcp.h>
#include <unistd.h>

#include "server/access/origin.h"

/* Returns -1 and sets errno on failure. */
static int listen_on(const struct addrinfo *address)
{
    int descriptor = socket(address->ai_family, SOCK_STREAM | SOCK_NONBLOCK | SOCK_CLOEXEC, 0);
    if (descriptor < 0)
        return -1;
    setsockopt(descriptor, SOL_SOCKET, SO_REUSEADDR, &(int){1}, sizeof(int));
    setsockopt(descriptor, IPPROTO_TCP, TCP_NODELAY, &(int){1}, sizeof(int)); /* is inherited */
    if (bind(descriptor, address->ai_addr, address->ai_addrlen) == 0 &&
        listen(descriptor, SOMAXCONN) == 0)
        return descriptor;
    int reason = errno;
    close(descriptor);
    errno = reason;
    return -1;
}

static char *join_address(const char *host, const char *port)
{
    return g_strdup_printf(strchr(host, ':') ? "[%s]:%s" : "%s:%s", host, port);
}

static int open_socket(const char *host, int port, struct pwr_error *error)
{
    g_autofree char *service = g_strdup_printf("%d", port);
    struct addrinfo *found;
    int status = getaddrinfo(host, service, &(struct addrinfo){.ai_socktype = SOCK_STREAM}, &found);
    const char *reason = gai_strerror(status);
    int descriptor = -1;
    if (status == 0 && found) {
        /* Of a name's addresses, every client can reach the one for IPv4. */
        const struct addrinfo *chosen = found;
        while (chosen && chosen->ai_family != AF_INET)
            chosen = chosen->ai_next;
        descriptor = listen_on(chosen ? chosen : found);
        reason = g_strerror(errno);
        freeaddrinfo(found);
    }
    if (descriptor < 0) {
        g_autofree char *address = join_address(host, service);
        pwr_fail(error, PWR_ERROR_SYSTEM, "cannot listen on %s: %s", address, reason);
    }
    return descriptor;
}

bool pwr_port_open(struct pwr_port *port, const struct pwr_endpoint *endpoint,
                   struct pwr_error *error)
{
    int descriptor = open_socket(endpoint->host, endpoint->port, error);
    if (descriptor < 0)
        return false;
    struct sockaddr_storage bound;
    socklen_t size = sizeof bound;
    char number[NI_MAXHOST] = "";
    char service[NI_MAXSERV] = "";
    getsockname(descriptor, (struct sockaddr *)&bound, &size);
    getnameinfo((struct sockaddr *)&bound, size, number, sizeof number, service, sizeof service,
                NI_NUMERICHOST | NI_NUMERICSERV);
    *port =
        (struct pwr_port){join_address(number, service), descriptor, pwr_host_is_loopback(number)};
    return true;
}

void pwr_port_close(struct pwr_port *port)
{
    if (port->address)
        close(port->socket);
    g_free(port->address);
    *port = (struct pwr_port){0};
}
