#include "server/cli/commands.h"
#include "server/program/input_file.h"
#include "server/program/output_file.h"

static void record(const struct pwr_input_file *input, struct pwr_output_file *output,
                   struct pwr_error *error)
{
    if (input->recording) {
        pwr_output_file_write(output, g_bytes_get_data(input->file, NULL),
                              g_bytes_get_size(input->file), error);
        return;
    }
    struct pwr_link *recorder = pwr_recorder_create(output->file);
    if (pwr_input_file_send(input, &(struct pwr_destination){.link = recorder, .compress = true},
                            error))
        pwr_recorder_end(recorder, error);
    pwr_link_destroy(recorder);
}

static enum pwr_exit_code run(struct pwr_arguments *arguments, struct pwr_error *error)
{
    const char *path = pwr_option_output(arguments, "pwr", error);
    if (!path || !pwr_input_file_check_output(arguments->operands[0], path, error))
        return PWR_EXIT_USAGE;

    struct pwr_input_file input;
    struct pwr_output_file output = {0};
    if (pwr_input_file_open(&input, arguments->operands[0], error) &&
        pwr_output_file_open(&output, path, error))
        record(&input, &output, error);
    pwr_input_file_close(&input);
    return pwr_output_file_close(&output, error) ? PWR_EXIT_SUCCESS : PWR_EXIT_FAILURE;
}

static const struct pwr_option options[] = {
    {"output", "OUT.pwr", "The file to write, or - for standard output", .letter = 'o'},
    {0},
};

const struct pwr_subcommand pwr_record_command = {
    .name = "record",
    .usage = {.operands = "INPUT -o OUT.pwr",
              .summary = "Save a scene as a recording",
              .details = PWR_INPUT_HELP,
              .min_operands = 1,
              .max_operands = 1,
              .options = {options}},
    .run = run,
};
