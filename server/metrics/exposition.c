#include "server/metrics/exposition.h"

static void begin(struct pwr_exposition *out, const char *name, const char *label, const char *help,
                  const char *type)
{
    out->name = name;
    out->label = label;
    g_string_append_printf(out->text, "# HELP %s %s.\n# TYPE %s %s\n", name, help, name, type);
}

static void append_label(GString *text, char before, const char *name, const char *value)
{
    g_autofree char *valid = g_utf8_make_valid(value, -1);
    g_autoptr(GString) escaped = g_string_new(valid);
    g_string_replace(escaped, "\\", "\\\\", 0);
    g_string_replace(escaped, "\"", "\\\"", 0);
    g_string_replace(escaped, "\n", "\\n", 0);
    g_string_append_printf(text, "%c%s=\"%s\"", before, name, escaped->str);
}

static void write_line(struct pwr_exposition *out, const char *suffix, const char *const *labels,
                       double value)
{
    g_string_append_printf(out->text, "%s%s", out->name, suffix);
    for (size_t i = 0; labels[i]; i += 2)
        append_label(out->text, i == 0 ? '{' : ',', labels[i], labels[i + 1]);
    g_string_append_printf(out->text, "%s %.15g\n", labels[0] ? "}" : "", value);
}

void pwr_expose_family(struct pwr_exposition *out, const char *name, const char *label,
                       const char *help)
{
    begin(out, name, label, help, g_str_has_suffix(name, "_total") ? "counter" : "gauge");
}

void pwr_expose_sample(struct pwr_exposition *out, const char *label_value, double value)
{
    write_line(out, "", (const char *[]){out->label, label_value, NULL}, value);
}

void pwr_expose(struct pwr_exposition *out, const char *name, const char *help, double value)
{
    pwr_expose_family(out, name, NULL, help);
    pwr_expose_sample(out, NULL, value);
}

void pwr_expose_info(struct pwr_exposition *out, const char *name, const char *help,
                     const char *const *labels)
{
    pwr_expose_family(out, name, NULL, help);
    write_line(out, "", labels, 1);
}

static void write_histogram(struct pwr_exposition *out, const char *label_value,
                            const struct pwr_histogram *histogram)
{
    char bound[G_ASCII_DTOSTR_BUF_SIZE];
    const char *const bucket_labels[] = {"le", bound, out->label, label_value, NULL};
    const char *const *labels = bucket_labels + 2;
    uint64_t count = 0;
    for (int i = 0; i <= PWR_HISTOGRAM_BOUNDS; i++) {
        if (i < PWR_HISTOGRAM_BOUNDS)
            g_snprintf(bound, sizeof bound, "%g", (double)pwr_histogram_bounds[i] / G_USEC_PER_SEC);
        else
            g_strlcpy(bound, "+Inf", sizeof bound);
        count += histogram->counts[i];
        write_line(out, "_bucket", bucket_labels, (double)count);
    }
    write_line(out, "_sum", labels, (double)histogram->sum / G_USEC_PER_SEC);
    write_line(out, "_count", labels, (double)count);
}

void pwr_expose_histograms(struct pwr_exposition *out, const char *name, const char *label,
                           const char *help, const char *const *label_values,
                           const struct pwr_histogram *histograms, size_t count)
{
    begin(out, name, label, help, "histogram");
    for (size_t i = 0; i < count; i++)
        write_histogram(out, label ? label_values[i] : NULL, &histograms[i]);
}
