// Advice about managed memory. No page moves, but what was set can be read back.
#include <list>
#include <mutex>

#include "runtime.h"

namespace {

struct Setting {
  char *start, *end;
  uint64_t attribute, value;
};

struct Settings {
  std::mutex mutex;
  std::list<Setting> newest_first;
};

// A setting of access has the kind of access as its attribute, and the agent as its value.
bool answers(const Setting& setting, const hsa_amd_svm_attribute_pair_t& query) {
  if (query.attribute != HSA_AMD_SVM_ATTRIB_ACCESS_QUERY) return setting.attribute == query.attribute;
  return setting.attribute >= HSA_AMD_SVM_ATTRIB_AGENT_ACCESSIBLE && setting.value == query.value;
}

hsa_amd_svm_attribute_pair_t look_up(char* address, hsa_amd_svm_attribute_pair_t query) {
  auto& all = immortal<Settings>();
  std::lock_guard lock(all.mutex);
  for (const Setting& setting : all.newest_first) {
    bool covers = setting.start <= address && address < setting.end;
    if (covers && answers(setting, query)) return {setting.attribute, setting.value};
  }
  if (query.attribute == HSA_AMD_SVM_ATTRIB_ACCESS_QUERY) return {HSA_AMD_SVM_ATTRIB_AGENT_NO_ACCESS, query.value};
  return {query.attribute, 0};
}

}  // namespace

void forget_advice(void* address, size_t size) {
  auto& all = immortal<Settings>();
  std::lock_guard lock(all.mutex);
  char* start = static_cast<char*>(address);
  all.newest_first.remove_if([&](Setting& setting) { return start <= setting.start && setting.start < start + size; });
}

hsa_status_t hsa_amd_svm_attributes_set(void* address, size_t size, hsa_amd_svm_attribute_pair_t* pairs, size_t count) {
  auto& all = immortal<Settings>();
  std::lock_guard lock(all.mutex);
  char* start = static_cast<char*>(address);
  for (size_t i = 0; i < count; i++)
    all.newest_first.push_front({start, start + size, pairs[i].attribute, pairs[i].value});
  return HSA_STATUS_SUCCESS;
}

hsa_status_t hsa_amd_svm_attributes_get(void* address, size_t, hsa_amd_svm_attribute_pair_t* pairs, size_t count) {
  for (size_t i = 0; i < count; i++) pairs[i] = look_up(static_cast<char*>(address), pairs[i]);
  return HSA_STATUS_SUCCESS;
}

hsa_status_t hsa_amd_svm_prefetch_async(void* address, size_t size, hsa_agent_t agent, uint32_t count,
                                        const hsa_signal_t* dependencies, hsa_signal_t done) {
  hsa_amd_svm_attribute_pair_t location{HSA_AMD_SVM_ATTRIB_PREFETCH_LOCATION, agent.handle};
  hsa_amd_svm_attributes_set(address, size, &location, 1);
  return start_copy([] {}, count, dependencies, done);
}
