// What the parts of the stand-in HSA runtime share.
#pragma once

#include <hsa/hsa.h>
#include <hsa/hsa_ext_amd.h>

#include <cstdint>
#include <cstring>
#include <functional>
#include <string>

// Agent 1 is the CPU, and the GPUs follow it.
constexpr hsa_agent_t cpu_agent{1};
constexpr uint64_t gpu_count = 2;
constexpr uint64_t device_memory_size = uint64_t{64} << 30;
constexpr size_t page_size = 4096;

inline bool is_gpu(hsa_agent_t agent) { return agent.handle > cpu_agent.handle; }

// Answers a query for one attribute. The caller's buffer has exactly the attribute's type.
template <class Value> hsa_status_t answer(void* result, const Value& value) {
  std::memcpy(result, &value, sizeof value);
  return HSA_STATUS_SUCCESS;
}

// HIP calls in from its own exit handlers, and our threads outlive main, so shared state is never destroyed.
template <class State> State& immortal() {
  static State& state = *new State;
  return state;
}

// signals.cpp
uint64_t nanoseconds();
bool satisfies(int64_t value, hsa_signal_condition_t condition, int64_t operand);
bool wait_until(const std::function<bool()>& ready, uint64_t timeout = UINT64_MAX);
void wait_for_completion(hsa_signal_t signal);
void complete(hsa_signal_t signal, uint64_t started);

// memory.cpp
void* allocate(hsa_agent_t owner, size_t size);
size_t allocated_size(hsa_agent_t owner);

// copy_engines.cpp
struct Rows {
  char* start;
  size_t row_pitch, slice_pitch;

  char* row(size_t y, size_t z) const { return start + z * slice_pitch + y * row_pitch; }
};
void copy_rows(Rows target, Rows source, size_t width, size_t height, size_t depth);
hsa_status_t start_copy(std::function<void()> copy, uint32_t count, const hsa_signal_t* signals, hsa_signal_t done);

// managed_memory.cpp
void forget_advice(void* address, size_t size);

// code_objects.cpp
std::string kernel_name(uint64_t kernel_object);
uint32_t kernel_argument_size(uint64_t kernel_object);

// blit_kernels.cpp. Returns false if the kernel is not one of HIP's own.
bool run_blit_kernel(const std::string& name, const void* arguments);

// dispatch_log.cpp
void log_dispatch(hsa_agent_t agent, const std::string& name, const hsa_kernel_dispatch_packet_t& packet);
