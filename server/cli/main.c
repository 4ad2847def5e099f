#include <glib.h>
#include <locale.h>
#include <signal.h>
#include <stdio.h>

#include "codec/base/version.h"
#include "server/cli/commands.h"
#include "server/log/log.h"

static const struct pwr_subcommand *const commands[] = {
    &pwr_serve_command,    &pwr_publish_command, &pwr_remove_command,
    &pwr_snapshot_command, &pwr_render_command,  &pwr_record_command,
    &pwr_token_command,    &pwr_devices_command, &pwr_convert_command,
};

static void print_help(FILE *stream)
{
    fputs("Paintwire keeps scenes of paint ops, and streams their tiles to viewers at any zoom.\n\n"
          "Usage:\n",
          stream);
    for (size_t i = 0; i < G_N_ELEMENTS(commands); i++)
        fprintf(stream, "  paintwire %-8s %-18s %s\n", commands[i]->name,
                commands[i]->usage.operands, commands[i]->usage.summary);
    fputs("  paintwire --version\n\n" PWR_INPUT_HELP PWR_URL_HELP
          "`paintwire COMMAND --help` lists a command's options.\n",
          stream);
}

static enum pwr_exit_code run_command(const struct pwr_subcommand *command, int count,
                                      char **arguments, struct pwr_error *error)
{
    g_autofree char *program = g_strconcat("paintwire ", command->name, NULL);
    g_set_prgname(program);
    struct pwr_arguments parsed;
    enum pwr_exit_code code = pwr_arguments_parse(&parsed, &command->usage, count, arguments, error)
                                  ? command->run(&parsed, error)
                                  : PWR_EXIT_USAGE;
    pwr_arguments_finish(&parsed);
    return code;
}

static enum pwr_exit_code run(int count, char **arguments, struct pwr_error *error)
{
    const char *name = arguments[0];
    if (g_str_equal(name, "--version")) {
        printf("paintwire %s\n", pwr_version());
        return PWR_EXIT_SUCCESS;
    }
    if (g_str_equal(name, "help") && count > 1)
        return run(2, (char *[]){arguments[1], "--help", NULL}, error);
    if (g_strv_contains((const char *[]){"--help", "-h", "help", NULL}, name)) {
        print_help(stdout);
        return PWR_EXIT_SUCCESS;
    }
    for (size_t i = 0; i < G_N_ELEMENTS(commands); i++)
        if (g_str_equal(name, commands[i]->name))
            return run_command(commands[i], count, arguments, error);
    g_set_prgname("paintwire");
    pwr_fail(error, PWR_ERROR_NOT_FOUND, "there is no command '%s'", name);
    return PWR_EXIT_USAGE;
}

int main(int argc, char **argv)
{
    setlocale(LC_CTYPE, "");
    signal(SIGPIPE, SIG_IGN);
    signal(SIGXFSZ, SIG_IGN); /* so that the write fails, and we clean up */
    if (argc < 2) {
        print_help(stderr);
        return PWR_EXIT_USAGE;
    }
    struct pwr_error error = {0};
    enum pwr_exit_code code = run(argc - 1, argv + 1, &error);

    /* The sentence may quote a file's name or contents. */
    for (char *letter = error.message; *letter; letter++)
        if (g_ascii_iscntrl(*letter))
            *letter = '?';
    if (code != PWR_EXIT_SUCCESS && pwr_log_format() == PWR_LOG_JSON)
        pwr_log(PWR_EVENT(PWR_LOG_ERROR, "failed"), "%s", error.message);
    else if (code == PWR_EXIT_USAGE)
        fprintf(stderr, "paintwire: %s (see `%s --help`)\n", error.message, g_get_prgname());
    else if (code == PWR_EXIT_FAILURE)
        fprintf(stderr, "paintwire: %s\n", error.message);
    return code;
}
