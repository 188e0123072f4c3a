// User-mode queues. Each has a thread that takes its packets in order, as a GPU's packet processor does.
#include <hsa/amd_hsa_queue.h>

#include <atomic>
#include <cstdio>
#include <cstdlib>
#include <thread>
#include <vector>

#include "runtime.h"

namespace {

// All packets have one size, and have their header and their completion signal in the same places.
union Packet {
  hsa_kernel_dispatch_packet_t dispatch;
  hsa_barrier_and_packet_t barrier;
  hsa_amd_barrier_value_packet_t barrier_value;
};

struct Queue {
  amd_queue_t shared;  // HIP's pointer to the queue is the address of this member.
  hsa_agent_t agent;
  std::vector<Packet> ring;
  std::atomic<bool> destroyed;
};

Queue& queue_of(const hsa_queue_t* queue) { return *reinterpret_cast<Queue*>(const_cast<hsa_queue_t*>(queue)); }

int type_of(Packet& packet) { return __atomic_load_n(&packet.dispatch.header, __ATOMIC_ACQUIRE) & 0xff; }

void run_kernel(hsa_agent_t agent, const hsa_kernel_dispatch_packet_t& packet) {
  std::string name = kernel_name(packet.kernel_object);
  if (!run_blit_kernel(name, packet.kernarg_address)) log_dispatch(agent, name, packet);
}

void wait_for_value(const hsa_amd_barrier_value_packet_t& packet) {
  if (!packet.signal.handle) return;
  auto condition = static_cast<hsa_signal_condition_t>(packet.cond);
  wait_until([&] { return satisfies(hsa_signal_load_relaxed(packet.signal) & packet.mask, condition, packet.value); });
}

void run_packet(hsa_agent_t agent, Packet& packet) {
  switch (type_of(packet)) {
    case HSA_PACKET_TYPE_KERNEL_DISPATCH: return run_kernel(agent, packet.dispatch);
    case HSA_PACKET_TYPE_VENDOR_SPECIFIC: return wait_for_value(packet.barrier_value);
    case HSA_PACKET_TYPE_BARRIER_AND:
      for (hsa_signal_t dependency : packet.barrier.dep_signal) wait_for_completion(dependency);
      return;
    default: std::fprintf(stderr, "stand-in HSA runtime: unknown packet type %d\n", type_of(packet)); std::abort();
  }
}

void process_packets(Queue* queue) {
  for (uint64_t index = 0;; index++) {
    Packet& packet = queue->ring[index % queue->ring.size()];
    wait_until([&] { return queue->destroyed || type_of(packet) != HSA_PACKET_TYPE_INVALID; });
    if (type_of(packet) == HSA_PACKET_TYPE_INVALID) break;
    uint64_t started = nanoseconds();
    run_packet(queue->agent, packet);
    hsa_signal_t completion = packet.dispatch.completion_signal;
    packet.dispatch.header = HSA_PACKET_TYPE_INVALID;
    __atomic_store_n(&queue->shared.read_dispatch_id, index + 1, __ATOMIC_RELEASE);
    complete(completion, started);
  }
  delete queue;
}

}  // namespace

hsa_status_t hsa_queue_create(hsa_agent_t agent, uint32_t size, hsa_queue_type32_t type,
                              void (*)(hsa_status_t, hsa_queue_t*, void*), void*, uint32_t, uint32_t,
                              hsa_queue_t** result) {
  static std::atomic<uint64_t> created;
  Packet empty{};
  empty.dispatch.header = HSA_PACKET_TYPE_INVALID;
  auto* queue = new Queue{{}, agent, std::vector<Packet>(size, empty), false};
  hsa_queue_t& visible = queue->shared.hsa_queue;
  visible.type = type;
  visible.features = HSA_QUEUE_FEATURE_KERNEL_DISPATCH;
  visible.base_address = queue->ring.data();
  visible.size = size;
  visible.id = ++created;
  hsa_signal_create(0, 0, nullptr, &visible.doorbell_signal);
  std::thread(process_packets, queue).detach();
  return answer(result, &visible);
}

hsa_status_t hsa_queue_destroy(hsa_queue_t* queue) {
  queue_of(queue).destroyed = true;
  return HSA_STATUS_SUCCESS;
}

uint64_t hsa_queue_add_write_index_screlease(const hsa_queue_t* queue, uint64_t count) {
  return __atomic_fetch_add(&queue_of(queue).shared.write_dispatch_id, count, __ATOMIC_ACQ_REL);
}

uint64_t hsa_queue_load_write_index_relaxed(const hsa_queue_t* queue) {
  return __atomic_load_n(&queue_of(queue).shared.write_dispatch_id, __ATOMIC_ACQUIRE);
}

uint64_t hsa_queue_load_read_index_scacquire(const hsa_queue_t* queue) {
  return __atomic_load_n(&queue_of(queue).shared.read_dispatch_id, __ATOMIC_ACQUIRE);
}

uint64_t hsa_queue_load_read_index_relaxed(const hsa_queue_t* queue) {
  return hsa_queue_load_read_index_scacquire(queue);
}
