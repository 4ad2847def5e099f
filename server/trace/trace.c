#include "server/trace/trace.h"

#include <errno.h>
#include <pthread.h>
#include <semaphore.h>
#include <stdatomic.h>
#include <stdio.h>
#include <unistd.h>

#include "server/log/log.h"

struct entry {
    struct pwr_span span;
    pid_t thread;
};

struct pwr_trace {
    char *path;
    pthread_mutex_t mutex;
    struct entry *ring;
    size_t capacity;
    uint64_t added;

    GThread *writer;
    sem_t requests;
    atomic_bool finishing;
};

static void clear_entry(void *element)
{
    struct entry *entry = element;
    g_clear_pointer(&entry->span.session, g_ref_string_release);
}

static struct entry copy_entry(struct entry entry)
{
    if (entry.span.session)
        g_ref_string_acquire(entry.span.session);
    return entry;
}

void pwr_trace_add(struct pwr_trace *trace, struct pwr_span span)
{
    static _Thread_local pid_t thread;
    if (!thread)
        thread = gettid();
    pthread_mutex_lock(&trace->mutex);
    struct entry *entry = &trace->ring[trace->added++ % trace->capacity];
    clear_entry(entry);
    *entry = copy_entry((struct entry){span, thread});
    pthread_mutex_unlock(&trace->mutex);
}

/* Oldest first. Work goes on while the copy is written. */
static GArray *copy_ring(struct pwr_trace *trace)
{
    GArray *entries = g_array_sized_new(false, false, sizeof(struct entry), trace->capacity);
    g_array_set_clear_func(entries, clear_entry);
    pthread_mutex_lock(&trace->mutex);
    for (uint64_t i = trace->added - MIN(trace->added, trace->capacity); i < trace->added; i++) {
        struct entry entry = copy_entry(trace->ring[i % trace->capacity]);
        g_array_append_val(entries, entry);
    }
    pthread_mutex_unlock(&trace->mutex);
    return entries;
}

/* No text here needs escapes, and a tree of JSON values would take ten times the ring's memory. */
static void print_entries(FILE *file, const GArray *entries)
{
    pid_t process = getpid();
    g_autoptr(GHashTable) named = g_hash_table_new(g_int_hash, g_int_equal);
    fprintf(file,
            "{\"traceEvents\":[\n"
            "{\"ph\":\"M\",\"pid\":%d,\"name\":\"process_name\",\"args\":{\"name\":\"paintwire\"}}",
            process);
    for (guint i = 0; i < entries->len; i++) {
        struct entry *entry = &g_array_index(entries, struct entry, i);
        const struct pwr_span *span = &entry->span;
        if (g_hash_table_add(named, &entry->thread))
            fprintf(file,
                    ",\n{\"ph\":\"M\",\"pid\":%d,\"tid\":%d,\"name\":\"thread_name\","
                    "\"args\":{\"name\":\"%s\"}}",
                    process, entry->thread, entry->thread == process ? "service" : "worker");
        fprintf(file,
                ",\n{\"ph\":\"X\",\"pid\":%d,\"tid\":%d,\"name\":\"%s\",\"cat\":\"%s\","
                "\"ts\":%" G_GINT64_FORMAT ",\"dur\":%" G_GINT64_FORMAT ","
                "\"args\":{\"session\":\"%s\",\"queued_us\":%" G_GINT64_FORMAT "}}",
                process, entry->thread, span->name, span->category, span->start, span->duration,
                span->session ? span->session : "", span->queued);
    }
    fputs("\n]}\n", file);
}

static bool fail_to_write(const char *path, struct pwr_error *error)
{
    return pwr_fail(error, PWR_ERROR_SYSTEM, "cannot write the trace %s: %s", path,
                    g_strerror(errno));
}

static bool write_file(struct pwr_trace *trace, struct pwr_error *error)
{
    g_autoptr(GArray) entries = copy_ring(trace);
    FILE *file = fopen(trace->path, "we");
    if (!file)
        return fail_to_write(trace->path, error);
    print_entries(file, entries);
    bool failed = ferror(file);
    if (fclose(file) != 0 || failed)
        return fail_to_write(trace->path, error);
    pwr_log(PWR_EVENT(PWR_LOG_INFO, "trace_written",
                      {{"path", .text = trace->path}, {"spans", .number = entries->len}}),
            "Wrote %u spans to %s", entries->len, trace->path);
    return true;
}

static void *serve_requests(void *user)
{
    struct pwr_trace *trace = user;
    while (!trace->finishing) {
        struct pwr_error error = {0};
        if (sem_wait(&trace->requests) == 0 && !trace->finishing && !write_file(trace, &error))
            pwr_log(PWR_EVENT(PWR_LOG_ERROR, "trace_failed"), "%s", error.message);
    }
    return NULL;
}

struct pwr_trace *pwr_trace_create(const char *path, size_t max_spans, struct pwr_error *error)
{
    FILE *file = fopen(path, "ae");
    if (!file) {
        fail_to_write(path, error);
        return NULL;
    }
    fclose(file);
    struct pwr_trace *trace = g_new0(struct pwr_trace, 1);
    trace->path = g_strdup(path);
    trace->ring = g_new0(struct entry, max_spans);
    trace->capacity = max_spans;
    pthread_mutex_init(&trace->mutex, NULL);
    sem_init(&trace->requests, false, 0);
    trace->writer = g_thread_new("pwr-trace", serve_requests, trace);
    return trace;
}

void pwr_trace_request_write(struct pwr_trace *trace)
{
    sem_post(&trace->requests);
}

bool pwr_trace_finish(struct pwr_trace *trace, struct pwr_error *error)
{
    if (!trace)
        return true;
    trace->finishing = true;
    sem_post(&trace->requests);
    g_thread_join(trace->writer);
    bool written = write_file(trace, error);

    for (size_t i = 0; i < MIN(trace->added, trace->capacity); i++)
        clear_entry(&trace->ring[i]);
    sem_destroy(&trace->requests);
    pthread_mutex_destroy(&trace->mutex);
    g_free(trace->ring);
    g_free(trace->path);
    g_free(trace);
    return written;
}
