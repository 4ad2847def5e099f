#include "server/storage/scene_list.h"

void pwr_scene_list_init(struct pwr_scene_list *list, const struct pwr_scene_query *query)
{
    *list = (struct pwr_scene_list){
        .entries = g_array_new(false, false, sizeof(struct pwr_scene_entry)),
        .grant = *query->grant,
        .filter = g_strdup(query->filter),
        .after = g_strdup(query->after),
        .limit = query->limit ? query->limit : SIZE_MAX,
        .names = g_ptr_array_new_with_free_func(g_free),
    };
}

void pwr_scene_list_finish(struct pwr_scene_list *list)
{
    g_array_unref(list->entries);
    g_ptr_array_unref(list->names);
    g_free(list->filter);
    g_free(list->after);
}

void pwr_scene_list_add(struct pwr_scene_list *list, const char *name)
{
    g_ptr_array_add(list->names, g_strdup(name));
}

/* Returns the length of the number that starts at `*text`, which it moves past leading zeros. */
static size_t measure_number(const char **text)
{
    while (**text == '0')
        ++*text;
    return strspn(*text, G_CSET_DIGITS);
}

static int compare_naturally(const char *a, const char *b)
{
    int order = 0;
    while (order == 0 && (*a || *b)) {
        if (g_ascii_isdigit(*a) && g_ascii_isdigit(*b)) {
            size_t length = measure_number(&a);
            size_t other = measure_number(&b);
            order = length == other ? memcmp(a, b, length) : length < other ? -1 : 1;
            a += length;
            b += other;
        } else {
            order = (guchar)g_ascii_tolower(*a++) - (guchar)g_ascii_tolower(*b++);
        }
    }
    return order;
}

/* No two names are equal in this order, so a page can start after any of them. */
static int compare_names(const void *a, const void *b)
{
    int order = compare_naturally(a, b);
    return order ? order : strcmp(a, b);
}

/* Keeps the least names in `page`, so that a short page costs no sort of them all. */
static void offer(struct pwr_scene_list *list, GTree *page, char *name)
{
    if ((size_t)g_tree_nnodes(page) < list->limit) {
        g_tree_insert(page, name, NULL);
        return;
    }
    const char *last = g_tree_node_key(g_tree_node_last(page));
    if (compare_names(name, last) < 0) {
        g_tree_remove(page, last);
        g_tree_insert(page, name, NULL);
    }
    list->next = g_tree_node_key(g_tree_node_last(page));
}

static bool matches(const struct pwr_scene_list *list, const char *name)
{
    return pwr_grant_allows(&list->grant, PWR_ROLE_VIEW, name) &&
           (!list->filter || strcasestr(name, list->filter));
}

static struct pwr_scene_entry read_entry(const struct pwr_folder *folder, const char *name)
{
    struct pwr_scene_entry entry = {.name = name};
    struct pwr_recording_trailer trailer;
    if (folder && pwr_folder_read_trailer(folder, name, &entry.version, &trailer))
        entry.trailer = trailer;
    else
        entry.damaged = entry.version.inode != 0;
    return entry;
}

bool pwr_scene_list_fill(struct pwr_scene_list *list, const struct pwr_folder *folder,
                         struct pwr_error *error)
{
    if (folder && !pwr_folder_list(folder, list->names, error))
        return false;
    g_autoptr(GHashTable) matched = g_hash_table_new(g_str_hash, g_str_equal);
    g_autoptr(GTree) page = g_tree_new(compare_names);
    for (guint i = 0; i < list->names->len; i++) {
        char *name = list->names->pdata[i];
        if (matches(list, name) && g_hash_table_add(matched, name) &&
            (!list->after || compare_names(name, list->after) > 0))
            offer(list, page, name);
    }
    list->total = g_hash_table_size(matched);
    for (GTreeNode *node = g_tree_node_first(page); node; node = g_tree_node_next(node)) {
        struct pwr_scene_entry entry = read_entry(folder, g_tree_node_key(node));
        g_array_append_val(list->entries, entry);
    }
    return true;
}
