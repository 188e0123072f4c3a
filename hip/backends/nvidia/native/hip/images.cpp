#include "images.h"

#include <elf.h>
#include <stdio.h>
#include <sys/stat.h>

bool is_elf(const void *image) { return !strncmp((const char *)image, ELFMAG, SELFMAG); }

bool is_cut_short(std::string_view image) {
    if (image.substr(0, SELFMAG) != ELFMAG) return false;
    Elf64_Ehdr header;
    if (image.copy((char *)&header, sizeof header) < sizeof header) return true;
    auto overruns = [&](size_t start, size_t bytes) { return start > image.size() || bytes > image.size() - start; };
    return overruns(header.e_shoff, (size_t)header.e_shnum * header.e_shentsize) ||
           overruns(header.e_phoff, (size_t)header.e_phnum * header.e_phentsize);
}

hipError_t read_file(const char *path, std::string &contents) {
    REQUIRE(path);
    struct stat facts;
    FILE *file = stat(path, &facts) || !S_ISREG(facts.st_mode) ? nullptr : fopen(path, "rbe");  // others may not end
    if (!file) return noted(hipErrorFileNotFound);
    char block[16384];
    while (size_t count = fread(block, 1, sizeof block, file)) contents.append(block, count);
    bool failed = ferror(file);
    fclose(file);
    return failed ? noted(hipErrorFileNotFound) : hipSuccess;
}

std::string ptx_of(const void *image) {
    auto bytes = (const char *)image;
    if (!is_elf(image)) return bytes;
    Elf64_Ehdr header;
    memcpy(&header, bytes, sizeof header);
    auto section = [&](size_t index) {
        Elf64_Shdr found;
        memcpy(&found, bytes + header.e_shoff + index * header.e_shentsize, sizeof found);
        return found;
    };
    if (header.e_shstrndx >= header.e_shnum) return {};
    const char *names = bytes + section(header.e_shstrndx).sh_offset;
    constexpr std::string_view NAME = ".nv_debug_ptx_txt";  // after a link there is one for each input, with a suffix
    std::string ptx;
    for (size_t index = 0; index < header.e_shnum; index++) {
        Elf64_Shdr each = section(index);
        if (!strncmp(names + each.sh_name, NAME.data(), NAME.size())) ptx.append(bytes + each.sh_offset, each.sh_size);
    }
    return ptx;
}

hipError_t JitOptions::read(unsigned int count, const hipJitOption *options, void *const *option_values) {
    REQUIRE(!count || (options && option_values));
    for (unsigned int i = 0; i < count; i++) {
        CONVERT(options[i], names.emplace_back());
        values.push_back(option_values[i]);
    }
    return hipSuccess;
}
