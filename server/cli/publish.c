#include "server/cli/commands.h"
#include "server/cli/input_file.h"
#include "server/net/socket_link.h"

static enum pwr_exit_code run(struct pwr_arguments *arguments, struct pwr_error *error)
{
    struct pwr_address address;
    if (!pwr_address_parse(&address, arguments->operands[1], error))
        return PWR_EXIT_USAGE;

    struct pwr_input_file input;
    struct pwr_destination destination = {
        .token = address.token,
        .compress = true,
        .paced = pwr_option_text(arguments, "paced") != NULL,
    };
    if (pwr_input_file_open(&input, arguments->operands[0], error))
        destination.link = pwr_socket_link_connect(&address, error);
    bool published = destination.link && pwr_input_file_send(&input, &destination, error);
    pwr_link_destroy(destination.link);
    pwr_input_file_close(&input);
    pwr_address_finish(&address);
    return published ? PWR_EXIT_SUCCESS : PWR_EXIT_FAILURE;
}

static const struct pwr_option options[] = {
    {"paced", .help = "Play a recording at the speed at which it was made"},
    {0},
};

const struct pwr_subcommand pwr_publish_command = {
    .name = "publish",
    .usage = {.operands = "INPUT URL",
              .summary = "Send a scene to a server",
              .details = PWR_INPUT_HELP PWR_URL_HELP
              "The scene replaces the session's. The command ends once the server has stored it.",
              .fewest_operands = 2,
              .most_operands = 2,
              .options = {options}},
    .run = run,
};
