// The rest of what HIP imports. None of these reads its arguments, so HSA's declarations are not included.

constexpr int success = 0, generic_error = 0x1000;

#define NOTHING_TO_DO(name) \
  extern "C" int name() { return success; }
#define NOT_SUPPORTED(name) \
  extern "C" int name() { return generic_error; }

// Every agent reaches all of the process's memory, and scheduling and logging change no result.
NOTHING_TO_DO(hsa_amd_agent_set_async_scratch_limit)
NOTHING_TO_DO(hsa_amd_agents_allow_access)
NOTHING_TO_DO(hsa_amd_coherency_set_type)
NOTHING_TO_DO(hsa_amd_enable_logging)
NOTHING_TO_DO(hsa_amd_memory_unlock)
NOTHING_TO_DO(hsa_amd_profiling_async_copy_enable)
NOTHING_TO_DO(hsa_amd_profiling_set_profiler_enabled)
NOTHING_TO_DO(hsa_amd_queue_cu_set_mask)
NOTHING_TO_DO(hsa_amd_queue_set_priority)
NOTHING_TO_DO(hsa_amd_register_system_event_handler)
NOTHING_TO_DO(hsa_executable_agent_global_variable_define)
NOTHING_TO_DO(hsa_executable_freeze)
NOTHING_TO_DO(hsa_memory_deregister)
NOTHING_TO_DO(hsa_memory_register)

// Images, and sharing with other processes, graphics drivers and storage.
NOT_SUPPORTED(hsa_amd_ais_file_read)
NOT_SUPPORTED(hsa_amd_ais_file_write)
NOT_SUPPORTED(hsa_amd_image_create)
NOT_SUPPORTED(hsa_amd_interop_map_buffer)
NOT_SUPPORTED(hsa_amd_interop_unmap_buffer)
NOT_SUPPORTED(hsa_amd_ipc_memory_attach)
NOT_SUPPORTED(hsa_amd_ipc_memory_create)
NOT_SUPPORTED(hsa_amd_ipc_memory_detach)
NOT_SUPPORTED(hsa_amd_portable_export_dmabuf)
NOT_SUPPORTED(hsa_ext_image_create)
NOT_SUPPORTED(hsa_ext_image_create_with_layout)
NOT_SUPPORTED(hsa_ext_image_data_get_info)
NOT_SUPPORTED(hsa_ext_image_destroy)
NOT_SUPPORTED(hsa_ext_image_export)
NOT_SUPPORTED(hsa_ext_image_import)
NOT_SUPPORTED(hsa_ext_sampler_create_v2)
NOT_SUPPORTED(hsa_ext_sampler_destroy)
