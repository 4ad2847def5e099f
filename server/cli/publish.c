#include "client/transport/socket_link.h"
#include "server/cli/commands.h"
#include "server/program/heap.h"
#include "server/program/input_file.h"

/* For another server to take the place of one that is shutting down. */
enum {
    RETRY_MICROSECONDS = 200 * 1000,
    MAX_RETRIES = 50,
};

/* Sets `reached` if a server took the connection. */
static bool publish(const struct pwr_arguments *arguments, const struct pwr_address *address,
                    struct pwr_producer_identity *identity, bool *reached, struct pwr_error *error)
{
    pwr_heap_use_huge_pages();
    struct pwr_input_file input;
    struct pwr_destination destination = {
        .token = address->token,
        .compress = true,
        .paced = pwr_option_text(arguments, "paced") != NULL,
        .identity = identity,
    };
    if (pwr_input_file_open(&input, arguments->operands[0], error))
        destination.link = pwr_socket_link_connect(address, error);
    *reached = destination.link != NULL;
    bool published = destination.link && pwr_input_file_send(&input, &destination, error);
    pwr_link_destroy(destination.link);
    pwr_input_file_close(&input);
    return published;
}

static enum pwr_exit_code run(struct pwr_arguments *arguments, struct pwr_error *error)
{
    struct pwr_address address;
    if (!pwr_address_parse(&address, arguments->operands[1], error))
        return PWR_EXIT_USAGE;

    bool can_reread =
        g_file_test(arguments->operands[0], G_FILE_TEST_IS_REGULAR | G_FILE_TEST_IS_DIR);
    struct pwr_producer_identity identity = {0};
    bool reached;
    for (int retries = 0; !publish(arguments, &address, &identity, &reached, error); retries++) {
        bool is_moving = error->code == PWR_ERROR_DRAINING || (retries > 0 && !reached);
        if (!is_moving || !can_reread || retries == MAX_RETRIES)
            break;
        *error = (struct pwr_error){0};
        g_usleep(RETRY_MICROSECONDS);
    }
    pwr_address_finish(&address);
    return error->code ? PWR_EXIT_FAILURE : PWR_EXIT_SUCCESS;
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
              .min_operands = 2,
              .max_operands = 2,
              .options = {options}},
    .run = run,
};
