#include "image.h"

#include <dlfcn.h>
#include <link.h>
#include <sys/mman.h>
#include <unistd.h>

#include <atomic>
#include <map>
#include <string_view>

#include "pages.h"

extern "C" const Elf64_Ehdr __ehdr_start __attribute__((visibility("hidden")));  // this library's own, from the linker

namespace cpu {
namespace {

using Symbols = std::map<std::string_view, Elf64_Sym>;
constexpr std::string_view kLocalPrefix = "_ZZ", kDescriptorSuffix = "E12__hip_kernel";
constexpr std::string_view kMarker = "__hip_cpu_code_object";

bool starts_with(std::string_view text, std::string_view start) { return text.substr(0, start.size()) == start; }

bool ends_with(std::string_view text, std::string_view end) {
  return text.size() >= end.size() && text.substr(text.size() - end.size()) == end;
}

class Elf {
 public:
  Elf(const void* data, size_t room) : data_(static_cast<const char*>(data)), size_(room) {
    require(room >= SELFMAG && strncmp(data_, ELFMAG, SELFMAG) == 0, hipErrorInvalidImage);
    header_ = read<Elf64_Ehdr>(0);
    require(header_.e_machine == __ehdr_start.e_machine, hipErrorNoBinaryForGpu);
    require(header_.e_ident[EI_CLASS] == ELFCLASS64 && header_.e_type == ET_DYN, hipErrorInvalidImage);
    size_t table = header_.e_shnum * sizeof(Elf64_Shdr);
    check_range(header_.e_shoff, table);
    require(is_mapped(data, header_.e_shoff + table), hipErrorInvalidImage);
    size_t end = header_.e_shoff + table;
    for (size_t i = 0; i < header_.e_shnum; ++i) {  // some linkers put sections after their table
      Elf64_Shdr each = section(i);
      if (each.sh_type == SHT_NOBITS) continue;
      check_range(each.sh_offset, each.sh_size);
      end = std::max<size_t>(end, each.sh_offset + each.sh_size);
    }
    size_ = end;
    require(is_mapped(data, size_), hipErrorInvalidImage);
    for (size_t i = 0; i < header_.e_phnum; ++i) {
      auto segment = read<Elf64_Phdr>(header_.e_phoff + i * sizeof(Elf64_Phdr));
      check_range(segment.p_offset, segment.p_filesz);
      if (segment.p_type == PT_LOAD) loaded_size_ = std::max<size_t>(loaded_size_, segment.p_vaddr + segment.p_memsz);
    }
  }

  size_t size() const { return size_; }
  size_t loaded_size() const { return loaded_size_; }

  // Whether a symbol or a section has this name. A string table may keep a name as the end of a longer one.
  bool has_name(std::string name) const {
    name += '\0';
    for (size_t i = 0; i < header_.e_shnum; ++i) {
      Elf64_Shdr each = section(i);
      if (each.sh_type == SHT_STRTAB && memmem(data_ + each.sh_offset, each.sh_size, name.data(), name.size()))
        return true;
    }
    return false;
  }

  bool is_writable(const Elf64_Sym& symbol) const { return section(symbol.st_shndx).sh_flags & SHF_WRITE; }

  Symbols symbols() const {
    Symbols found;
    for (size_t i = 0; i < header_.e_shnum; ++i) {
      Elf64_Shdr table = section(i);
      if (table.sh_type != SHT_SYMTAB) continue;
      Elf64_Shdr strings = section(table.sh_link);
      check_range(strings.sh_offset, strings.sh_size);
      std::string_view names(data_ + strings.sh_offset, strings.sh_size);
      for (size_t offset = 0; offset < table.sh_size; offset += sizeof(Elf64_Sym)) {
        auto symbol = read<Elf64_Sym>(table.sh_offset + offset);
        require(symbol.st_name < names.size(), hipErrorInvalidImage);
        std::string_view name = names.substr(symbol.st_name);
        if (symbol.st_shndx != SHN_UNDEF && symbol.st_shndx < header_.e_shnum)
          found[name.substr(0, name.find('\0'))] = symbol;
      }
    }
    return found;
  }

 private:
  void check_range(size_t offset, size_t bytes) const {
    require(offset <= size_ && bytes <= size_ - offset, hipErrorInvalidImage);
  }
  Elf64_Shdr section(size_t index) const { return read<Elf64_Shdr>(header_.e_shoff + index * sizeof(Elf64_Shdr)); }

  template <class T>
  T read(size_t offset) const {
    check_range(offset, sizeof(T));
    T value;
    memcpy(&value, data_ + offset, sizeof value);
    return value;
  }

  const char* data_;
  Elf64_Ehdr header_;
  size_t size_, loaded_size_ = 0;
};

// dlopen knows a library by its path, and file numbers recur: so each load spells the path in a way of its own.
std::string unique_path(int file) {
  static std::atomic<uint64_t> loads;
  std::string path = "/proc/self/fd";
  for (uint64_t bits = ++loads; bits; bits >>= 1) path += bits & 1 ? "/./" : "//./";
  return path + std::to_string(file);
}

// The dynamic linker has a lock of its own, under which other code may call HIP.
void* open_copy(const void* data, size_t size) {
  Unlocked meanwhile;
  int file = memfd_create("hip-module", MFD_CLOEXEC);
  require(file >= 0, hipErrorOperatingSystem);
  void* library = write(file, data, size) == ssize_t(size) ? dlopen(unique_path(file).c_str(), RTLD_NOW) : nullptr;
  close(file);
  require(library, hipErrorSharedObjectInitFailed);
  return library;
}

// A local variable's symbol holds its function's: the mangled name less "_Z", or for extern "C" the length and name.
std::string kernel_name(std::string_view function, const Symbols& symbols) {
  std::string mangled = "_Z" + std::string(function);
  if (symbols.count(mangled)) return mangled;
  if (function.back() == 'E' && function.front() == 'N') function.remove_suffix(1);
  for (size_t start = 1; start < function.size(); ++start) {
    std::string_view name = function.substr(start);
    if (ends_with(function.substr(0, start), std::to_string(name.size())) && symbols.count(name))
      return std::string(name);
  }
  return mangled;
}

// The body is a function local to the kernel. What has a guard variable is a reference to the dynamic shared memory.
size_t shared_bytes(std::string_view function, const Symbols& symbols) {
  std::string prefix = "_ZZZ" + std::string(function) + "E";
  size_t total = 0;
  for (auto each = symbols.lower_bound(prefix); each != symbols.end() && starts_with(each->first, prefix); ++each) {
    bool guarded = symbols.count("_ZGV" + std::string(each->first.substr(2)));
    if (ELF64_ST_TYPE(each->second.st_info) == STT_TLS && !guarded) total += each->second.st_size;
  }
  return total;
}

bool is_users_variable(std::string_view name, const Elf64_Sym& symbol) {
  if (ELF64_ST_TYPE(symbol.st_info) != STT_OBJECT || !symbol.st_size || name.find('.') != name.npos) return false;
  return !starts_with(name, kLocalPrefix) && name.find("__hip") == name.npos;
}

}  // namespace

Image::Image(const void* data, size_t size) {
  Elf elf(data, size);
  Symbols symbols = elf.symbols();
  require(symbols.count(kMarker), hipErrorInvalidImage);
  library_ = open_copy(data, elf.size());
  link_map* loaded;
  dlinfo(library_, RTLD_DI_LINKMAP, &loaded);
  extent = {reinterpret_cast<void*>(loaded->l_addr), elf.loaded_size()};
  is_checked = symbols.count("__hip_cpu_checked");
  uses_heap = elf.has_name("malloc") || elf.has_name("calloc") || elf.has_name("_Znwm") || elf.has_name("_Znam");
  if (elf.has_name(".debug_line"))
    debug_copy = std::make_shared<std::string>(static_cast<const char*>(data), elf.size());
  for (const auto& [name, symbol] : symbols) {
    void* address = reinterpret_cast<void*>(loaded->l_addr + symbol.st_value);
    if (starts_with(name, kLocalPrefix) && ends_with(name, kDescriptorSuffix)) {
      auto function = name.substr(kLocalPrefix.size(), name.size() - kLocalPrefix.size() - kDescriptorSuffix.size());
      kernels.push_back(
          {kernel_name(function, symbols), static_cast<__hip::Kernel*>(address), shared_bytes(function, symbols)});
    } else if (ELF64_ST_TYPE(symbol.st_info) == STT_TLS) {
      if (starts_with(name, "_ZGV") || name == "__tls_guard") continue;  // a guard may lie right after a variable
      thread_variables.push_back({symbol.st_value, symbol.st_size, starts_with(name, kLocalPrefix)});
    } else if (is_users_variable(name, symbol)) {
      variables.push_back({std::string(name), address, symbol.st_size, elf.is_writable(symbol)});
    }
  }
}

const char* Image::thread_storage() const {
  char* storage = nullptr;
  dlinfo(library_, RTLD_DI_TLS_DATA, &storage);
  return storage;
}

Image::~Image() {
  defer([](void* library) { dlclose(library); }, library_);
}

}  // namespace cpu
