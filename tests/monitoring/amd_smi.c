/* A stand-in for AMD SMI with two GPUs, compiled against the real header. MAJOR is the version that it claims.

   GPU 0 is like an MI300X: it has no fan and no sensor at its edge. GPU 1 is like a Radeon whose table of metrics the
   library cannot read. A CPU shares the first socket. */
#include <amd_smi/amdsmi.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#define GIB (1ull << 30)
#define NOT_AVAILABLE 0xFFFF

static char processors[3], sockets[2]; /* Their addresses are the handles. The last processor is the CPU. */
static int starts, process_counts;

static int is_first(amdsmi_processor_handle gpu) { return gpu == &processors[0]; }

amdsmi_status_t amdsmi_init(uint64_t flags) {
    starts++;
    return flags == AMDSMI_INIT_AMD_GPUS ? AMDSMI_STATUS_SUCCESS : AMDSMI_STATUS_INVAL;
}

amdsmi_status_t amdsmi_get_lib_version(amdsmi_version_t *version) {
    *version = (amdsmi_version_t){MAJOR, 0, 0, "stand-in"};
    return AMDSMI_STATUS_SUCCESS;
}

amdsmi_status_t amdsmi_get_socket_handles(uint32_t *count, amdsmi_socket_handle *found) {
    if (!starts) return AMDSMI_STATUS_NOT_INIT;
    for (uint32_t i = 0; found && i < *count && i < 2; i++) found[i] = &sockets[i];
    *count = 2;
    return AMDSMI_STATUS_SUCCESS;
}

amdsmi_status_t amdsmi_get_processor_handles(amdsmi_socket_handle socket, uint32_t *count,
                                             amdsmi_processor_handle *found) {
    int first = socket == &sockets[0];
    if (found && *count > 0) found[0] = &processors[first ? 2 : 1];
    if (found && *count > 1 && first) found[1] = &processors[0];
    *count = first ? 2 : 1;
    return AMDSMI_STATUS_SUCCESS;
}

amdsmi_status_t amdsmi_get_processor_type(amdsmi_processor_handle processor, amdsmi_processor_type_t *type) {
    *type = processor == &processors[2] ? AMDSMI_PROCESSOR_TYPE_AMD_CPU : AMDSMI_PROCESSOR_TYPE_AMD_GPU;
    return AMDSMI_STATUS_SUCCESS;
}

amdsmi_status_t amdsmi_get_gpu_asic_info(amdsmi_processor_handle gpu, amdsmi_asic_info_t *info) {
    if (MAJOR < 25) abort(); /* Its struct had another layout. */
    memset(info, 0, MAJOR == 26 ? 904 : sizeof *info);
    strcpy(info->market_name, is_first(gpu) ? "AMD Instinct MI300X" : "Radeon RX 7900 XTX");
    info->target_graphics_version = is_first(gpu) ? 0x942 : 0x1100;
    return AMDSMI_STATUS_SUCCESS;
}

amdsmi_status_t amdsmi_get_gpu_device_uuid(amdsmi_processor_handle gpu, unsigned *length, char *uuid) {
    if (*length < AMDSMI_GPU_UUID_SIZE) return AMDSMI_STATUS_INVAL;
    sprintf(uuid, "%dfff74a1-0000-1000-8000-00000000000f", !is_first(gpu));
    return AMDSMI_STATUS_SUCCESS;
}

amdsmi_status_t amdsmi_get_gpu_bdf_id(amdsmi_processor_handle gpu, uint64_t *number) {
    *number = is_first(gpu) ? 0xC1 << 8 : 2ull << 32 | 1 << 28 | 0x03 << 8 | 0x1F << 3 | 1;
    return AMDSMI_STATUS_SUCCESS;
}

amdsmi_status_t amdsmi_get_gpu_id(amdsmi_processor_handle gpu, uint16_t *id) {
    *id = is_first(gpu) ? 0x74A1 : 0x744C;
    return AMDSMI_STATUS_SUCCESS;
}

amdsmi_status_t amdsmi_get_gpu_memory_total(amdsmi_processor_handle gpu, amdsmi_memory_type_t type, uint64_t *bytes) {
    *bytes = type != AMDSMI_MEM_TYPE_VRAM ? 1 : is_first(gpu) ? 192 * GIB : 24 * GIB;
    return AMDSMI_STATUS_SUCCESS;
}

amdsmi_status_t amdsmi_get_gpu_memory_usage(amdsmi_processor_handle gpu, amdsmi_memory_type_t type, uint64_t *bytes) {
    *bytes = type != AMDSMI_MEM_TYPE_VRAM ? 1 : is_first(gpu) ? 7 * GIB : 0;
    return AMDSMI_STATUS_SUCCESS;
}

amdsmi_status_t amdsmi_get_gpu_activity(amdsmi_processor_handle gpu, amdsmi_engine_usage_t *usage) {
    if (!is_first(gpu)) return AMDSMI_STATUS_UNEXPECTED_DATA;
    *usage = (amdsmi_engine_usage_t){87, 35, NOT_AVAILABLE};
    return AMDSMI_STATUS_SUCCESS;
}

#if MAJOR > 25
amdsmi_status_t amdsmi_get_gpu_busy_percent(amdsmi_processor_handle gpu, uint32_t *percent) {
    *percent = 0;
    return AMDSMI_STATUS_SUCCESS;
}
#endif

amdsmi_status_t amdsmi_get_temp_metric(amdsmi_processor_handle gpu, amdsmi_temperature_type_t sensor,
                                       amdsmi_temperature_metric_t metric, int64_t *degrees) {
    if (metric != AMDSMI_TEMP_CURRENT || (sensor == AMDSMI_TEMPERATURE_TYPE_EDGE && is_first(gpu)))
        return AMDSMI_STATUS_NOT_SUPPORTED;
    *degrees = sensor == AMDSMI_TEMPERATURE_TYPE_EDGE ? 41 : 68;
    return AMDSMI_STATUS_SUCCESS;
}

amdsmi_status_t amdsmi_get_power_info(amdsmi_processor_handle gpu, amdsmi_power_info_t *info) {
    if (MAJOR < 26) abort(); /* Its struct had another layout. */
    info->current_socket_power = is_first(gpu) ? 540 : NOT_AVAILABLE;
    info->average_socket_power = is_first(gpu) ? NOT_AVAILABLE : 17;
    return AMDSMI_STATUS_SUCCESS;
}

amdsmi_status_t amdsmi_get_power_cap_info(amdsmi_processor_handle gpu, uint32_t sensor, amdsmi_power_cap_info_t *info) {
    info->power_cap = is_first(gpu) ? 750000000 : 327000000;
    return AMDSMI_STATUS_SUCCESS;
}

/* The second process starts just after the first call has counted one. */
amdsmi_status_t amdsmi_get_gpu_process_list(amdsmi_processor_handle gpu, uint32_t *count, amdsmi_proc_info_t *list) {
    if (MAJOR < 25) abort(); /* Its struct had another layout. */
    uint32_t room = *count;
    *count = !is_first(gpu) ? 0 : process_counts++ ? 2 : 1;
    if (!room) return AMDSMI_STATUS_SUCCESS;
    if (room < *count) return AMDSMI_STATUS_OUT_OF_RESOURCES;
    for (uint32_t i = 0; i < *count; i++) {
        list[i] = (amdsmi_proc_info_t){.pid = i ? getppid() : getpid(), .memory_usage.vram_mem = (i ? 2 : 5) * GIB};
        strcpy(list[i].name, i ? "server" : "train");
    }
    return AMDSMI_STATUS_SUCCESS;
}

amdsmi_status_t amdsmi_get_gpu_fan_speed(amdsmi_processor_handle gpu, uint32_t sensor, int64_t *speed) {
    *speed = 102;
    return is_first(gpu) ? AMDSMI_STATUS_NOT_SUPPORTED : AMDSMI_STATUS_SUCCESS;
}

amdsmi_status_t amdsmi_get_gpu_fan_speed_max(amdsmi_processor_handle gpu, uint32_t sensor, uint64_t *speed) {
    *speed = 255;
    return is_first(gpu) ? AMDSMI_STATUS_NOT_SUPPORTED : AMDSMI_STATUS_SUCCESS;
}

amdsmi_status_t amdsmi_get_clock_info(amdsmi_processor_handle gpu, amdsmi_clk_type_t clock, amdsmi_clk_info_t *info) {
    if (!is_first(gpu)) return AMDSMI_STATUS_NO_PERM;
    *info = clock == AMDSMI_CLK_TYPE_MEM ? (amdsmi_clk_info_t){900, 900, 1300} : (amdsmi_clk_info_t){1950, 500, 2100};
    return AMDSMI_STATUS_SUCCESS;
}

amdsmi_status_t amdsmi_get_gpu_driver_info(amdsmi_processor_handle gpu, amdsmi_driver_info_t *info) {
    strcpy(info->driver_version, "6.16.6");
    return AMDSMI_STATUS_SUCCESS;
}

amdsmi_status_t amdsmi_topo_get_link_type(amdsmi_processor_handle from, amdsmi_processor_handle to, uint64_t *hops,
                                          amdsmi_link_type_t *type) {
    *hops = 2;
    *type = AMDSMI_LINK_TYPE_PCIE;
    return AMDSMI_STATUS_SUCCESS;
}

amdsmi_status_t amdsmi_is_P2P_accessible(amdsmi_processor_handle from, amdsmi_processor_handle to, bool *accessible) {
    *accessible = true;
    return AMDSMI_STATUS_SUCCESS;
}

amdsmi_status_t amdsmi_topo_get_numa_node_number(amdsmi_processor_handle gpu, uint32_t *node) {
    *node = !is_first(gpu);
    return AMDSMI_STATUS_SUCCESS;
}

amdsmi_status_t amdsmi_get_cpu_affinity_with_scope(amdsmi_processor_handle gpu, uint32_t words, uint64_t *set,
                                                   amdsmi_affinity_scope_t scope) {
    for (uint32_t i = 0; i < words; i++) set[i] = scope == AMDSMI_AFFINITY_SCOPE_NODE ? 0xF0 + i : 0xFF;
    return AMDSMI_STATUS_SUCCESS;
}

amdsmi_status_t amdsmi_get_gpu_total_ecc_count(amdsmi_processor_handle gpu, amdsmi_error_count_t *count) {
    *count = (amdsmi_error_count_t){.correctable_count = 3, .uncorrectable_count = 1};
    return AMDSMI_STATUS_SUCCESS;
}
