// The size of an image of device code. CUDA's loaders are given none, and a library needs a copy of its image.
#pragma once

#include <elf.h>

// It reads an image's own tables, but nothing past `room` bytes. If `end()` exceeds that, the image is cut short.
class ImageExtent {
  public:
    ImageExtent(const void *image, size_t room) : image_((const char *)image), room_(room) {
        constexpr std::string_view BUNDLE = "__CLANG_OFFLOAD_BUNDLE__";
        if (starts_with(ELFMAG)) {
            read_elf();
        } else if (starts_with(BUNDLE)) {
            read_bundle(BUNDLE.size());
        } else if (starts_with("CCOB")) {
            // The first version of a compressed bundle does not state its size, so it is not copied.
            uint16_t version = read<uint16_t>(4);
            if (version > 1) include(0, version == 2 ? read<uint32_t>(8) : read<uint64_t>(8));
            else end_ = 0;
        } else if (starts_with("\x50\xed\x55\xba")) {  // NVIDIA's fat binary
            include(read<uint16_t>(6), read<uint64_t>(8));
        } else {
            include(0, strnlen(image_, room_));  // PTX
        }
    }

    size_t end() const { return end_; }

  private:
    bool starts_with(std::string_view magic) const {
        return room_ >= magic.size() && !strncmp(image_, magic.data(), magic.size());
    }

    void include(size_t offset, size_t size) {
        end_ = size > SIZE_MAX - offset ? SIZE_MAX : std::max(end_, offset + size);
    }

    template <class Value> Value read(size_t offset) {
        Value value{};
        include(offset, sizeof value);
        if (end_ <= room_) memcpy(&value, image_ + offset, sizeof value);
        return value;
    }

    void read_elf() {
        auto header = read<Elf64_Ehdr>(0);
        for (size_t i = 0; i < header.e_phnum; i++) {
            auto segment = read<Elf64_Phdr>(header.e_phoff + i * header.e_phentsize);
            include(segment.p_offset, segment.p_filesz);
        }
        for (size_t i = 0; i < header.e_shnum; i++) {
            auto section = read<Elf64_Shdr>(header.e_shoff + i * header.e_shentsize);
            // NVIDIA's own kinds of section include some without bytes, such as shared memory.
            if (section.sh_type != SHT_NOBITS && section.sh_type < SHT_LOPROC)
                include(section.sh_offset, section.sh_size);
        }
    }

    void read_bundle(size_t place) {
        struct Entry {
            uint64_t offset, size, name_size;
        };
        auto count = read<uint64_t>(place);
        place += sizeof count;
        for (; count && end_ <= room_; count--) {
            auto entry = read<Entry>(place);
            include(entry.offset, entry.size);
            include(place + sizeof entry, entry.name_size);
            place += sizeof entry + entry.name_size;
        }
    }

    const char *image_;
    size_t room_, end_ = 0;
};
