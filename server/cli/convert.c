#include "client/skp/convert.h"
#include "server/cli/commands.h"

static enum pwr_exit_code run(struct pwr_arguments *arguments, struct pwr_error *error)
{
    (void)arguments;
    return pwr_convert_pages(stdin, stdout, error) ? PWR_EXIT_SUCCESS : PWR_EXIT_FAILURE;
}

const struct pwr_subcommand pwr_convert_command = {
    .name = "convert",
    .usage = {.operands = "",
              .summary = "Turn Chromium's pictures into ops, for paintwire-draw",
              .details = "Reads captured pages from standard input, and writes a recording to "
                         "standard output."},
    .run = run,
};
