/* paintwire-load: puts load on the server that the user names. docs/reference/load.md is its
 * manual. */
#include <locale.h>
#include <signal.h>

#include "server/program/input_file.h"
#include "server/program/output_file.h"
#include "tools/load/report/report.h"
#include "tools/load/run/content.h"
#include "tools/load/run/runner.h"

static void interrupt(int number)
{
    (void)number;
    interrupted = true;
}

/* A second signal has its usual effect. */
static void catch_signals(void)
{
    struct sigaction action = {.sa_handler = interrupt, .sa_flags = SA_RESETHAND | SA_RESTART};
    sigaction(SIGINT, &action, NULL);
    sigaction(SIGTERM, &action, NULL);
}

/* So that a long run is not lost to a mistyped folder. A pipe cannot be opened twice. */
static bool try_output(const char *path, const char *input, struct pwr_error *error)
{
    if (!path || (g_file_test(path, G_FILE_TEST_EXISTS) &&
                  !g_file_test(path, G_FILE_TEST_IS_REGULAR | G_FILE_TEST_IS_DIR)))
        return true;
    if (input && !pwr_input_file_check_output(input, path, &(struct pwr_error){0}))
        return pwr_fail(error, PWR_ERROR_MALFORMED, "a report would replace the input, %s", input);
    struct pwr_output_file output;
    bool opened = pwr_output_file_open(&output, path, error);
    pwr_output_file_close(&output, &(struct pwr_error){.code = PWR_ERROR_NOT_FOUND});
    return opened;
}

static void write_report(const char *path, char *(*report)(const struct outcome *outcome),
                         const struct outcome *outcome, struct pwr_error *error)
{
    if (!path)
        return;
    g_autofree char *text = report(outcome);
    struct pwr_output_file output;
    if (pwr_output_file_open(&output, path, error))
        pwr_output_file_write(&output, text, strlen(text), error);
    pwr_output_file_close(&output, error);
}

static void print_report(const struct outcome *outcome)
{
    const struct settings *settings = outcome->settings;
    g_auto(GStrv) problems = report_problems(outcome);
    for (char **problem = problems; *problem; problem++)
        fprintf(stderr, "paintwire-load: %s\n", *problem);
    g_autofree char *text = report_text(outcome);
    bool is_taken = g_strcmp0(settings->json, "-") == 0 || g_strcmp0(settings->html, "-") == 0;
    fputs(text, is_taken ? stderr : stdout);
}

static bool run(const struct settings *settings, struct pwr_error *error)
{
    if (!try_output(settings->json, settings->input, error) ||
        !try_output(settings->html, settings->input, error))
        return false;
    struct content *content = content_create(settings, error);
    if (!content)
        return false;
    catch_signals();
    struct outcome outcome;
    outcome_measure(&outcome, settings, content);
    print_report(&outcome);
    write_report(settings->json, report_json, &outcome, error);
    write_report(settings->html, report_html, &outcome, error);
    bool passed = outcome_has_passed(&outcome) && !error->code;
    outcome_finish(&outcome);
    content_destroy(content);
    return passed;
}

int main(int argc, char **argv)
{
    setlocale(LC_CTYPE, "");
    signal(SIGPIPE, SIG_IGN);
    g_set_prgname("paintwire-load");
    struct pwr_error error = {0};
    struct pwr_arguments arguments;
    struct settings settings = {0};
    enum pwr_exit_code code = PWR_EXIT_USAGE;
    if (pwr_arguments_parse(&arguments, &load_usage, argc, argv, &error) &&
        settings_read(&settings, &arguments, &error))
        code = run(&settings, &error) ? PWR_EXIT_SUCCESS : PWR_EXIT_FAILURE;
    if (error.code) /* it may quote a file's name or contents */
        fprintf(stderr, "paintwire-load: %s%s\n", g_strdelimit(error.message, "\n\r\033", '?'),
                code == PWR_EXIT_USAGE ? " (see `paintwire-load --help`)" : "");
    pwr_address_finish(&settings.address);
    pwr_arguments_finish(&arguments);
    return code;
}
