// What the CPU runtime offers the libraries' back ends besides HIP's own calls. `services.py` is the Python view of it.
#pragma once

#include "hip_abi/hip.h"

#ifdef __cplusplus
extern "C" {
#endif
#pragma GCC visibility push(default)

// Queues work(payload) in the stream's order, or adds it to the graph being captured, where it runs at each launch.
// Each stream has a thread of its own, so work may block, but it must not wait on a stream or an event.
// A status other than hipSuccess is returned by the next synchronisation.
// release(payload), which may be null, runs exactly once, when work can no longer run: also if queueing fails.
hipError_t hipCpuEnqueue(hipStream_t stream, hipError_t (*work)(void*), void (*release)(void*), void* payload);

// How many bytes from `address` on belong to one device, managed, pinned or registered allocation. 0 for other memory.
size_t hipCpuAccessibleBytes(const void* address);

// The calling thread's device.
int hipCpuCurrentDevice(void);

// The stream's device, or -1 if there is no such stream.
int hipCpuStreamDevice(hipStream_t stream);

// For calls of the runtime that are written in Python.
void hipCpuSetLastError(hipError_t status);

// Once, before any other call.
void hipCpuConfigure(int devices, int warp_size, int cores);

// The Python functions of `reports.py`, which get warnings and the explanations of failures.
void hipCpuReportTo(void* warn, void* explain);

// At exit: waits for queued work, until none has ended for `patience` seconds.
void hipCpuDrain(int patience);

// How many parameters the kernel has, or -1 if there is no such kernel. See `__hip::Parameter`.
int hipCpuKernelParameters(hipFunction_t function, const void** parameters);

#pragma GCC visibility pop
#ifdef __cplusplus
}
#endif
