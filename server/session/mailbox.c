#include "server/session/mailbox.h"

#include <sys/random.h>

#include "server/tasks/graph.h"

static void finish_mailbox(void *object)
{
    struct pwr_mailbox *mailbox = object;
    pwr_mailbox_forget_sync_points(mailbox);
    pwr_release(mailbox->newest);
    g_ptr_array_unref(mailbox->imports);
    g_hook_list_clear(&mailbox->waiters);
    g_free(mailbox->name);
    g_free(mailbox->owner);
    g_free(mailbox->family);
}

struct pwr_mailbox *pwr_mailbox_create(const char *session_name)
{
    uint64_t secret[2];
    if (getentropy(secret, sizeof secret) != 0)
        g_error("the system has no source of random bytes");

    struct pwr_mailbox *mailbox = pwr_object_create(sizeof *mailbox, finish_mailbox);
    mailbox->name = g_strdup_printf("%016" G_GINT64_MODIFIER "x%016" G_GINT64_MODIFIER "x",
                                    secret[0], secret[1]);
    mailbox->owner = g_strdup(session_name);
    mailbox->family = g_strndup(session_name, strcspn(session_name, "."));
    mailbox->imports = g_ptr_array_new_with_free_func((GDestroyNotify)pwr_release);
    g_hook_list_init(&mailbox->waiters, sizeof(GHook));
    return mailbox;
}

void pwr_mailbox_post(struct pwr_mailbox *mailbox, struct pwr_frame frame)
{
    PWR_ASSERT_SERVICE_THREAD();
    if (!frame.mailbox_only) {
        pwr_retain(frame.scene);
        pwr_release(mailbox->newest);
        mailbox->newest = frame.scene;
    }
    if (frame.sync_point) {
        pwr_release(mailbox->frames[PWR_MAILBOX_FRAMES - 1].scene);
        memmove(mailbox->frames + 1, mailbox->frames, (PWR_MAILBOX_FRAMES - 1) * sizeof frame);
        mailbox->frames[0] = frame;
        pwr_retain(frame.scene);
    }
    g_hook_list_invoke(&mailbox->waiters, false);
}

void pwr_mailbox_forget_sync_points(struct pwr_mailbox *mailbox)
{
    for (int i = 0; i < PWR_MAILBOX_FRAMES; i++) {
        pwr_release(mailbox->frames[i].scene);
        mailbox->frames[i] = (struct pwr_frame){0};
    }
}

bool pwr_mailbox_drop_oldest_frame(struct pwr_mailbox *mailbox)
{
    for (int i = PWR_MAILBOX_FRAMES - 1; i > 0; i--) {
        if (mailbox->frames[i].scene) {
            pwr_release(mailbox->frames[i].scene);
            mailbox->frames[i] = (struct pwr_frame){0};
            return true;
        }
    }
    return false;
}

static bool reaches(struct pwr_mailbox *start, const struct pwr_mailbox *goal)
{
    g_autoptr(GHashTable) seen = g_hash_table_new(NULL, NULL);
    g_autoptr(GPtrArray) found = g_ptr_array_new();
    g_ptr_array_add(found, start);
    for (guint i = 0; i < found->len; i++) {
        struct pwr_mailbox *mailbox = found->pdata[i];
        if (mailbox == goal)
            return true;
        if (g_hash_table_add(seen, mailbox))
            g_ptr_array_extend(found, mailbox->imports, NULL, NULL);
    }
    return false;
}

bool pwr_mailbox_link(struct pwr_mailbox *importer, struct pwr_mailbox *exporter,
                      struct pwr_error *error)
{
    if (g_ptr_array_find(importer->imports, exporter, NULL))
        return true;
    if (reaches(exporter, importer))
        return pwr_fail(error, PWR_ERROR_PROTOCOL,
                        "the import would make a cycle: that mailbox draws from this session");
    g_ptr_array_add(importer->imports, pwr_retain(exporter));
    return true;
}

void pwr_mailbox_unlink_all(struct pwr_mailbox *importer)
{
    g_ptr_array_set_size(importer->imports, 0);
}

const struct pwr_scene *pwr_mailbox_frame(const struct pwr_mailbox *mailbox, uint64_t sync_point,
                                          struct pwr_error *error)
{
    if (sync_point == 0)
        return mailbox->newest;
    for (int i = 0; i < PWR_MAILBOX_FRAMES; i++)
        if (mailbox->frames[i].sync_point == sync_point)
            return mailbox->frames[i].scene;
    if (sync_point < mailbox->frames[0].sync_point)
        pwr_fail(error, PWR_ERROR_NOT_FOUND,
                 "the mailbox has passed sync point %" G_GUINT64_FORMAT
                 ", and keeps at most its last %d",
                 sync_point, PWR_MAILBOX_FRAMES);
    return NULL;
}
