#include <glib/gstdio.h>

#include "codec/protocol/payload.h"
#include "codec/protocol/recording.h"
#include "server/session/settings.h"
#include "tests/support/test.h"

/* A CommandList of one record whose ops are `size` bytes: noise, and then zeros. */
static GByteArray *make_list(size_t size)
{
    g_autoptr(GRand) random = g_rand_new_with_seed(1);
    g_autofree uint8_t *ops = g_malloc0(size);
    for (size_t i = 0; i < size / 2; i++)
        ops[i] = g_rand_int(random);
    Pwr__Record record = PWR__RECORD__INIT;
    record.ops = (ProtobufCBinaryData){size, ops};
    Pwr__Command command = PWR__COMMAND__INIT;
    command.action_case = PWR__COMMAND__ACTION_RECORD;
    command.record = &record;
    GByteArray *list = g_byte_array_new();
    pwr_list_append(list, &command.base);
    return list;
}

/* Returns what the list is after the trip, or NULL; adds up the envelopes' bytes. */
static GBytes *carry(const GByteArray *list, size_t limit, size_t *bytes, struct pwr_error *error)
{
    struct pwr_budget *budget = pwr_budget_create("test", SIZE_MAX, NULL);
    struct pwr_payload_reader reader = {&pwr__command_list__descriptor, limit, budget, NULL};
    struct pwr_unpacked *result = NULL;
    for (size_t offset = 0; offset < list->len && !error->code;) {
        assert_null(result);
        g_autoptr(GBytes) packed =
            pwr_payload_pack(PWR_PAYLOAD_COMMANDS, list, &offset, PWR_COMPRESS_ALWAYS);
        size_t size = g_bytes_get_size(packed);
        assert_in_range(size, 1, pwr_default_limits.message_bytes);
        *bytes += size;
        struct pwr_unpacked *envelope = pwr_message_unpack(
            &pwr__client_envelope__descriptor, g_bytes_get_data(packed, NULL), size, NULL, error);
        pwr_payload_reader_add(&reader, ((Pwr__ClientEnvelope *)envelope->message)->commands,
                               &result, error);
        pwr_release(envelope);
    }
    GBytes *carried = result ? pwr_message_pack(result->message) : NULL;
    pwr_release(result);
    pwr_payload_reader_finish(&reader);
    assert_int_equal(budget->used, 0);
    pwr_release(budget);
    return carried;
}

/* The envelope's size for a part of random bytes that have `bits` bits each. */
static size_t packed_size(int bits, enum pwr_compression compression)
{
    g_autoptr(GRand) random = g_rand_new_with_seed(1);
    g_autoptr(GByteArray) list = g_byte_array_set_size(g_byte_array_new(), PWR_PAYLOAD_PART_BYTES);
    for (guint i = 0; i < list->len; i++)
        list->data[i] = g_rand_int(random) >> (32 - bits);
    g_autoptr(GBytes) packed =
        pwr_payload_pack(PWR_PAYLOAD_COMMANDS, list, &(size_t){0}, compression);
    return g_bytes_get_size(packed);
}

static void a_part_for_a_disk_is_compressed_only_if_it_shrinks_well(void **state)
{
    (void)state;
    assert_true(packed_size(7, PWR_COMPRESS_ALWAYS) < PWR_PAYLOAD_PART_BYTES);
    assert_int_equal(packed_size(7, PWR_COMPRESS_IF_IT_PAYS), packed_size(7, PWR_COMPRESS_NEVER));
    assert_int_equal(packed_size(4, PWR_COMPRESS_IF_IT_PAYS), packed_size(4, PWR_COMPRESS_ALWAYS));
}

static void a_list_of_any_size_survives_parts_and_compression(void **state)
{
    (void)state;
    static const size_t sizes[] = {1, 127, 128, 5000, PWR_PAYLOAD_PART_BYTES, 9 << 20};
    for (size_t i = 0; i < G_N_ELEMENTS(sizes); i++) {
        g_autoptr(GByteArray) list = make_list(sizes[i]);
        size_t bytes = 0;
        g_autoptr(GBytes) carried = carry(list, list->len, &bytes, &(struct pwr_error){0});
        assert_int_equal(g_bytes_get_size(carried), list->len);
        assert_memory_equal(g_bytes_get_data(carried, NULL), list->data, list->len);
        assert_in_range(bytes, sizes[i] / 2, sizes[i] * 51 / 100 + 100);
    }
}

static void a_list_one_byte_over_the_limit_is_refused(void **state)
{
    (void)state;
    static const size_t sizes[] = {100, 5000, 3 << 20};
    for (size_t i = 0; i < G_N_ELEMENTS(sizes); i++) {
        g_autoptr(GByteArray) list = make_list(sizes[i]);
        struct pwr_error error = {0};
        assert_null(carry(list, list->len - 1, &(size_t){0}, &error));
        assert_error(&error, PWR_ERROR_LIMIT, "payload is over the limit");
    }
}

static void megabytes_of_empty_submessages_are_refused(void **state)
{
    (void)state;
    const size_t size = 4 << 20;
    g_autofree uint8_t *bytes = g_malloc0(size);
    for (size_t i = 0; i < size; i += 2)
        bytes[i] = 0x0A;
    struct pwr_error error = {0};
    assert_null(pwr_message_unpack(&pwr__commit__descriptor, bytes, size, NULL, &error));
    assert_error(&error, PWR_ERROR_LIMIT, "too many fields");
}

static void assert_no_recursion(const ProtobufCMessageDescriptor *message, int depth)
{
    assert_in_range(depth, 0, 8);
    for (unsigned i = 0; i < message->n_fields; i++)
        if (message->fields[i].type == PROTOBUF_C_TYPE_MESSAGE)
            assert_no_recursion(message->fields[i].descriptor, depth + 1);
}

static void no_message_can_contain_itself(void **state)
{
    (void)state;
    assert_no_recursion(&pwr__client_envelope__descriptor, 0);
    assert_no_recursion(&pwr__server_envelope__descriptor, 0);
    assert_no_recursion(&pwr__command_list__descriptor, 0);
    assert_no_recursion(&pwr__reply_list__descriptor, 0);
}

/* From docs/reference/protocol.md: an envelope at 258 microseconds, an unknown chunk, the end. */
static const char recording_file[] = "\x89PWR\r\n\x1a\n\1\0\0\0\1\0\0\0"
                                     "\1\0\0\0\2\0\0\0\2\1\0\0\0\0\0\0ab"
                                     "\x63\0\0\0\1\0\0\0\0\0\0\0\0\0\0\0z"
                                     "\0\0\0\0\0\0\0\0\0\0\0\0\0\0\0\0";

static struct pwr_recording *open_recording(const char *data, size_t size, struct pwr_error *error)
{
    g_autoptr(GBytes) file = g_bytes_new(data, size);
    return pwr_recording_open(file, error);
}

static void a_recording_gives_its_envelopes_and_times_and_skips_unknown_chunks(void **state)
{
    (void)state;
    struct pwr_recording *recording =
        open_recording(recording_file, sizeof recording_file - 1, &(struct pwr_error){0});
    assert_int_equal(pwr_recording_length(recording), 1);
    uint64_t time;
    g_autoptr(GBytes) envelope = pwr_recording_envelope(recording, 0, &time);
    assert_int_equal(time, 258);
    assert_int_equal(g_bytes_get_size(envelope), 2);
    assert_memory_equal(g_bytes_get_data(envelope, NULL), "ab", 2);
    pwr_recording_close(recording);
}

static void a_recording_cut_anywhere_is_refused(void **state)
{
    (void)state;
    for (size_t size = PWR_RECORDING_MAGIC_SIZE; size < sizeof recording_file - 1; size++) {
        struct pwr_error error = {0};
        assert_null(open_recording(recording_file, size, &error));
        assert_error(&error, PWR_ERROR_MALFORMED, "truncated");
    }
}

static void a_recording_from_a_later_release_is_refused_by_its_version(void **state)
{
    (void)state;
    for (size_t field = 8; field <= 12; field += 4) {
        g_autofree char *file = g_memdup2(recording_file, sizeof recording_file);
        file[field] = 9;
        struct pwr_error error = {0};
        assert_null(open_recording(file, sizeof recording_file - 1, &error));
        assert_error(&error, PWR_ERROR_UNSUPPORTED, "version 9");
    }
}

static void each_limit_is_the_least_of_a_control_group_and_its_ancestors(void **state)
{
    (void)state;
    static const char *const files[][2] = {
        {"pod/box/memory.max", "max\n"},
        {"pod/box/cpu.max", "max 100000\n"},
        {"pod/memory.max", "1048576\n"},
        {"pod/cpu.max", "250000 100000\n"},
        {"cpu,cpuacct/free/cpu.cfs_quota_us", "-1\n"},
        {"cpu,cpuacct/free/cpu.cfs_period_us", "100000\n"},
        {"cpu,cpuacct/cpu.cfs_quota_us", "100000\n"},
        {"cpu,cpuacct/cpu.cfs_period_us", "50000\n"},
        {"memory/memory.limit_in_bytes", "4096\n"},
    };
    g_autofree char *root = g_dir_make_tmp(NULL, NULL);
    g_autoptr(GPtrArray) made = g_ptr_array_new_with_free_func(g_free);
    for (size_t i = 0; i < G_N_ELEMENTS(files); i++) {
        char *path = g_build_filename(root, files[i][0], NULL);
        char *folder = g_path_get_dirname(path);
        g_mkdir_with_parents(folder, 0700);
        assert_true(g_file_set_contents(path, files[i][1], -1, NULL));
        g_ptr_array_add(made, path);
        g_ptr_array_add(made, folder);
    }
    assert_int_equal(pwr_cgroup_memory_limit("0::/pod/box\n", root), 1048576);
    assert_int_equal(pwr_cgroup_memory_limit("5:cpu:/pod\n4:memory:/unmounted\n", root), 4096);
    assert_int_equal(pwr_cgroup_memory_limit("0::/other\n", root), UINT64_MAX);
    assert_int_equal(pwr_cgroup_processor_limit("0::/pod/box\n", root), 3);
    assert_int_equal(pwr_cgroup_processor_limit("3:cpu,cpuacct:/free\n0::/\n", root), 2);
    assert_int_equal(pwr_cgroup_processor_limit("3:cpuset:/pod\n0::/other\n", root), UINT64_MAX);
    for (guint i = 0; i < made->len; i++)
        g_remove(made->pdata[i]);
    g_remove(root);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_part_for_a_disk_is_compressed_only_if_it_shrinks_well),
        cmocka_unit_test(a_list_of_any_size_survives_parts_and_compression),
        cmocka_unit_test(a_list_one_byte_over_the_limit_is_refused),
        cmocka_unit_test(megabytes_of_empty_submessages_are_refused),
        cmocka_unit_test(no_message_can_contain_itself),
        cmocka_unit_test(a_recording_gives_its_envelopes_and_times_and_skips_unknown_chunks),
        cmocka_unit_test(a_recording_cut_anywhere_is_refused),
        cmocka_unit_test(a_recording_from_a_later_release_is_refused_by_its_version),
        cmocka_unit_test(each_limit_is_the_least_of_a_control_group_and_its_ancestors),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
