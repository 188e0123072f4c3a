"""The dynamic linker's functions. ctypes could call them, but importing it would add a sixth to the start-up time."""

from libc.stdint cimport uintptr_t
from posix.dlfcn cimport RTLD_NOW, dlerror, dlopen, dlsym

from hip._imports import import_late


cdef extern from "Python.h":
    str fsdecode "PyUnicode_DecodeFSDefault"(const char *name)
    bytes fsencode "PyUnicode_EncodeFSDefault"(str name)

cdef extern from "<dlfcn.h>":
    ctypedef struct Dl_info:
        const char *dli_fname

    int dladdr(void *address, Dl_info *info)

cdef extern from *:
    """
    #include <link.h>

    static struct link_map *hipb_link_map(void *handle) {
        struct link_map *map = NULL;
        dlinfo(handle, RTLD_DI_LINKMAP, &map);
        return map;
    }

    #define hipb_path(handle) (hipb_link_map(handle)->l_name)

    static const char *hipb_soname(void *handle) {
        struct link_map *map = hipb_link_map(handle);
        const ElfW(Dyn) *soname = NULL;
        uintptr_t strings = 0;
        for (const ElfW(Dyn) *entry = map->l_ld; entry->d_tag != DT_NULL; ++entry) {
            if (entry->d_tag == DT_SONAME) soname = entry;
            if (entry->d_tag == DT_STRTAB) strings = entry->d_un.d_ptr;
        }
        /* Not every dynamic linker relocates the string table's address. */
        if (strings < map->l_addr) strings += map->l_addr;
        return soname ? (const char *)(strings + soname->d_un.d_val) : "";
    }
    """
    const char *path_of "hipb_path"(void *handle)
    const char *soname_of "hipb_soname"(void *handle)

ctypedef int (*StoresInt)(int *) noexcept nogil


cdef class SharedLibrary:
    """A library that stays loaded. It raises OSError if the file cannot be loaded."""
    cdef void *handle
    cdef readonly str path  # the file that the dynamic linker chose
    cdef readonly str soname  # it has the version even where the file's name has none, as in PyTorch's wheels

    def __cinit__(self, str file, int flags=0):
        cdef bytes encoded = fsencode(file)
        if b"\0" in encoded:
            raise ValueError("embedded null byte")
        self.handle = dlopen(encoded, flags | RTLD_NOW)
        cdef const char *problem
        if self.handle == NULL:
            problem = dlerror()  # there is none if RTLD_NOLOAD finds nothing
            raise OSError(fsdecode(problem) if problem else f"{file} is not loaded")
        self.path, self.soname = fsdecode(path_of(self.handle)) or file, fsdecode(soname_of(self.handle))

    def address(self, str symbol):
        """The address of a symbol in this library or in one that it needs; None if there is none."""
        return <uintptr_t>dlsym(self.handle, symbol.encode()) or None

    def with_ctypes(self):
        """A new `ctypes.CDLL` for this library, through which Python can call its functions."""
        return import_late("ctypes").CDLL(self.path, handle=<uintptr_t>self.handle)


def file_at(uintptr_t address):
    """The library that holds `address`, or an empty string."""
    cdef Dl_info info
    return fsdecode(info.dli_fname) if dladdr(<void *>address, &info) and info.dli_fname else ""


def stored_int(uintptr_t function):
    """What a C function stores through its one parameter, an `int *`; 0 if nothing."""
    cdef int value = 0
    with nogil:
        (<StoresInt>function)(&value)
    return value
