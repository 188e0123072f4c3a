// Loading code objects. Their segments are copied to device memory, so that variables have their initial values.
#include <elf.h>

#include <algorithm>
#include <map>
#include <mutex>
#include <vector>

#include "runtime.h"

namespace {

// A kernel is known by the symbol of its descriptor, whose address is the kernel object.
constexpr std::string_view descriptor_suffix = ".kd";

struct KernelDescriptor {
  uint32_t group_segment_size, private_segment_size, argument_size;
};

struct Symbol {
  char* address;
  size_t size;
  bool is_kernel;
};

struct Executable {
  std::vector<void*> images;
  std::map<std::string, Symbol> symbols;
};

struct KernelNames {
  std::mutex mutex;
  std::map<uint64_t, std::string> by_kernel_object;
};

template <class Entry> std::vector<Entry> table(const std::string& file, size_t offset, size_t count) {
  std::vector<Entry> entries(count);
  file.copy(reinterpret_cast<char*>(entries.data()), count * sizeof(Entry), std::min(offset, file.size()));
  return entries;
}

char* load_segments(const std::string& file, const Elf64_Ehdr& header, hsa_agent_t agent) {
  auto segments = table<Elf64_Phdr>(file, header.e_phoff, header.e_phnum);
  size_t size = 0;
  for (auto& segment : segments) size = std::max(size, segment.p_vaddr + segment.p_memsz);
  char* image = static_cast<char*>(allocate(agent, size));
  for (auto& segment : segments) {
    if (image && segment.p_type == PT_LOAD) file.copy(image + segment.p_vaddr, segment.p_filesz, segment.p_offset);
  }
  return image;
}

void define(Executable& executable, const std::string& name, char* address, size_t size) {
  bool is_kernel = name.ends_with(descriptor_suffix);
  executable.symbols[name] = {address, size, is_kernel};
  if (!is_kernel) return;
  auto& names = immortal<KernelNames>();
  std::lock_guard lock(names.mutex);
  names.by_kernel_object[reinterpret_cast<uint64_t>(address)] = name.substr(0, name.rfind(descriptor_suffix));
}

Executable& executable_of(hsa_executable_t handle) { return *reinterpret_cast<Executable*>(handle.handle); }

}  // namespace

std::string kernel_name(uint64_t kernel_object) {
  auto& names = immortal<KernelNames>();
  std::lock_guard lock(names.mutex);
  return names.by_kernel_object.at(kernel_object);
}

uint32_t kernel_argument_size(uint64_t kernel_object) {
  return reinterpret_cast<KernelDescriptor*>(kernel_object)->argument_size;
}

hsa_status_t hsa_code_object_reader_create_from_memory(const void* file, size_t size,
                                                       hsa_code_object_reader_t* reader) {
  return answer(reader, new std::string(static_cast<const char*>(file), size));
}

hsa_status_t hsa_code_object_reader_destroy(hsa_code_object_reader_t reader) {
  delete reinterpret_cast<std::string*>(reader.handle);
  return HSA_STATUS_SUCCESS;
}

hsa_status_t hsa_executable_create_alt(hsa_profile_t, hsa_default_float_rounding_mode_t, const char*,
                                       hsa_executable_t* executable) {
  return answer(executable, new Executable);
}

hsa_status_t hsa_executable_destroy(hsa_executable_t executable) {
  for (void* image : executable_of(executable).images) hsa_amd_memory_pool_free(image);
  delete &executable_of(executable);
  return HSA_STATUS_SUCCESS;
}

hsa_status_t hsa_executable_load_agent_code_object(hsa_executable_t executable, hsa_agent_t agent,
                                                   hsa_code_object_reader_t reader, const char*,
                                                   hsa_loaded_code_object_t*) {
  const auto& file = *reinterpret_cast<std::string*>(reader.handle);
  if (!file.starts_with(ELFMAG)) return HSA_STATUS_ERROR_INVALID_CODE_OBJECT;
  auto header = table<Elf64_Ehdr>(file, 0, 1).front();
  char* image = load_segments(file, header, agent);
  if (!image) return HSA_STATUS_ERROR_OUT_OF_RESOURCES;
  executable_of(executable).images.push_back(image);

  auto sections = table<Elf64_Shdr>(file, header.e_shoff, header.e_shnum);
  for (auto& section : sections) {
    if (section.sh_type != SHT_DYNSYM) continue;
    const char* names = file.data() + sections[section.sh_link].sh_offset;
    for (auto& symbol : table<Elf64_Sym>(file, section.sh_offset, section.sh_size / sizeof(Elf64_Sym))) {
      if (ELF64_ST_TYPE(symbol.st_info) != STT_OBJECT) continue;
      define(executable_of(executable), names + symbol.st_name, image + symbol.st_value, symbol.st_size);
    }
  }
  return HSA_STATUS_SUCCESS;
}

hsa_status_t hsa_executable_get_symbol_by_name(hsa_executable_t executable, const char* name, const hsa_agent_t*,
                                               hsa_executable_symbol_t* symbol) {
  auto& symbols = executable_of(executable).symbols;
  auto found = symbols.find(name);
  return found == symbols.end() ? HSA_STATUS_ERROR_INVALID_SYMBOL_NAME : answer(symbol, &found->second);
}

hsa_status_t hsa_executable_symbol_get_info(hsa_executable_symbol_t handle, hsa_executable_symbol_info_t attribute,
                                            void* result) {
  const auto& symbol = *reinterpret_cast<Symbol*>(handle.handle);
  switch (attribute) {
    case HSA_EXECUTABLE_SYMBOL_INFO_TYPE:
      return answer(result, symbol.is_kernel ? HSA_SYMBOL_KIND_KERNEL : HSA_SYMBOL_KIND_VARIABLE);
    case HSA_EXECUTABLE_SYMBOL_INFO_KERNEL_OBJECT:
    case HSA_EXECUTABLE_SYMBOL_INFO_VARIABLE_ADDRESS: return answer(result, symbol.address);
    case HSA_EXECUTABLE_SYMBOL_INFO_VARIABLE_SIZE: return answer<uint32_t>(result, symbol.size);
    case HSA_EXECUTABLE_SYMBOL_INFO_KERNEL_DYNAMIC_CALLSTACK: return answer(result, false);
    default: return HSA_STATUS_ERROR_INVALID_ARGUMENT;
  }
}
