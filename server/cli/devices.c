#include <stdio.h>

#include "server/cli/commands.h"

static enum pwr_exit_code run(struct pwr_arguments *arguments, struct pwr_error *error)
{
    (void)arguments, (void)error;
    for (const char *const *set = pwr_backend_instruction_sets(); *set; set++)
        printf("cpu     %s\n", *set);
    return PWR_EXIT_SUCCESS;
}

const struct pwr_command pwr_devices_command = {
    .name = "devices",
    .usage = {.operands = "",
              .summary = "List what this machine can rasterize on",
              .details = "Choose among them with --backend, --instruction-set and --device."},
    .run = run,
};
