#include "client/producer/producer.h"
#include "client/transport/socket_link.h"
#include "server/cli/commands.h"

static enum pwr_exit_code run(struct pwr_arguments *arguments, struct pwr_error *error)
{
    struct pwr_address address;
    if (!pwr_address_parse(&address, arguments->operands[0], error))
        return PWR_EXIT_USAGE;

    struct pwr_producer_params params = {
        .link = pwr_socket_link_connect(&address, error), .token = address.token, .removes = true};
    struct pwr_producer *producer = params.link ? pwr_producer_create(&params, error) : NULL;
    bool removed = producer && pwr_producer_remove(producer, error);
    pwr_producer_destroy(producer);
    pwr_link_destroy(params.link);
    pwr_address_finish(&address);
    return removed ? PWR_EXIT_SUCCESS : PWR_EXIT_FAILURE;
}

const struct pwr_subcommand pwr_remove_command = {
    .name = "remove",
    .usage = {.operands = "URL",
              .summary = "Delete a session's scene, and its stored file",
              .details = PWR_URL_HELP "Like `publish`, it takes the session from any producer.",
              .min_operands = 1,
              .max_operands = 1},
    .run = run,
};
