#include "server/log/log.h"

#include <glib.h>
#include <jansson.h>
#include <math.h>
#include <stdio.h>

const char *const pwr_log_level_names[] = {"debug", "info", "warning", "error", NULL};
const char *const pwr_log_format_names[] = {"text", "json", NULL};

/* One event's share of the present second. */
struct allowance {
    int64_t renews_at;
    int lines, dropped;
};

static struct {
    enum pwr_log_format format;
    enum pwr_log_level min_level;
    GMutex mutex;
    GHashTable *allowances; /* by the event's name */
} logger = {.min_level = PWR_LOG_INFO};

/* Returns false to drop this line, or else gives how many were dropped since the last. */
static bool admit(const char *name, int *dropped)
{
    g_autoptr(GMutexLocker) locker = g_mutex_locker_new(&logger.mutex);
    (void)locker;
    if (!logger.allowances)
        logger.allowances = g_hash_table_new(g_str_hash, g_str_equal);
    struct allowance *allowance = g_hash_table_lookup(logger.allowances, name);
    if (!allowance) {
        allowance = g_new0(struct allowance, 1);
        g_hash_table_insert(logger.allowances, (char *)name, allowance);
    }
    int64_t now = g_get_monotonic_time();
    if (now >= allowance->renews_at) {
        allowance->renews_at = now + G_TIME_SPAN_SECOND;
        allowance->lines = 0;
    }
    bool admitted = allowance->lines++ < PWR_LOG_BURST;
    *dropped = allowance->dropped;
    allowance->dropped = admitted ? 0 : *dropped + 1;
    return admitted;
}

/*
 * Valid UTF-8 without tokens, which a client may have put where an error quotes them. Every token
 * starts with `{"` in Base64, and a quotation may be cut short.
 */
static char *clean(const char *text)
{
    g_autofree char *valid = g_utf8_make_valid(text, -1);
    if (!strstr(valid, "eyJ"))
        return g_steal_pointer(&valid);
    g_autoptr(GRegex) token = g_regex_new("eyJ[A-Za-z0-9_.-]{16,}", 0, 0, NULL);
    return g_regex_replace_literal(token, valid, -1, 0, "[token]", 0, NULL);
}

/* Nothing in it can end the line, steer a terminal or turn the text around. */
static void append_printable(GString *line, const char *text)
{
    for (; *text; text = g_utf8_next_char(text)) {
        gunichar letter = g_utf8_get_char(text);
        GUnicodeType type = g_unichar_type(letter);
        if (g_unichar_isprint(letter) && type != G_UNICODE_LINE_SEPARATOR &&
            type != G_UNICODE_PARAGRAPH_SEPARATOR)
            g_string_append_unichar(line, letter);
        else
            g_string_append_printf(line, "\\u{%x}", letter);
    }
}

static void format_text(GString *line, const struct pwr_log_event *event, const char *message,
                        int dropped)
{
    g_autoptr(GDateTime) now = g_date_time_new_now_local();
    g_autofree char *time = g_date_time_format(now, "%F %T.%f");
    g_string_append_printf(line, "%.23s %-7s ", time, pwr_log_level_names[event->level]);
    append_printable(line, message);
    if (dropped > 0)
        g_string_append_printf(line, " (%d earlier lines of this kind were dropped)", dropped);
}

static json_t *value_of(const struct pwr_log_field *field)
{
    if (!field->text)
        return field->number == floor(field->number) ? json_integer((json_int_t)field->number)
                                                     : json_real(field->number);
    g_autofree char *text = clean(field->text);
    return json_string(text);
}

static void format_json(GString *line, const struct pwr_log_event *event, const char *message,
                        int dropped)
{
    g_autoptr(GDateTime) now = g_date_time_new_now_utc();
    g_autofree char *time = g_date_time_format(now, "%FT%T.%fZ");
    json_t *object =
        json_pack("{ss ss ss ss}", "time", time, "level", pwr_log_level_names[event->level],
                  "event", event->name, "message", message);
    for (size_t i = 0; i < PWR_LOG_MAX_FIELDS && event->fields[i].name; i++)
        json_object_set_new(object, event->fields[i].name, value_of(&event->fields[i]));
    if (dropped > 0)
        json_object_set_new(object, "dropped", json_integer(dropped));
    char *text = json_dumps(object, JSON_COMPACT | JSON_ENSURE_ASCII | JSON_REAL_PRECISION(9));
    g_string_append(line, text);
    free(text);
    json_decref(object);
}

void pwr_log(const struct pwr_log_event *event, const char *format, ...)
{
    int dropped;
    if (event->level < logger.min_level || !admit(event->name, &dropped))
        return;
    va_list arguments;
    va_start(arguments, format);
    g_autofree char *raw = g_strdup_vprintf(format, arguments);
    va_end(arguments);
    g_autofree char *message = clean(raw);

    g_autoptr(GString) line = g_string_new(NULL);
    (logger.format == PWR_LOG_JSON ? format_json : format_text)(line, event, message, dropped);
    g_string_append_c(line, '\n');
    fputs(line->str, stderr); /* in one piece, so that threads' lines do not mix */
}

static void take_from_glib(const char *domain, GLogLevelFlags flags, const char *message,
                           void *unused)
{
    (void)domain, (void)unused;
    enum pwr_log_level level = flags & (G_LOG_LEVEL_ERROR | G_LOG_LEVEL_CRITICAL) ? PWR_LOG_ERROR
                               : flags & G_LOG_LEVEL_WARNING                      ? PWR_LOG_WARNING
                               : flags & G_LOG_LEVEL_MESSAGE                      ? PWR_LOG_INFO
                                                                                  : PWR_LOG_DEBUG;
    pwr_log(PWR_EVENT(level, "system"), "%s", message);
}

void pwr_log_configure(enum pwr_log_format format, enum pwr_log_level min_level)
{
    logger.format = format;
    logger.min_level = min_level;
    g_log_set_default_handler(take_from_glib, NULL);
}

enum pwr_log_format pwr_log_format(void)
{
    return logger.format;
}
