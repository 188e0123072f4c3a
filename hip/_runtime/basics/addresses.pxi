# Telling whether an int is an address, by asking the operating system what is mapped there.

cdef extern from *:
    """
    #include <errno.h>
    #include <link.h>
    #include <sys/mman.h>
    #include <sys/syscall.h>
    #include <unistd.h>

    /* Linux reads the signal mask before it rejects the invalid action. The error code therefore tells whether the
       address is readable, with no risk of a segmentation fault. */
    static int hipb_is_readable(uintptr_t address) {
        uintptr_t word = address & ~(uintptr_t)7;
        return word && syscall(SYS_rt_sigprocmask, ~0, word, NULL, (size_t)8) == -1 && errno == EINVAL;
    }

    /* GPU drivers map device memory into the process without making it readable. */
    static int hipb_is_mapped(uintptr_t address) {
        return msync((void *)(address & -(uintptr_t)getpagesize()), 1, MS_ASYNC) == 0;
    }

    /* The permissions of the object's segment that holds the address, or 0 if none does. */
    static int hipb_segment_flags(struct dl_phdr_info *object, uintptr_t address) {
        for (int i = 0; i < object->dlpi_phnum; ++i) {
            const ElfW(Phdr) *segment = &object->dlpi_phdr[i];
            if (segment->p_type == PT_LOAD && address - object->dlpi_addr - segment->p_vaddr < segment->p_memsz)
                return segment->p_flags;
        }
        return 0;
    }

    static int hipb_holds_as_program(struct dl_phdr_info *object, size_t size, void *address) {
        int flags = hipb_segment_flags(object, (uintptr_t)address);
        return object->dlpi_name[0] ? flags & PF_X : flags;
    }

    /* Whether the address is in the interpreter's executable, or in the code of a shared library. */
    static int hipb_is_program(uintptr_t address) { return dl_iterate_phdr(hipb_holds_as_program, (void *)address); }

    /* dl_iterate_phdr visits the executable first. This never returns 0, so no other object is visited. */
    static int hipb_executable_flags(struct dl_phdr_info *object, size_t size, void *address) {
        int flags = hipb_segment_flags(object, (uintptr_t)address);
        return flags ? flags : PF_R | PF_W;
    }

    /* The permissions of an address in the interpreter's executable. Any other address counts as writable data. */
    static int hipb_permissions(uintptr_t address) { return dl_iterate_phdr(hipb_executable_flags, (void *)address); }
    """
    bint is_readable "hipb_is_readable"(uintptr_t address)
    bint is_mapped "hipb_is_mapped"(uintptr_t address)
    bint is_program "hipb_is_program"(uintptr_t address)
    int permissions "hipb_permissions"(uintptr_t address)
    enum: PF_W, PF_X

cdef uint64_t NULL_PAGE_END = 4096
cdef uint64_t ADDRESS_SPACE_END = 1ULL << 57
cdef uint64_t LOWEST_DEVICE_ADDRESS = 1ULL << 32
# People write numbers below this, and most memory lies above it. Some interpreters have their heap below it too.
cdef uint64_t USUAL_NUMBERS_END = 1ULL << 40

cdef uint64_t last_data_address = 0


cdef inline bint is_in_address_space(uint64_t address) noexcept:
    return NULL_PAGE_END <= address < ADDRESS_SPACE_END


cdef bint is_host_data(uintptr_t address, bint written) noexcept:
    """Whether a bare address can point to data that a call reads or, if `written`, writes."""
    if not is_readable(address):
        return False
    if address >= LOWEST_DEVICE_ADDRESS:
        return True
    # Debian's Python is loaded at 0x400000, so an ordinary number such as 5000000 can be an address inside it.
    cdef int flags = permissions(address)
    if flags & PF_W:
        return True
    return not written and not flags & PF_X


cdef bint can_hold_value(number, size_t alignment) except -1:
    """Whether the int `number` can be the address of a value in host memory."""
    if not NULL_PAGE_END <= number < ADDRESS_SPACE_END:
        return False
    cdef uintptr_t address = number
    if address % alignment or not is_readable(address):
        return False
    # A loop passes the same address each time, and the walk through all libraries is slow.
    if address != atomic_load(&last_data_address) and is_program(address):
        return False
    atomic_store(&last_data_address, address)
    return True


cdef int warn_of_ambiguity(message) except -1:
    import_late("warnings").warn(message, RuntimeWarning)
    return 0
